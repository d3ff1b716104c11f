<?xml version="1.0"?>
<!--
  The Cyton Alpha 7D 1G. At zero it stands straight up with all frames parallel. Joint origins are
  the maker's; the shapes are approximate, and nothing was measured on an arm. See docs/models.md.
-->
<robot name="cyton_alpha">
  <cyton_grasp version="1">
    <arm hand_base="gripper_palm" tool="tool">
      <rest joint="shoulder_roll" value="0.7853982"/>
      <rest joint="shoulder_pitch" value="-0.1570796"/>
      <rest joint="elbow_roll" value="-0.5654867"/>
      <rest joint="elbow_pitch" value="-0.408407"/>
      <rest joint="wrist_roll" value="0.0942478"/>
      <rest joint="wrist_pitch" value="-0.7853982"/>
      <rest joint="wrist_yaw" value="0"/>
      <rest joint="gripper" value="0.0284"/>
    </arm>
    <surface link="gripper_palm" material="plastic"/>
    <surface link="left_finger" material="pad"/>
    <surface link="right_finger" material="pad"/>
  </cyton_grasp>

  <material name="servo"><color rgba="0.1 0.1 0.11 1"/></material>
  <material name="aluminium"><color rgba="0.76 0.78 0.8 1"/></material>
  <material name="housing"><color rgba="0.22 0.23 0.26 1"/></material>
  <material name="horn"><color rgba="0.93 0.93 0.9 1"/></material>
  <material name="finger"><color rgba="0.35 0.37 0.4 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.0353"/>
      <mass value="0.779"/>
      <inertia ixx="0.00131" ixy="0" ixz="0" iyy="0.00131" iyz="0" izz="0.00195"/>
    </inertial>
    <visual name="foot">
      <origin xyz="0 0 0.003"/>
      <geometry><cylinder radius="0.075" length="0.006"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="drum">
      <origin xyz="0 0 0.036"/>
      <geometry><cylinder radius="0.071" length="0.06"/></geometry>
      <material name="housing"/>
    </visual>
    <visual name="bearing">
      <origin xyz="0 0 0.069"/>
      <geometry><cylinder radius="0.066" length="0.006"/></geometry>
      <material name="servo"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.003"/>
      <geometry><cylinder radius="0.075" length="0.006"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.039"/>
      <geometry><cylinder radius="0.071" length="0.066"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_roll" type="revolute">
    <parent link="base_link"/>
    <child link="link1"/>
    <origin xyz="0 0 0.073"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.5707963" upper="1.5707963" effort="2.42" velocity="1"/>
  </joint>

  <link name="link1">
    <inertial>
      <origin xyz="0 0 0.0176"/>
      <mass value="0.179"/>
      <inertia ixx="0.000361" ixy="0" ixz="0" iyy="0.000139" iyz="0" izz="0.000395"/>
    </inertial>
    <visual name="turntable">
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.064" length="0.005"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="near_servo">
      <origin xyz="0 -0.049 0.0325"/>
      <geometry><box size="0.02 0.036 0.041"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="near_seat">
      <origin xyz="0 -0.046 0.0085"/>
      <geometry><box size="0.026 0.024 0.007"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="near_flange">
      <origin xyz="0 -0.0355 0.034"/>
      <geometry><box size="0.026 0.003 0.044"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="near_horn">
      <origin xyz="0 -0.0295 0.042" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.011" length="0.003"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="far_servo">
      <origin xyz="0 0.049 0.0325"/>
      <geometry><box size="0.02 0.036 0.041"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="far_seat">
      <origin xyz="0 0.046 0.0085"/>
      <geometry><box size="0.026 0.024 0.007"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="far_flange">
      <origin xyz="0 0.0355 0.034"/>
      <geometry><box size="0.026 0.003 0.044"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="far_horn">
      <origin xyz="0 0.0295 0.042" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.011" length="0.003"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0025"/>
      <geometry><cylinder radius="0.064" length="0.005"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0475 0.0305"/>
      <geometry><box size="0.026 0.039 0.051"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.0475 0.0305"/>
      <geometry><box size="0.026 0.039 0.051"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pitch" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0 0 0.042"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.134464" upper="1.4835299" effort="4.7" velocity="1"/>
  </joint>

  <link name="link2">
    <inertial>
      <origin xyz="0 -0.0116 0.0718"/>
      <mass value="0.179"/>
      <inertia ixx="0.0002" ixy="0" ixz="0" iyy="0.000139" iyz="1.27e-05" izz="8.92e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="0 -0.0265 0.024"/>
      <geometry><box size="0.034 0.003 0.048"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="0 -0.0265 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.017" length="0.003"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0 0.0265 0.024"/>
      <geometry><box size="0.034 0.003 0.048"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0 0.0265 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.017" length="0.003"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 0 0.0465"/>
      <geometry><box size="0.034 0.05 0.003"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 -0.014 0.078"/>
      <geometry><box size="0.03 0.066 0.056"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="seat">
      <origin xyz="0 -0.014 0.049"/>
      <geometry><box size="0.034 0.072 0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="flange">
      <origin xyz="0 -0.014 0.0955"/>
      <geometry><box size="0.034 0.08 0.003"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0 0.11015"/>
      <geometry><cylinder radius="0.015" length="0.0083"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0155"/>
      <geometry><box size="0.034 0.056 0.065"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.014 0.077"/>
      <geometry><box size="0.034 0.08 0.058"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.11015"/>
      <geometry><cylinder radius="0.015" length="0.0083"/></geometry>
    </collision>
  </link>

  <joint name="elbow_roll" type="revolute">
    <parent link="link2"/>
    <child link="link3"/>
    <origin xyz="0 0 0.1143"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.5707963" upper="1.5707963" effort="2.42" velocity="1"/>
  </joint>

  <link name="link3">
    <inertial>
      <origin xyz="0 -0.0041 0.0245"/>
      <mass value="0.065"/>
      <inertia ixx="2.34e-05" ixy="0" ixz="0" iyy="1.75e-05" iyz="1.46e-07" izz="1.14e-05"/>
    </inertial>
    <visual name="turntable">
      <origin xyz="0 0 0.002"/>
      <geometry><cylinder radius="0.02" length="0.004"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="seat">
      <origin xyz="0 -0.006 0.0065"/>
      <geometry><box size="0.024 0.042 0.005"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 -0.006 0.0295"/>
      <geometry><box size="0.02 0.038 0.041"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="flange">
      <origin xyz="0 0.0055 0.032"/>
      <geometry><box size="0.024 0.003 0.046"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0.015 0.039" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="pivot">
      <origin xyz="0 -0.027 0.039" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.005" length="0.004"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.002"/>
      <geometry><cylinder radius="0.02" length="0.004"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.006 0.0295"/>
      <geometry><box size="0.024 0.046 0.051"/></geometry>
    </collision>
  </link>

  <joint name="elbow_pitch" type="revolute">
    <parent link="link3"/>
    <child link="link4"/>
    <origin xyz="0 0 0.039"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.4486233" upper="1.0821041" effort="2.35" velocity="1"/>
  </joint>

  <link name="link4">
    <inertial>
      <origin xyz="0 -0.0083 0.0576"/>
      <mass value="0.068"/>
      <inertia ixx="4.59e-05" ixy="0" ixz="0" iyy="3.43e-05" iyz="7.33e-07" izz="1.66e-05"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="0 -0.03 0.0225"/>
      <geometry><box size="0.025 0.002 0.045"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="0 -0.03 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.0125" length="0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0 0.018 0.0225"/>
      <geometry><box size="0.025 0.002 0.045"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0 0.018 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.0125" length="0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 -0.006 0.044"/>
      <geometry><box size="0.025 0.046 0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 -0.0095 0.064"/>
      <geometry><box size="0.02 0.04 0.038"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="flange">
      <origin xyz="0 -0.0095 0.07425"/>
      <geometry><box size="0.024 0.051 0.0025"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0.0005 0.08625"/>
      <geometry><cylinder radius="0.01" length="0.0065"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="0 -0.006 0.01625"/>
      <geometry><box size="0.025 0.05 0.0575"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0095 0.06725"/>
      <geometry><box size="0.024 0.051 0.0445"/></geometry>
    </collision>
  </link>

  <joint name="wrist_roll" type="revolute">
    <parent link="link4"/>
    <child link="link5"/>
    <origin xyz="0 0.0005 0.0895"/>
    <axis xyz="0 0 -1"/>
    <limit lower="-1.5707963" upper="1.5707963" effort="0.54" velocity="1"/>
  </joint>

  <link name="link5">
    <inertial>
      <origin xyz="0 -0.0055 0.0469"/>
      <mass value="0.047"/>
      <inertia ixx="2.52e-05" ixy="0" ixz="0" iyy="2.16e-05" iyz="1.52e-06" izz="6.83e-06"/>
    </inertial>
    <visual name="turntable">
      <origin xyz="0 0 0.002"/>
      <geometry><cylinder radius="0.015" length="0.004"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="post">
      <origin xyz="0 0 0.0175"/>
      <geometry><cylinder radius="0.008" length="0.027"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="seat">
      <origin xyz="0 -0.008 0.0335"/>
      <geometry><box size="0.024 0.038 0.005"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="servo">
      <origin xyz="0 -0.008 0.0565"/>
      <geometry><box size="0.02 0.036 0.041"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="flange">
      <origin xyz="0 0.00325 0.059"/>
      <geometry><box size="0.024 0.0025 0.046"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="horn">
      <origin xyz="0 0.012 0.0661" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="pivot">
      <origin xyz="0 -0.0275 0.0661" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.005" length="0.003"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.002"/>
      <geometry><cylinder radius="0.015" length="0.004"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0175"/>
      <geometry><cylinder radius="0.008" length="0.027"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0075 0.0565"/>
      <geometry><box size="0.024 0.043 0.051"/></geometry>
    </collision>
  </link>

  <joint name="wrist_pitch" type="revolute">
    <parent link="link5"/>
    <child link="link6"/>
    <origin xyz="0 0 0.0661"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.134464" upper="1.134464" effort="0.54" velocity="1"/>
  </joint>

  <link name="link6">
    <inertial>
      <origin xyz="-0.0064 -0.0072 0.0493"/>
      <mass value="0.045"/>
      <inertia ixx="2.12e-05" ixy="0" ixz="1.42e-06" iyy="2.23e-05" iyz="-6.86e-08" izz="9.34e-06"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="0 -0.03 0.016"/>
      <geometry><box size="0.024 0.002 0.032"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="0 -0.03 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.012" length="0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0 0.015 0.016"/>
      <geometry><box size="0.024 0.002 0.032"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0 0.015 0" rpy="1.5707963268 0 0"/>
      <geometry><cylinder radius="0.012" length="0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="0 -0.0075 0.031"/>
      <geometry><box size="0.024 0.043 0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="seat">
      <origin xyz="-0.0085 -0.0072 0.0345"/>
      <geometry><box size="0.037 0.024 0.005"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="servo">
      <origin xyz="-0.009 -0.0072 0.0575"/>
      <geometry><box size="0.036 0.02 0.041"/></geometry>
      <material name="servo"/>
    </visual>
    <visual name="flange">
      <origin xyz="0.00225 -0.0072 0.0595"/>
      <geometry><box size="0.0025 0.024 0.045"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="horn">
      <origin xyz="0.011 -0.0072 0.0671" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.01" length="0.004"/></geometry>
      <material name="horn"/>
    </visual>
    <visual name="pivot">
      <origin xyz="-0.0285 -0.0072 0.0671" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.005" length="0.003"/></geometry>
      <material name="horn"/>
    </visual>
    <collision>
      <origin xyz="0 -0.0075 0.01"/>
      <geometry><box size="0.024 0.047 0.044"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0085 -0.0072 0.057"/>
      <geometry><box size="0.043 0.024 0.05"/></geometry>
    </collision>
  </link>

  <joint name="wrist_yaw" type="revolute">
    <parent link="link6"/>
    <child link="link7"/>
    <origin xyz="0 -0.0072 0.0671"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.1780972" upper="1.1780972" effort="0.54" velocity="1"/>
  </joint>

  <link name="link7">
    <inertial>
      <origin xyz="-0.0085 0 0.0122"/>
      <mass value="0.014"/>
      <inertia ixx="2.18e-06" ixy="0" ixz="0" iyy="6.99e-06" iyz="0" izz="6.06e-06"/>
    </inertial>
    <visual name="bracket_near_side">
      <origin xyz="-0.031 0 0.012"/>
      <geometry><box size="0.002 0.024 0.024"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_near_end">
      <origin xyz="-0.031 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.012" length="0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_side">
      <origin xyz="0.014 0 0.012"/>
      <geometry><box size="0.002 0.024 0.024"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_far_end">
      <origin xyz="0.014 0 0" rpy="0 1.5707963268 0"/>
      <geometry><cylinder radius="0.012" length="0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <visual name="bracket_web">
      <origin xyz="-0.0085 0 0.023"/>
      <geometry><box size="0.043 0.024 0.002"/></geometry>
      <material name="aluminium"/>
    </visual>
    <collision>
      <origin xyz="-0.0085 0 0.006"/>
      <geometry><box size="0.047 0.024 0.036"/></geometry>
    </collision>
  </link>

  <joint name="gripper_mount" type="fixed">
    <parent link="link7"/>
    <child link="gripper_palm"/>
    <origin xyz="-0.0082 0.0015 0.052"/>
  </joint>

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
