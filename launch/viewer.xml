<?xml version="1.0"?>
<!-- The workbench, if `viewer` is true. The including file sets the variables. -->
<launch>
  <node if="$(var viewer)" pkg="cyton_sim_bridge" exec="viewer" name="viewer"
        namespace="$(var namespace)" output="screen">
    <param name="http_port" value="$(var http_port)" type="int"/>
  </node>
</launch>
