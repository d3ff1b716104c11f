# All of the simulator's contacts at one moment.

std_msgs/Header header
ContactForce[] contacts
