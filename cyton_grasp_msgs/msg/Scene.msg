# The world that everyone plans in.

std_msgs/Header header  # frame_id is the world frame.
Robot[] robots
Body[] bodies
