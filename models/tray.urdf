<?xml version="1.0"?>
<!--
  An open wooden tray, 0.16 by 0.22 m, with a floor 4 mm thick and a rim 16 mm high.
  The origin is under the middle of its floor.
-->
<robot name="tray">
  <cyton_grasp version="1">
    <surface link="tray" material="wood"/>
  </cyton_grasp>

  <material name="wood"><color rgba="0.72 0.53 0.32 1"/></material>

  <link name="tray">
    <visual name="floor">
      <origin xyz="0 0 0.002"/>
      <geometry><box size="0.152 0.212 0.004"/></geometry>
      <material name="wood"/>
    </visual>
    <visual name="near_rim">
      <origin xyz="-0.078 0 0.008"/>
      <geometry><box size="0.004 0.22 0.016"/></geometry>
      <material name="wood"/>
    </visual>
    <visual name="far_rim">
      <origin xyz="0.078 0 0.008"/>
      <geometry><box size="0.004 0.22 0.016"/></geometry>
      <material name="wood"/>
    </visual>
    <visual name="right_rim">
      <origin xyz="0 -0.108 0.008"/>
      <geometry><box size="0.152 0.004 0.016"/></geometry>
      <material name="wood"/>
    </visual>
    <visual name="left_rim">
      <origin xyz="0 0.108 0.008"/>
      <geometry><box size="0.152 0.004 0.016"/></geometry>
      <material name="wood"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.002"/>
      <geometry><box size="0.152 0.212 0.004"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.078 0 0.008"/>
      <geometry><box size="0.004 0.22 0.016"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.078 0 0.008"/>
      <geometry><box size="0.004 0.22 0.016"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.108 0.008"/>
      <geometry><box size="0.152 0.004 0.016"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.108 0.008"/>
      <geometry><box size="0.152 0.004 0.016"/></geometry>
    </collision>
  </link>
</robot>
