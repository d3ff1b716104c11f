# Jazzy's wire format, which the ROS wheels lack. Names, types and order must not change.
string name
float64 position
float64 velocity
float64 acceleration
