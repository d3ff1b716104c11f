# One try at picking a body. Bags hold no action goals, so the request is repeated here.

std_msgs/Header header  # When the attempt ended, and the world frame.
builtin_interfaces/Time started  # Also names the attempt, in a GraspMark or a GraspEvaluation.

string body
geometry_msgs/Pose body_pose  # Where the body was when the attempt began.
string hand
uint32 seed
float64 lift                  # [m] The height asked for.
float64 friction              # As asked for; 0 when taken from the materials.

Grasp grasp                   # The chosen grasp; empty if none was found.
Status status                 # OK says that the motion ended well, not that the body was held.

sensor_msgs/JointState posture          # The arm's target that the plan began from [rad or m].
string[] stages                         # Each that was begun, such as "close" and "lift" ...
builtin_interfaces/Time[] stage_starts  # ... and when.
