# Where bodies are, without their geometry.

std_msgs/Header header
string[] names
geometry_msgs/Pose[] poses  # In header.frame_id, one for each name.
