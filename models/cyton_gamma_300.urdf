<?xml version="1.0"?>
<!--
  The Cyton Gamma 300. At zero it stands straight up with all frames parallel. Joint origins are
  published ones; shapes, masses and torques are our estimates, and nothing was measured on an arm.
  See docs/models.md.
-->
<robot name="cyton_gamma_300">
  <cyton_grasp version="1">
    <arm hand_base="gripper_palm" tool="tool">
      <rest joint="shoulder_roll" value="0"/>
      <rest joint="shoulder_pitch" value="0"/>
      <rest joint="elbow_roll" value="0"/>
      <rest joint="elbow_pitch" value="0"/>
      <rest joint="elbow_yaw" value="0"/>
      <rest joint="wrist_pitch" value="0"/>
      <rest joint="wrist_roll" value="0"/>
      <rest joint="gripper" value="0.032"/>
    </arm>
    <surface link="gripper_palm" material="plastic"/>
    <surface link="left_finger" material="pad"/>
    <surface link="right_finger" material="pad"/>
  </cyton_grasp>

  <material name="servo"><color rgba="0.1 0.1 0.11 1"/></material>
  <material name="bracket"><color rgba="0.76 0.78 0.8 1"/></material>
  <material name="shell"><color rgba="0.9 0.9 0.88 1"/></material>
  <material name="horn"><color rgba="0.55 0.56 0.58 1"/></material>
  <material name="finger"><color rgba="0.35 0.37 0.4 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.0247"/>
      <mass value="0.4"/>
      <inertia ixx="0.00046" ixy="0" ixz="0" iyy="0.00046" iyz="0" izz="0.000727"/>
    </inertial>
    <visual name="foot">
      <origin xyz="0 0 0.003"/>
      <geometry><cylinder radius="0.062" length="0.006"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="drum">
      <origin xyz="0 0 0.029"/>
      <geometry><cylinder radius="0.05" length="0.046"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.003"/>
      <geometry><cylinder radius="0.062" length="0.006"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.029"/>
      <geometry><cylinder radius="0.05" length="0.046"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_roll" type="revolute">
    <parent link="base_link"/>
    <child link="link1"/>
    <origin xyz="0 0 0.05315"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.6179938" upper="2.6179938" effort="2.5" velocity="1"/>
  </joint>

  <link name="link1">
    <inertial>
      <origin xyz="0 0 0.0337"/>
      <mass value="0.092"/>
      <inertia ixx="7.86e-05" ixy="0" ixz="0" iyy="7.97e-05" iyz="0" izz="4.07e-05"/>
    </inertial>
    <visual name="turntable">
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.042" length="0.005"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 0 0.0502"/>
      <geometry><box size="0.0355 0.0356 0.0506"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.063" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.011" length="0.0405"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0 0 0.01495"/>
      <geometry><box size="0.0376 0.0376 0.0199"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.042" length="0.005"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.04025"/>
      <geometry><box size="0.0405 0.0376 0.0705"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pitch" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0 0 0.063"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="2.5" velocity="1"/>
  </joint>

  <link name="link2">
    <inertial>
      <origin xyz="0 -0.0074 0.0532"/>
      <mass value="0.092"/>
      <inertia ixx="6.45e-05" ixy="0" ixz="0" iyy="5.86e-05" iyz="1.01e-05" izz="3.2e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="-0.02225 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="-0.02225 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0.02225 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0.02225 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 0 0.0255"/>
      <geometry><box size="0.0415 0.028 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 -0.0128 0.06825"/>
      <geometry><box size="0.0356 0.0506 0.0355"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.0875"/>
      <geometry><cylinder radius="0.011" length="0.003"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0 0 0.03875"/>
      <geometry><box size="0.0376 0.0376 0.0235"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0065"/>
      <geometry><box size="0.0475 0.028 0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.00965 0.058"/>
      <geometry><box size="0.0376 0.0569 0.062"/></geometry>
    </collision>
  </link>

  <joint name="elbow_roll" type="revolute">
    <parent link="link2"/>
    <child link="link3"/>
    <origin xyz="0 0 0.089"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="2.5" velocity="1"/>
  </joint>

  <link name="link3">
    <inertial>
      <origin xyz="0 0 0.0372"/>
      <mass value="0.092"/>
      <inertia ixx="3.88e-05" ixy="0" ixz="0" iyy="4.06e-05" iyz="0" izz="1.83e-05"/>
    </inertial>
    <visual name="turntable">
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.018" length="0.005"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 0 0.0392"/>
      <geometry><box size="0.0355 0.0356 0.0506"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.052" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.011" length="0.0405"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0 0 0.00945"/>
      <geometry><box size="0.028 0.028 0.0089"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.018" length="0.005"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.03475"/>
      <geometry><box size="0.0405 0.0356 0.0595"/></geometry>
    </collision>
  </link>

  <joint name="elbow_pitch" type="revolute">
    <parent link="link3"/>
    <child link="link4"/>
    <origin xyz="0 0 0.052"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="2.5" velocity="1"/>
  </joint>

  <link name="link4">
    <inertial>
      <origin xyz="0 0 0.0542"/>
      <mass value="0.092"/>
      <inertia ixx="5.49e-05" ixy="0" ixz="0" iyy="5.71e-05" iyz="0" izz="2.13e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="-0.02225 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="-0.02225 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0.02225 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0.02225 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 0 0.0255"/>
      <geometry><box size="0.0415 0.028 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 0 0.0592"/>
      <geometry><box size="0.0356 0.0355 0.0506"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.072" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.011" length="0.0405"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0 0 0.03045"/>
      <geometry><box size="0.028 0.028 0.0069"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0065"/>
      <geometry><box size="0.0475 0.028 0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.05575"/>
      <geometry><box size="0.0356 0.0405 0.0575"/></geometry>
    </collision>
  </link>

  <joint name="elbow_yaw" type="revolute">
    <parent link="link4"/>
    <child link="link5"/>
    <origin xyz="0 0 0.072"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="2.5" velocity="1"/>
  </joint>

  <link name="link5">
    <inertial>
      <origin xyz="0 0 0.0541"/>
      <mass value="0.092"/>
      <inertia ixx="5.69e-05" ixy="0" ixz="0" iyy="5.47e-05" iyz="0" izz="2.13e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="0 -0.02225 0.0135"/>
      <geometry><box size="0.028 0.003 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="0 -0.02225 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0 0.02225 0.0135"/>
      <geometry><box size="0.028 0.003 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0 0.02225 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 0 0.0255"/>
      <geometry><box size="0.028 0.0415 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 0 0.059"/>
      <geometry><box size="0.0355 0.0356 0.0506"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.0718" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.011" length="0.0405"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0 0 0.03035"/>
      <geometry><box size="0.028 0.028 0.0067"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0065"/>
      <geometry><box size="0.028 0.0475 0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.05565"/>
      <geometry><box size="0.0405 0.0356 0.0573"/></geometry>
    </collision>
  </link>

  <joint name="wrist_pitch" type="revolute">
    <parent link="link5"/>
    <child link="link6"/>
    <origin xyz="0 0 0.0718"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="2.5" velocity="1"/>
  </joint>

  <link name="link6">
    <inertial>
      <origin xyz="0 -0.0094 0.0318"/>
      <mass value="0.092"/>
      <inertia ixx="3.68e-05" ixy="0" ixz="0" iyy="3.4e-05" iyz="5.09e-06" izz="3.49e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="-0.02225 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="-0.02225 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0.02225 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0.02225 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 0 0.0255"/>
      <geometry><box size="0.0415 0.028 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 -0.0128 0.037712"/>
      <geometry><box size="0.0356 0.0506 0.021425"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.049925"/>
      <geometry><cylinder radius="0.011" length="0.003"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0065"/>
      <geometry><box size="0.0475 0.028 0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0128 0.039212"/>
      <geometry><box size="0.0356 0.0506 0.024425"/></geometry>
    </collision>
  </link>

  <joint name="wrist_roll" type="revolute">
    <parent link="link6"/>
    <child link="link7"/>
    <origin xyz="0 0 0.051425"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.6179938" upper="2.6179938" effort="2.5" velocity="1"/>
  </joint>

  <link name="link7">
    <inertial>
      <origin xyz="-0.0006 0.0024 0.0073"/>
      <mass value="0.015"/>
      <inertia ixx="1.71e-06" ixy="1.43e-08" ixz="2.87e-08" iyy="1.66e-06" iyz="-1.15e-07" izz="2.7e-06"/>
    </inertial>
    <visual name="turntable">
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.018" length="0.005"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="mount">
      <origin xyz="-0.001 0.004 0.0105"/>
      <geometry><box size="0.03 0.03 0.011"/></geometry>
      <material name="bracket"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.018" length="0.005"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.001 0.004 0.0105"/>
      <geometry><box size="0.03 0.03 0.011"/></geometry>
    </collision>
  </link>

  <joint name="palm_mount" type="fixed">
    <parent link="link7"/>
    <child link="gripper_palm"/>
    <origin xyz="-0.002316 0.0079 0.064425"/>
  </joint>

  <link name="gripper_palm">
    <inertial>
      <origin xyz="0 0 -0.0248"/>
      <mass value="0.09"/>
      <inertia ixx="2.55e-05" ixy="0" ixz="0" iyy="2.8e-05" iyz="0" izz="1.96e-05"/>
    </inertial>
    <visual name="slide">
      <origin xyz="0 0 -0.004"/>
      <geometry><box size="0.052 0.02 0.008"/></geometry>
      <material name="shell"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 0 -0.0282"/>
      <geometry><box size="0.0356 0.0355 0.0404"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.004"/>
      <geometry><box size="0.052 0.02 0.008"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.0282"/>
      <geometry><box size="0.0356 0.0355 0.0404"/></geometry>
    </collision>
  </link>

  <joint name="tool_mount" type="fixed">
    <parent link="gripper_palm"/>
    <child link="tool"/>
    <origin xyz="0 0 0.015"/>
  </joint>

  <link name="tool"/>

  <!-- The one driven value of the gripper is the gap. Each finger moves half of it. -->
  <joint name="gripper" type="prismatic">
    <parent link="gripper_palm"/>
    <child link="gripper_drive"/>
    <origin xyz="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0.032" effort="10" velocity="0.03"/>
  </joint>

  <link name="gripper_drive"/>

  <joint name="left_finger_slide" type="prismatic">
    <parent link="gripper_palm"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.015"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0.016" effort="20" velocity="0.015"/>
    <mimic joint="gripper" multiplier="0.5" offset="0"/>
  </joint>

  <link name="left_finger">
    <inertial>
      <origin xyz="0.003 0 0"/>
      <mass value="0.006"/>
      <inertia ixx="6.12e-07" ixy="0" ixz="0" iyy="4.68e-07" iyz="0" izz="1.8e-07"/>
    </inertial>
    <visual name="finger">
      <origin xyz="0.003 0 0"/>
      <geometry><box size="0.006 0.018 0.03"/></geometry>
      <material name="finger"/>
    </visual>
    <collision>
      <origin xyz="0.003 0 0"/>
      <geometry><box size="0.006 0.018 0.03"/></geometry>
    </collision>
  </link>

  <joint name="right_finger_slide" type="prismatic">
    <parent link="gripper_palm"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.015"/>
    <axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.016" effort="20" velocity="0.015"/>
    <mimic joint="gripper" multiplier="0.5" offset="0"/>
  </joint>

  <link name="right_finger">
    <inertial>
      <origin xyz="-0.003 0 0"/>
      <mass value="0.006"/>
      <inertia ixx="6.12e-07" ixy="0" ixz="0" iyy="4.68e-07" iyz="0" izz="1.8e-07"/>
    </inertial>
    <visual name="finger">
      <origin xyz="-0.003 0 0"/>
      <geometry><box size="0.006 0.018 0.03"/></geometry>
      <material name="finger"/>
    </visual>
    <collision>
      <origin xyz="-0.003 0 0"/>
      <geometry><box size="0.006 0.018 0.03"/></geometry>
    </collision>
  </link>
</robot>
