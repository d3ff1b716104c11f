"""Grasp planning for any hand, with no ROS needed."""
