<?xml version="1.0"?>
<!-- The serial arm and the simulated arm together. -->
<launch>
  <arg name="arm" default="cyton_alpha" description="cyton_alpha, cyton_gamma_300 or cyton_gamma_1500"/>
  <arg name="port" default="emulator" description="The servo board's serial device, or emulator"/>
  <arg name="calibration" default="" description="The arm's calibration file; empty for the shipped one"/>
  <arg name="world" default="" description="A world file or a shipped world; empty for the arm's own"/>
  <arg name="drive_real" default="true" description="Whether the serial arm follows the target"/>
  <arg name="drive_sim" default="true" description="Whether the simulated arm follows the target"/>
  <arg name="report" default="auto" description="What feeds joint_states and /tf: auto, real, sim or target"/>
  <arg name="namespace" default="" description="The namespace of every node"/>
  <arg name="frame_prefix" default="" description="Put before every frame's name, such as left/"/>
  <arg name="teleop" default="false" description="Also start the node for a gamepad, velocities or a tracker"/>
  <arg name="rviz" default="false" description="Also start RViz, which must be installed"/>

  <node pkg="cyton_hw_driver" exec="driver" name="driver" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="arm" value="$(var arm)" type="str"/>
    <param name="port" value="$(var port)" type="str"/>
    <param name="calibration" value="$(var calibration)" type="str"/>
  </node>
  <node pkg="cyton_sim_bridge" exec="simulator" name="simulator" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="arm" value="$(var arm)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
  </node>
  <include file="$(dirname)/common.xml">
    <arg name="scene_source" value="sim"/>
  </include>
</launch>
