"""The ROS edge: nodes that only translate."""
