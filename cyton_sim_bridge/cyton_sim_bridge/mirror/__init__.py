"""One target for two arms: the mirror's logic, free of ROS."""
