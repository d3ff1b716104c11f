<?xml version="1.0"?>
<!-- The simulated arm alone. No serial port is opened. -->
<launch>
  <arg name="arm" default="" description="Such as cyton_gamma_300; empty for the world's, or the Alpha"/>
  <arg name="world" default="" description="A world file or a shipped world; empty for the arm's own"/>
  <arg name="namespace" default="" description="The namespace of every node"/>
  <arg name="frame_prefix" default="" description="Put before every frame's name, such as left/"/>
  <arg name="teleop" default="false" description="Also start the node for a gamepad, velocities or a tracker"/>
  <arg name="rviz" default="false" description="Also start RViz, which must be installed"/>

  <node pkg="cyton_sim_bridge" exec="simulator" name="simulator" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="arm" value="$(var arm)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
  </node>
  <include file="$(dirname)/common.xml">
    <arg name="calibration" value=""/>
    <arg name="drive_real" value="false"/>
    <arg name="drive_sim" value="true"/>
    <arg name="report" value="sim"/>
    <arg name="scene_source" value="sim"/>
  </include>
</launch>
