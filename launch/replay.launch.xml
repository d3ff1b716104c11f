<?xml version="1.0"?>
<!-- Shows a bag, and evaluates its attempts. It starts no driver and no simulator.
     Give `bag`, or play one yourself with `cyton-grasp bag play` or `ros2 bag play`. -->
<launch>
  <arg name="bag" default="" description="The bag to play; empty to play one yourself"/>
  <arg name="rate" default="1.0" description="Times real time"/>
  <arg name="start" default="0.0" description="Seconds from the bag's first message"/>
  <arg name="end" default="0.0" description="Likewise; 0 for the whole bag"/>
  <arg name="loop" default="false" description="Begin again at the end"/>
  <arg name="arm" default="" description="The bag's, such as cyton_gamma_300; empty for the world's, or the Alpha"/>
  <arg name="world" default="" description="For a bag that has no scene; empty for the arm's own"/>
  <arg name="object_frame" default="" description="For a bag of /joint_states and /tf: FRAME or BODY=FRAME,..."/>
  <arg name="namespace" default="" description="That of the nodes that were recorded"/>
  <arg name="frame_prefix" default="" description="Theirs too"/>
  <arg name="viewer" default="true" description="Serve the workbench, a 3D page, on this machine"/>
  <arg name="http_port" default="0" description="The workbench's port; 0 for the first free one from 8080"/>
  <arg name="rviz" default="false" description="Also start RViz, which must be installed"/>
  <arg name="record" default="" description="A new folder to record a bag into"/>

  <node pkg="cyton_sim_bridge" exec="mirror" name="mirror" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="replay" value="true" type="bool"/>
    <param name="drive_real" value="false" type="bool"/>
    <param name="drive_sim" value="false" type="bool"/>
    <param name="arm" value="$(var arm)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
  </node>
  <node pkg="cyton_grasp_planner" exec="planner" name="planner" namespace="$(var namespace)"
        output="screen" on_exit="shutdown">
    <param name="evaluate_attempts" value="true" type="bool"/>
    <param name="object_frame" value="$(var object_frame)" type="str"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
  </node>
  <node pkg="cyton_grasp_planner" exec="player" name="player" namespace="$(var namespace)"
        output="screen">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="rate" value="$(var rate)" type="float"/>
    <param name="start" value="$(var start)" type="float"/>
    <param name="end" value="$(var end)" type="float"/>
    <param name="loop" value="$(var loop)" type="bool"/>
    <param name="clock" value="true" type="bool"/>
    <!-- The planner listens to the first, and the mirror to the second. -->
    <param name="wait_for" value="grasp_mark command/joints" type="str"/>
  </node>
  <include file="$(dirname)/viewer.xml"/>
  <include file="$(dirname)/record.xml" unless="$(equals bag:$(var record) bag:)"/>
  <node if="$(var rviz)" pkg="rviz2" exec="rviz2" name="rviz" namespace="$(var namespace)"
        args="-d $(dirname)/cyton.rviz -f $(var frame_prefix)world"/>
</launch>
