<?xml version="1.0"?>
<!--
  The Cyton Gamma 1500. At zero it stands straight up with all frames parallel. Joint origins are
  published ones; shapes, masses and torques are our estimates, and nothing was measured on an arm.
  See docs/models.md.
-->
<robot name="cyton_gamma_1500">
  <cyton_grasp version="1">
    <arm hand_base="gripper_palm" tool="tool">
      <rest joint="shoulder_roll" value="0"/>
      <rest joint="shoulder_pitch" value="0"/>
      <rest joint="shoulder_yaw" value="0"/>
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
      <origin xyz="0 0 0.0249"/>
      <mass value="0.6"/>
      <inertia ixx="0.000913" ixy="0" ixz="0" iyy="0.000913" iyz="0" izz="0.00154"/>
    </inertial>
    <visual name="foot">
      <origin xyz="0 0 0.003"/>
      <geometry><cylinder radius="0.072" length="0.006"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="drum">
      <origin xyz="0 0 0.029"/>
      <geometry><cylinder radius="0.06" length="0.046"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.003"/>
      <geometry><cylinder radius="0.072" length="0.006"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.029"/>
      <geometry><cylinder radius="0.06" length="0.046"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_roll" type="revolute">
    <parent link="base_link"/>
    <child link="link1"/>
    <origin xyz="0 0 0.05315"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.6179938" upper="2.6179938" effort="6" velocity="1"/>
  </joint>

  <link name="link1">
    <inertial>
      <origin xyz="0 0 0.0619"/>
      <mass value="0.161"/>
      <inertia ixx="0.000374" ixy="0" ixz="0" iyy="0.000376" iyz="0" izz="8.88e-05"/>
    </inertial>
    <visual name="turntable">
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.052" length="0.005"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 0 0.1068"/>
      <geometry><box size="0.041 0.0402 0.0611"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.12435" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.011" length="0.046"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0 0 0.040625"/>
      <geometry><box size="0.0422 0.0422 0.07125"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.052" length="0.005"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.071175"/>
      <geometry><box size="0.046 0.0422 0.13235"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pitch" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0.0205 0 0.12435"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="6" velocity="1"/>
  </joint>

  <link name="link2">
    <inertial>
      <origin xyz="-0.0205 0 0.0836"/>
      <mass value="0.161"/>
      <inertia ixx="0.000233" ixy="0" ixz="0" iyy="0.000235" iyz="0" izz="4.76e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="-0.0455 0 0.0155"/>
      <geometry><box size="0.003 0.028 0.031"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="-0.0455 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0.0045 0 0.0155"/>
      <geometry><box size="0.003 0.028 0.031"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0.0045 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="-0.0205 0 0.0295"/>
      <geometry><box size="0.047 0.028 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="-0.0205 0 0.10795"/>
      <geometry><box size="0.0402 0.041 0.0611"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="-0.0205 0 0.1255" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.011" length="0.046"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="-0.0205 0 0.0542"/>
      <geometry><box size="0.0422 0.0422 0.0464"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.0205 0 0.0085"/>
      <geometry><box size="0.053 0.028 0.045"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0205 0 0.08475"/>
      <geometry><box size="0.0422 0.046 0.1075"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_yaw" type="revolute">
    <parent link="link2"/>
    <child link="link3"/>
    <origin xyz="-0.0215 -0.0205 0.1255"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="6" velocity="1"/>
  </joint>

  <link name="link3">
    <inertial>
      <origin xyz="0.0009 0.0205 0.0786"/>
      <mass value="0.161"/>
      <inertia ixx="0.000204" ixy="0" ixz="-7.11e-07" iyy="0.000202" iyz="0" izz="4.76e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="0 -0.0045 0.0155"/>
      <geometry><box size="0.028 0.003 0.031"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="0 -0.0045 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0 0.0455 0.0155"/>
      <geometry><box size="0.028 0.003 0.031"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0 0.0455 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 0.0205 0.0295"/>
      <geometry><box size="0.028 0.047 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0.001 0.0205 0.09825"/>
      <geometry><box size="0.041 0.0402 0.0611"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0.001 0.0205 0.1158" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.011" length="0.046"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0.001 0.0205 0.04935"/>
      <geometry><box size="0.0422 0.0422 0.0367"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0.0205 0.0085"/>
      <geometry><box size="0.028 0.053 0.045"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.001 0.0205 0.0799"/>
      <geometry><box size="0.046 0.0422 0.0978"/></geometry>
    </collision>
  </link>

  <joint name="elbow_pitch" type="revolute">
    <parent link="link3"/>
    <child link="link4"/>
    <origin xyz="0.018 0.0206 0.1158"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="6" velocity="1"/>
  </joint>

  <link name="link4">
    <inertial>
      <origin xyz="-0.017 -0.0001 0.0679"/>
      <mass value="0.107"/>
      <inertia ixx="0.000102" ixy="0" ixz="0" iyy="0.000105" iyz="5.79e-08" izz="2.66e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="-0.042 0 0.0155"/>
      <geometry><box size="0.003 0.028 0.031"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="-0.042 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0.008 0 0.0155"/>
      <geometry><box size="0.003 0.028 0.031"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0.008 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="-0.017 0 0.0295"/>
      <geometry><box size="0.047 0.028 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="-0.017 -0.0001 0.08466"/>
      <geometry><box size="0.0356 0.0355 0.0506"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="-0.017 -0.0001 0.09746" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.011" length="0.0405"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="-0.017 -0.0001 0.04518"/>
      <geometry><box size="0.0376 0.0376 0.02836"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.017 0 0.0085"/>
      <geometry><box size="0.053 0.028 0.045"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.017 -0.0001 0.07048"/>
      <geometry><box size="0.0376 0.0405 0.07896"/></geometry>
    </collision>
  </link>

  <joint name="elbow_yaw" type="revolute">
    <parent link="link4"/>
    <child link="link5"/>
    <origin xyz="-0.0171 -0.018 0.09746"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="2.5" velocity="1"/>
  </joint>

  <link name="link5">
    <inertial>
      <origin xyz="0.0001 0.0179 0.0541"/>
      <mass value="0.107"/>
      <inertia ixx="6.61e-05" ixy="0" ixz="-5.67e-08" iyy="6.36e-05" iyz="0" izz="2.48e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="0 -0.00435 0.0135"/>
      <geometry><box size="0.028 0.003 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="0 -0.00435 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0 0.04015 0.0135"/>
      <geometry><box size="0.028 0.003 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0 0.04015 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 0.0179 0.0255"/>
      <geometry><box size="0.028 0.0415 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="0.0001 0.0179 0.059"/>
      <geometry><box size="0.0355 0.0356 0.0506"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="0.0001 0.0179 0.0718" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.011" length="0.0405"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="spacer">
      <origin xyz="0.0001 0.0179 0.03035"/>
      <geometry><box size="0.028 0.028 0.0067"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0.0179 0.0065"/>
      <geometry><box size="0.028 0.0475 0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0001 0.0179 0.05565"/>
      <geometry><box size="0.0405 0.0356 0.0573"/></geometry>
    </collision>
  </link>

  <joint name="wrist_pitch" type="revolute">
    <parent link="link5"/>
    <child link="link6"/>
    <origin xyz="0.02626 0.018 0.0718"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.8325957" upper="1.8325957" effort="2.5" velocity="1"/>
  </joint>

  <link name="link6">
    <inertial>
      <origin xyz="-0.0262 -0.0094 0.0318"/>
      <mass value="0.107"/>
      <inertia ixx="4.29e-05" ixy="0" ixz="0" iyy="3.96e-05" iyz="5.97e-06" izz="4.07e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="-0.04841 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="-0.04841 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="-0.00391 0 0.0135"/>
      <geometry><box size="0.003 0.028 0.027"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="-0.00391 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.014" length="0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="-0.02616 0 0.0255"/>
      <geometry><box size="0.0415 0.028 0.003"/></geometry>
      <material name="bracket"/>
    </visual>
    <visual name="servo">
      <origin xyz="-0.02616 -0.0129 0.037712"/>
      <geometry><box size="0.0356 0.0506 0.021425"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="horn">
      <origin xyz="-0.02616 -0.0001 0.049925"/>
      <geometry><cylinder radius="0.011" length="0.003"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="-0.02616 0 0.0065"/>
      <geometry><box size="0.0475 0.028 0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.02616 -0.0129 0.039212"/>
      <geometry><box size="0.0356 0.0506 0.024425"/></geometry>
    </collision>
  </link>

  <joint name="wrist_roll" type="revolute">
    <parent link="link6"/>
    <child link="link7"/>
    <origin xyz="-0.026255 0 0.051425"/>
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
