<?xml version="1.0"?>
<!-- Records into the new bag folder `record`. With `record` empty, the recorder exits at once. -->
<launch>
  <node pkg="cyton_grasp_planner" exec="recorder" name="recorder" namespace="$(var namespace)"
        output="screen">
    <param name="bag" value="$(var record)" type="str"/>
  </node>
</launch>
