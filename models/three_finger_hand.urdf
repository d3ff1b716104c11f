<?xml version="1.0"?>
<!-- A three-finger hand, designed for this project. The palm faces +Z.
     Each finger bends toward its own +X. `spread` swings the left and right fingers apart, from
     facing the thumb to nearly facing each other. Each tip follows its finger's middle joint. -->
<robot name="three_finger_hand">
  <material name="shell"><color rgba="0.92 0.92 0.9 1"/></material>
  <material name="frame"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="metal"><color rgba="0.62 0.65 0.68 1"/></material>
  <material name="rubber"><color rgba="0.95 0.45 0.1 1"/></material>

  <link name="palm">
    <inertial>
      <origin xyz="0 0 0.035"/>
      <mass value="0.45"/>
      <inertia ixx="0.0004" iyy="0.0004" izz="0.0004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.006"/>
      <geometry><cylinder radius="0.032" length="0.012"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.016"/>
      <geometry><cylinder radius="0.046" length="0.008"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.035"/>
      <geometry><cylinder radius="0.056" length="0.03"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.061"/>
      <geometry><cylinder radius="0.022" length="0.022"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0735"/>
      <geometry><cylinder radius="0.022" length="0.003"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="-0.042 0 0.056"/>
      <geometry><box size="0.024 0.026 0.012"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.006"/>
      <geometry><cylinder radius="0.032" length="0.012"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.031"/>
      <geometry><cylinder radius="0.056" length="0.038"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0625"/>
      <geometry><cylinder radius="0.022" length="0.025"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.042 0 0.056"/>
      <geometry><box size="0.024 0.026 0.012"/></geometry>
    </collision>
  </link>

  <joint name="thumb_knuckle" type="revolute">
    <parent link="palm"/>
    <child link="thumb_proximal"/>
    <origin xyz="-0.042 0 0.068" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.9" upper="0.9" effort="2" velocity="2"/>
  </joint>
  <link name="thumb_proximal">
    <inertial>
      <origin xyz="0 0 0.0275"/>
      <mass value="0.04"/>
      <inertia ixx="1.008e-05" iyy="1.008e-05" izz="1.008e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.01" length="0.024"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.0255"/>
      <geometry><box size="0.017 0.022 0.051"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0085 0 0.0285"/>
      <geometry><box size="0.003 0.02 0.033"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0275"/>
      <geometry><box size="0.02 0.022 0.055"/></geometry>
    </collision>
  </link>
  <joint name="thumb_middle" type="revolute">
    <parent link="thumb_proximal"/>
    <child link="thumb_medial"/>
    <origin xyz="0 0 0.055" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="1.4" effort="2" velocity="2"/>
  </joint>
  <link name="thumb_medial">
    <inertial>
      <origin xyz="0 0 0.018"/>
      <mass value="0.025"/>
      <inertia ixx="2.7e-06" iyy="2.7e-06" izz="2.7e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.009" length="0.023"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.016"/>
      <geometry><box size="0.015 0.021 0.032"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0075 0 0.019"/>
      <geometry><box size="0.003 0.019 0.014"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.018"/>
      <geometry><box size="0.018 0.021 0.036"/></geometry>
    </collision>
  </link>
  <joint name="thumb_tip" type="revolute">
    <parent link="thumb_medial"/>
    <child link="thumb_distal"/>
    <origin xyz="0 0 0.036" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.7" effort="2" velocity="2"/>
    <mimic joint="thumb_middle" multiplier="0.5"/>
  </joint>
  <link name="thumb_distal">
    <inertial>
      <origin xyz="0 0 0.014"/>
      <mass value="0.015"/>
      <inertia ixx="9.8e-07" iyy="9.8e-07" izz="9.8e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.022"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.014"/>
      <geometry><box size="0.013 0.02 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0065 0 0.02"/>
      <geometry><box size="0.003 0.018 0.016"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.028" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.02"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.014"/>
      <geometry><box size="0.016 0.02 0.028"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.028" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.02"/></geometry>
    </collision>
  </link>

  <joint name="spread" type="revolute">
    <parent link="palm"/>
    <child link="left_base"/>
    <origin xyz="0.028 0.026 0.051" rpy="0 0 3.14159265"/>
    <axis xyz="0 0 1"/>
    <limit lower="0" upper="1.3" effort="2" velocity="2"/>
  </joint>
  <link name="left_base">
    <inertial>
      <origin xyz="0 0 0.006"/>
      <mass value="0.04"/>
      <inertia ixx="4e-06" iyy="4e-06" izz="4e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0055"/>
      <geometry><cylinder radius="0.012" length="0.011"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.011 0 0.0055"/>
      <geometry><box size="0.022 0.024 0.011"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0055"/>
      <geometry><cylinder radius="0.012" length="0.011"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.011 0 0.0055"/>
      <geometry><box size="0.022 0.024 0.011"/></geometry>
    </collision>
  </link>
  <joint name="left_knuckle" type="revolute">
    <parent link="left_base"/>
    <child link="left_proximal"/>
    <origin xyz="-0.014 0 0.017" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.9" upper="0.9" effort="2" velocity="2"/>
  </joint>
  <link name="left_proximal">
    <inertial>
      <origin xyz="0 0 0.0275"/>
      <mass value="0.04"/>
      <inertia ixx="1.008e-05" iyy="1.008e-05" izz="1.008e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.01" length="0.024"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.0255"/>
      <geometry><box size="0.017 0.022 0.051"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0085 0 0.0285"/>
      <geometry><box size="0.003 0.02 0.033"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0275"/>
      <geometry><box size="0.02 0.022 0.055"/></geometry>
    </collision>
  </link>
  <joint name="left_middle" type="revolute">
    <parent link="left_proximal"/>
    <child link="left_medial"/>
    <origin xyz="0 0 0.055" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="1.4" effort="2" velocity="2"/>
  </joint>
  <link name="left_medial">
    <inertial>
      <origin xyz="0 0 0.018"/>
      <mass value="0.025"/>
      <inertia ixx="2.7e-06" iyy="2.7e-06" izz="2.7e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.009" length="0.023"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.016"/>
      <geometry><box size="0.015 0.021 0.032"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0075 0 0.019"/>
      <geometry><box size="0.003 0.019 0.014"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.018"/>
      <geometry><box size="0.018 0.021 0.036"/></geometry>
    </collision>
  </link>
  <joint name="left_tip" type="revolute">
    <parent link="left_medial"/>
    <child link="left_distal"/>
    <origin xyz="0 0 0.036" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.7" effort="2" velocity="2"/>
    <mimic joint="left_middle" multiplier="0.5"/>
  </joint>
  <link name="left_distal">
    <inertial>
      <origin xyz="0 0 0.014"/>
      <mass value="0.015"/>
      <inertia ixx="9.8e-07" iyy="9.8e-07" izz="9.8e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.022"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.014"/>
      <geometry><box size="0.013 0.02 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0065 0 0.02"/>
      <geometry><box size="0.003 0.018 0.016"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.028" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.02"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.014"/>
      <geometry><box size="0.016 0.02 0.028"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.028" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.02"/></geometry>
    </collision>
  </link>

  <joint name="right_spread" type="revolute">
    <parent link="palm"/>
    <child link="right_base"/>
    <origin xyz="0.028 -0.026 0.051" rpy="0 0 3.14159265"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.3" upper="0" effort="2" velocity="2"/>
    <mimic joint="spread" multiplier="-1"/>
  </joint>
  <link name="right_base">
    <inertial>
      <origin xyz="0 0 0.006"/>
      <mass value="0.04"/>
      <inertia ixx="4e-06" iyy="4e-06" izz="4e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0055"/>
      <geometry><cylinder radius="0.012" length="0.011"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.011 0 0.0055"/>
      <geometry><box size="0.022 0.024 0.011"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0055"/>
      <geometry><cylinder radius="0.012" length="0.011"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.011 0 0.0055"/>
      <geometry><box size="0.022 0.024 0.011"/></geometry>
    </collision>
  </link>
  <joint name="right_knuckle" type="revolute">
    <parent link="right_base"/>
    <child link="right_proximal"/>
    <origin xyz="-0.014 0 0.017" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.9" upper="0.9" effort="2" velocity="2"/>
  </joint>
  <link name="right_proximal">
    <inertial>
      <origin xyz="0 0 0.0275"/>
      <mass value="0.04"/>
      <inertia ixx="1.008e-05" iyy="1.008e-05" izz="1.008e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.01" length="0.024"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.0255"/>
      <geometry><box size="0.017 0.022 0.051"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0085 0 0.0285"/>
      <geometry><box size="0.003 0.02 0.033"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0275"/>
      <geometry><box size="0.02 0.022 0.055"/></geometry>
    </collision>
  </link>
  <joint name="right_middle" type="revolute">
    <parent link="right_proximal"/>
    <child link="right_medial"/>
    <origin xyz="0 0 0.055" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="1.4" effort="2" velocity="2"/>
  </joint>
  <link name="right_medial">
    <inertial>
      <origin xyz="0 0 0.018"/>
      <mass value="0.025"/>
      <inertia ixx="2.7e-06" iyy="2.7e-06" izz="2.7e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.009" length="0.023"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.016"/>
      <geometry><box size="0.015 0.021 0.032"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0075 0 0.019"/>
      <geometry><box size="0.003 0.019 0.014"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.018"/>
      <geometry><box size="0.018 0.021 0.036"/></geometry>
    </collision>
  </link>
  <joint name="right_tip" type="revolute">
    <parent link="right_medial"/>
    <child link="right_distal"/>
    <origin xyz="0 0 0.036" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.7" effort="2" velocity="2"/>
    <mimic joint="right_middle" multiplier="0.5"/>
  </joint>
  <link name="right_distal">
    <inertial>
      <origin xyz="0 0 0.014"/>
      <mass value="0.015"/>
      <inertia ixx="9.8e-07" iyy="9.8e-07" izz="9.8e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.022"/></geometry>
      <material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.0015 0 0.014"/>
      <geometry><box size="0.013 0.02 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0065 0 0.02"/>
      <geometry><box size="0.003 0.018 0.016"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.028" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.02"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.014"/>
      <geometry><box size="0.016 0.02 0.028"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.028" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.02"/></geometry>
    </collision>
  </link>
</robot>
