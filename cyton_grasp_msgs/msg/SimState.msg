# How the simulator is running.

std_msgs/Header header
float64 time               # [s] Simulated, as on /clock. A reset does not turn it back.
bool paused                # By request, or by a blow-up.
string fault               # Why it paused by itself, or empty.
float64 real_time_factor   # Simulated seconds wanted for each second of the wall clock.
float64 achieved_factor    # Those reached over the last second or so.
string[] torque_joints     # "robot/joint" for each joint under torque control.
