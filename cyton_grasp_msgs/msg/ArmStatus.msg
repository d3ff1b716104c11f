# What an arm, real or simulated, is able to do now.

std_msgs/Header header
bool enabled    # Whether it accepts motion.
bool measured   # False when joint_states only repeats what was commanded.
bool paused     # True while a simulator's time stands still.
string device   # The serial port, "emulator" or "simulator".
string fault    # Why it stopped by itself, or empty.
