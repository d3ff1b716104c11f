<?xml version="1.0"?>
<!-- The serial arm alone. Bodies are taken to be where the world file puts them, or a camera sees them. -->
<launch>
  <arg name="arm" default="cyton_alpha" description="cyton_alpha, cyton_gamma_300 or cyton_gamma_1500"/>
  <arg name="port" default="emulator" description="The servo board's serial device, or emulator"/>
  <arg name="calibration" default="" description="The arm's calibration file; empty for the shipped one"/>
  <arg name="world" default="" description="A world file or a shipped world; empty for the arm's own"/>
  <arg name="drive_real" default="true" description="Whether the serial arm follows the target"/>
  <arg name="camera" default="false" description="Find the bodies, and guide picks, with cameras"/>
  <arg name="cameras" default="overhead" description="With `camera`, those to use: a cameras file, or of overhead,wrist"/>
  <arg name="camera_calibration" default="" description="With `camera`, a file from `calibrate-camera`"/>
  <arg name="scene_source" default="auto" description="file, tracker, or auto: tracker with `camera`, else file"/>
  <arg name="namespace" default="" description="The namespace of every node"/>
  <arg name="frame_prefix" default="" description="Put before every frame's name, such as left/"/>
  <arg name="teleop" default="false" description="Also start the node for a gamepad, velocities or a tracker"/>
  <arg name="track" default="" description="Bodies with a source of their own, such as d20=tf:marker_3"/>
  <arg name="record" default="" description="A new folder to record a bag into"/>
  <arg name="viewer" default="false" description="Serve the workbench, a 3D page, on this machine"/>
  <arg name="http_port" default="0" description="The workbench's port; 0 for the first free one from 8080"/>
  <arg name="rviz" default="false" description="Also start RViz, which must be installed"/>

  <node pkg="cyton_hw_driver" exec="driver" name="driver" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="arm" value="$(var arm)" type="str"/>
    <param name="port" value="$(var port)" type="str"/>
    <param name="calibration" value="$(var calibration)" type="str"/>
  </node>
  <let name="usual_source" value="file"/>
  <include file="$(dirname)/common.xml">
    <arg name="drive_sim" value="false"/>
    <arg name="report" value="auto"/>
    <arg name="leader" value="none"/>
    <arg name="rehearse" value="false"/>
  </include>
</launch>
