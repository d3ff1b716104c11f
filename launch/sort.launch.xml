<?xml version="1.0"?>
<!-- The simulated arm and its Pioneer sort the dice into a tray. No serial port is opened. -->
<launch>
  <arg name="world" default="sort_world" description="A world file or a shipped world"/>
  <arg name="into" default="tray" description="The body to set the others in"/>
  <arg name="bodies" default="" description="Which to sort, between commas; empty for every loose one"/>
  <arg name="drive" default="true" description="Whether the base may drive"/>
  <arg name="seed" default="0" description="For every search"/>
  <arg name="real_time_factor" default="1.0" description="Simulated seconds for each real one"/>
  <arg name="namespace" default="" description="The namespace of every node"/>
  <arg name="frame_prefix" default="" description="Put before every frame's name, such as left/"/>
  <arg name="record" default="" description="A new folder to record a bag into"/>
  <arg name="viewer" default="true" description="Serve the workbench, a 3D page, on this machine"/>
  <arg name="http_port" default="0" description="The workbench's port; 0 for the first free one from 8080"/>
  <arg name="rviz" default="false" description="Also start RViz, which must be installed"/>

  <include file="$(dirname)/sim.launch.xml"/>
  <node pkg="cyton_sim_bridge" exec="sorter" name="sorter" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="into" value="$(var into)" type="str"/>
    <param name="bodies" value="$(var bodies)" type="str"/>
    <param name="drive" value="$(var drive)" type="bool"/>
    <param name="seed" value="$(var seed)" type="int"/>
  </node>
</launch>
