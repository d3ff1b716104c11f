"""The simulated arm and its world, without ROS."""
