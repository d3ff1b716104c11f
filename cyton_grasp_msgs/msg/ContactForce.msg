# A contact in the simulator, in the frame of the enclosing message.

string first                  # A body's name, or "robot/link".
string second
geometry_msgs/Point position  # [m]
geometry_msgs/Vector3 normal  # Unit length, from `first` into `second`.
geometry_msgs/Vector3 force   # [N] On `second`.
