<?xml version="1.0"?>
<!-- The simulated arm alone. No serial port is opened. -->
<launch>
  <arg name="world" default="box_world" description="A world file, or the name of a shipped world"/>
  <arg name="namespace" default="" description="The namespace of every node"/>
  <arg name="frame_prefix" default="" description="Put before every frame's name, such as left/"/>
  <arg name="rviz" default="false" description="Also start RViz, which must be installed"/>

  <node pkg="cyton_sim_bridge" exec="simulator" name="simulator" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="world" value="$(var world)" type="str"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
  </node>
  <include file="$(dirname)/common.xml">
    <arg name="drive_real" value="false"/>
    <arg name="drive_sim" value="true"/>
    <arg name="report" value="sim"/>
    <arg name="scene_source" value="sim"/>
  </include>
</launch>
