<?xml version="1.0"?>
<!--
  A Pioneer 3-DX as a box, with a laser scanner whose top, laser_top, carries an arm.
  The origin is on the floor under the middle of the axle, with +X forward. See docs/models.md.
-->
<robot name="pioneer">
  <cyton_grasp version="1">
    <surface link="base_link" material="metal"/>
    <surface link="laser" material="metal"/>
  </cyton_grasp>

  <material name="red"><color rgba="0.8 0.08 0.08 1"/></material>
  <material name="blue"><color rgba="0.1 0.3 0.8 1"/></material>
  <material name="black"><color rgba="0.08 0.08 0.08 1"/></material>
  <material name="yellow"><color rgba="0.9 0.75 0.1 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="-0.0398 0 0.141"/>
      <mass value="9"/>
      <inertia ixx="0.102" ixy="0" ixz="0.00155" iyy="0.186" iyz="0" izz="0.237"/>
    </inertial>
    <visual name="body">
      <origin xyz="-0.0445 0 0.144"/>
      <geometry><box size="0.485 0.27 0.168"/></geometry>
      <material name="red"/>
    </visual>
    <visual name="top_plate">
      <origin xyz="-0.0445 0 0.231"/>
      <geometry><box size="0.485 0.27 0.006"/></geometry>
      <material name="black"/>
    </visual>
    <visual name="left_wheel">
      <origin xyz="0 0.1645 0.0975" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.0975" length="0.05"/></geometry>
      <material name="black"/>
    </visual>
    <visual name="right_wheel">
      <origin xyz="0 -0.1645 0.0975" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.0975" length="0.05"/></geometry>
      <material name="black"/>
    </visual>
    <visual name="left_hub">
      <origin xyz="0 0.19 0.0975" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.05" length="0.001"/></geometry>
      <material name="yellow"/>
    </visual>
    <visual name="right_hub">
      <origin xyz="0 -0.19 0.0975" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.05" length="0.001"/></geometry>
      <material name="yellow"/>
    </visual>
    <visual name="caster">
      <origin xyz="-0.22 0 0.03" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.03" length="0.024"/></geometry>
      <material name="black"/>
    </visual>
    <collision>
      <origin xyz="-0.0445 0 0.147"/>
      <geometry><box size="0.485 0.27 0.174"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.165 0.0975" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.0975" length="0.051"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.165 0.0975" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.0975" length="0.051"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.22 0 0.03" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.03" length="0.024"/></geometry>
    </collision>
  </link>

  <joint name="laser_mount" type="fixed">
    <parent link="base_link"/>
    <child link="laser"/>
    <origin xyz="0.03 0 0.234"/>
  </joint>

  <link name="laser">
    <inertial>
      <origin xyz="-0.0078 0 0.0979"/>
      <mass value="4.5"/>
      <inertia ixx="0.0224" ixy="0" ixz="-0.000274" iyy="0.022" iyz="0" izz="0.016"/>
    </inertial>
    <visual name="foot">
      <origin xyz="0 0 0.025"/>
      <geometry><box size="0.155 0.156 0.05"/></geometry>
      <material name="blue"/>
    </visual>
    <visual name="back">
      <origin xyz="-0.03875 0 0.09"/>
      <geometry><box size="0.0775 0.156 0.08"/></geometry>
      <material name="blue"/>
    </visual>
    <visual name="window">
      <origin xyz="0 0 0.09"/>
      <geometry><cylinder radius="0.065" length="0.08"/></geometry>
      <material name="black"/>
    </visual>
    <visual name="head">
      <origin xyz="0 0 0.163"/>
      <geometry><box size="0.155 0.156 0.066"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.098"/>
      <geometry><box size="0.155 0.156 0.196"/></geometry>
    </collision>
  </link>

  <joint name="laser_top_mount" type="fixed">
    <parent link="laser"/>
    <child link="laser_top"/>
    <origin xyz="0 0 0.196"/>
  </joint>

  <link name="laser_top"/>
</robot>
