"""Friction cones, the wrenches that contacts can exert, and grasp quality."""
