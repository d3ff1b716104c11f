<?xml version="1.0"?>
<!-- A Panda's hand in boxes: the real one's joints and outer sizes, with no mesh to fetch. -->
<robot name="panda">
  <link name="panda_hand">
    <collision><origin xyz="0 0 0.02"/><geometry><box size="0.063 0.204 0.092"/></geometry></collision>
  </link>
  <link name="panda_leftfinger">
    <collision><origin xyz="0 0.007 0.027"/><geometry><box size="0.02 0.014 0.054"/></geometry></collision>
  </link>
  <link name="panda_rightfinger">
    <collision><origin xyz="0 -0.007 0.027"/><geometry><box size="0.02 0.014 0.054"/></geometry></collision>
  </link>
  <joint name="panda_finger_joint1" type="prismatic">
    <parent link="panda_hand"/>
    <child link="panda_leftfinger"/>
    <origin xyz="0 0 0.0584"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.2"/>
  </joint>
  <joint name="panda_finger_joint2" type="prismatic">
    <parent link="panda_hand"/>
    <child link="panda_rightfinger"/>
    <origin xyz="0 0 0.0584"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.2"/>
    <mimic joint="panda_finger_joint1"/>
  </joint>
</robot>
