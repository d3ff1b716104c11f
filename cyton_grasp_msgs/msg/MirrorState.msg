# The real, target and simulated value of each joint and of the tool pose.

std_msgs/Header header  # frame_id is the frame of the tool poses.

string[] name
float64[] real       # [rad or m]; NaN while that arm has not reported.
float64[] target
float64[] simulated

geometry_msgs/Pose real_tool  # Meaningless while that arm has not reported.
geometry_msgs/Pose target_tool
geometry_msgs/Pose simulated_tool

bool real_online
bool sim_online
bool real_measured  # False when `real` is what the servos were told, not where they are.
bool drive_real
bool drive_sim
bool at_target      # Each driven arm is within tolerance.
bool stopped        # Latched by `stop` until `resume`.
string stop_reason  # Why, while it is stopped.
