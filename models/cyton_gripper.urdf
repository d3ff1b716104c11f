<?xml version="1.0"?>
<!--
  The Cyton Alpha's parallel gripper, the same as cyton_alpha.urdf from gripper_palm down.
  It approaches along +Z and closes along X. See docs/models.md.
-->
<robot name="cyton_gripper">
  <cyton_grasp version="1">
    <surface link="gripper_palm" material="plastic"/>
    <surface link="left_finger" material="pad"/>
    <surface link="right_finger" material="pad"/>
  </cyton_grasp>

  <material name="servo"><color rgba="0.1 0.1 0.11 1"/></material>
  <material name="housing"><color rgba="0.22 0.23 0.26 1"/></material>
  <material name="finger"><color rgba="0.35 0.37 0.4 1"/></material>

  <link name="gripper_palm">
    <inertial>
      <origin xyz="0 -0.0054 -0.0143"/>
      <mass value="0.03"/>
      <inertia ixx="5.84e-06" ixy="0" ixz="0" iyy="5.99e-06" iyz="-5.97e-07" izz="7.97e-06"/>
    </inertial>
    <visual name="slide">
      <origin xyz="0 0 -0.0035"/>
      <geometry><box size="0.0544 0.022 0.007"/></geometry>
      <material name="housing"/>
    </visual>
    <visual name="gearbox">
      <origin xyz="0 0 -0.0175"/>
      <geometry><box size="0.04 0.022 0.021"/></geometry>
      <material name="housing"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 -0.022 -0.018"/>
      <geometry><box size="0.02 0.022 0.02"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.0035"/>
      <geometry><box size="0.0544 0.022 0.007"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.0175"/>
      <geometry><box size="0.04 0.022 0.021"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.022 -0.018"/>
      <geometry><box size="0.02 0.022 0.02"/></geometry>
    </collision>
  </link>

  <joint name="tool_mount" type="fixed">
    <parent link="gripper_palm"/>
    <child link="tool"/>
    <origin xyz="0 0 0.0145"/>
  </joint>

  <link name="tool"/>

  <!-- The one driven value of the gripper is the gap. Each finger moves half of it. -->
  <joint name="gripper" type="prismatic">
    <parent link="gripper_palm"/>
    <child link="gripper_drive"/>
    <origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0.0284" effort="10" velocity="0.04"/>
  </joint>

  <link name="gripper_drive"/>

  <joint name="left_finger_slide" type="prismatic">
    <parent link="gripper_palm"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.0145"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0.0142" effort="20" velocity="0.02"/>
    <mimic joint="gripper" multiplier="0.5" offset="0"/>
  </joint>

  <link name="left_finger">
    <inertial>
      <origin xyz="0.0052 0 -0.0014"/>
      <mass value="0.006"/>
      <inertia ixx="5.88e-07" ixy="0" ixz="4.22e-08" iyy="4.67e-07" iyz="0" izz="2.39e-07"/>
    </inertial>
    <visual name="finger">
      <origin xyz="0 0 0"/>
      <geometry><mesh filename="meshes/cyton_finger.stl"/></geometry>
      <material name="finger"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><mesh filename="meshes/cyton_finger.stl"/></geometry>
    </collision>
  </link>

  <joint name="right_finger_slide" type="prismatic">
    <parent link="gripper_palm"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.0145"/>
    <axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.0142" effort="20" velocity="0.02"/>
    <mimic joint="gripper" multiplier="0.5" offset="0"/>
  </joint>

  <link name="right_finger">
    <inertial>
      <origin xyz="-0.0052 0 -0.0014"/>
      <mass value="0.006"/>
      <inertia ixx="5.88e-07" ixy="0" ixz="-4.22e-08" iyy="4.67e-07" iyz="0" izz="2.39e-07"/>
    </inertial>
    <visual name="finger">
      <origin xyz="0 0 0" rpy="0 0 3.1415926536"/>
      <geometry><mesh filename="meshes/cyton_finger.stl"/></geometry>
      <material name="finger"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 3.1415926536"/>
      <geometry><mesh filename="meshes/cyton_finger.stl"/></geometry>
    </collision>
  </link>
</robot>
