<?xml version="1.0"?>
<!-- The simulated arm alone. No serial port is opened. -->
<launch>
  <arg name="arm" default="" description="Such as cyton_gamma_300; empty for the world's, or the Alpha"/>
  <arg name="world" default="" description="A world file or a shipped world; empty for the arm's own"/>
  <arg name="servos" default="" description="Gains files from `tune`, for the simulator"/>
  <arg name="real_time_factor" default="1.0" description="Simulated seconds for each real one"/>
  <arg name="paused" default="false" description="Whether the simulator starts paused"/>
  <arg name="camera" default="false" description="Find the bodies, and guide picks, with cameras"/>
  <arg name="cameras" default="overhead" description="With `camera`, those to use: a cameras file, or of overhead,wrist"/>
  <arg name="camera_calibration" default="" description="With `camera`, a file from `calibrate-camera`"/>
  <arg name="simulate_cameras" default="$(var camera)" description="Film the simulator; false for real cameras"/>
  <arg name="servo_error" default="0.0" description="Degrees by which the simulated servos' zeros may be off"/>
  <arg name="seed" default="0" description="For those errors, and the cameras' noise"/>
  <arg name="scene_source" default="auto" description="sim, file, tracker, or auto: tracker with `camera`, else sim"/>
  <arg name="namespace" default="" description="The namespace of every node"/>
  <arg name="frame_prefix" default="" description="Put before every frame's name, such as left/"/>
  <arg name="teleop" default="false" description="Also start the node for a gamepad, velocities or a tracker"/>
  <arg name="track" default="" description="Bodies with a source of their own, such as d20=tf:marker_3"/>
  <arg name="record" default="" description="A new folder to record a bag into"/>
  <arg name="viewer" default="false" description="Serve the workbench, a 3D page, on this machine"/>
  <arg name="http_port" default="0" description="The workbench's port; 0 for the first free one from 8080"/>
  <arg name="rviz" default="false" description="Also start RViz, which must be installed"/>

  <node pkg="cyton_sim_bridge" exec="simulator" name="simulator" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="arm" value="$(var arm)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="servos" value="$(var servos)" type="str"/>
    <param name="real_time_factor" value="$(var real_time_factor)" type="float"/>
    <param name="servo_error" value="$(var servo_error)" type="float"/>
    <param name="seed" value="$(var seed)" type="int"/>
    <param name="paused" value="$(var paused)" type="bool"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
  </node>
  <include file="$(dirname)/cameras.xml" if="$(var simulate_cameras)"/>
  <let name="usual_source" value="sim"/>
  <include file="$(dirname)/common.xml">
    <arg name="calibration" value=""/>
    <arg name="drive_real" value="false"/>
    <arg name="drive_sim" value="true"/>
    <arg name="report" value="sim"/>
    <arg name="leader" value="none"/>
    <arg name="rehearse" value="false"/>
  </include>
</launch>
