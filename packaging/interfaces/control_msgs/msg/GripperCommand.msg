# Jazzy's wire format, which the ROS wheels lack. Names, types and order must not change.
float64 position
float64 max_effort
