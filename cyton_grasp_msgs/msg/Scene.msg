# The world that everyone plans in.

std_msgs/Header header  # frame_id is the world frame.
Robot[] robots
Body[] bodies

# Robots that were driven, moved, mounted, added or removed in the simulator alone, and the robots
# that they carry. While there are any, this scene is not the real room: move no real arm by it.
string[] simulated_only
