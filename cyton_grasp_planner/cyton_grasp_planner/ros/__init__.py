"""The ROS edge: it translates messages and holds no planning logic."""
