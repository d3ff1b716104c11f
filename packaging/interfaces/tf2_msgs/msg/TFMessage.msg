# Jazzy's wire format, which the ROS wheels lack. Names, types and order must not change.
geometry_msgs/TransformStamped[] transforms
