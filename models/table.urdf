<?xml version="1.0"?>
<!--
  A small table, 0.55 by 0.65 m, whose top is 0.4 m above the origin on the floor.
-->
<robot name="table">
  <cyton_grasp version="1">
    <surface link="table" material="wood"/>
  </cyton_grasp>

  <material name="white"><color rgba="0.96 0.96 0.96 1"/></material>

  <link name="table">
    <inertial>
      <origin xyz="0 0 0.3518"/>
      <mass value="6"/>
      <inertia ixx="0.309" ixy="0" ixz="0" iyy="0.232" iyz="0" izz="0.444"/>
    </inertial>
    <visual name="top">
      <origin xyz="0 0 0.3875"/>
      <geometry><box size="0.55 0.65 0.025"/></geometry>
      <material name="white"/>
    </visual>
    <visual name="near_right_leg">
      <origin xyz="-0.235 -0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
      <material name="white"/>
    </visual>
    <visual name="near_left_leg">
      <origin xyz="-0.235 0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
      <material name="white"/>
    </visual>
    <visual name="far_right_leg">
      <origin xyz="0.235 -0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
      <material name="white"/>
    </visual>
    <visual name="far_left_leg">
      <origin xyz="0.235 0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
      <material name="white"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.3875"/>
      <geometry><box size="0.55 0.65 0.025"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.235 -0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.235 0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.235 -0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.235 0.285 0.1875"/>
      <geometry><box size="0.036 0.036 0.375"/></geometry>
    </collision>
  </link>
</robot>
