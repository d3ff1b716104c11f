<?xml version="1.0"?>
<!-- Two Cytons on one ROS graph. Each has a namespace for its topics and a prefix for its frames. -->
<launch>
  <include file="$(dirname)/../launch/demo.launch.xml">
    <arg name="namespace" value="left"/>
    <arg name="frame_prefix" value="left/"/>
    <arg name="viewer" value="false"/>
  </include>
  <include file="$(dirname)/../launch/demo.launch.xml">
    <arg name="namespace" value="right"/>
    <arg name="frame_prefix" value="right/"/>
    <arg name="viewer" value="false"/>
  </include>
</launch>
