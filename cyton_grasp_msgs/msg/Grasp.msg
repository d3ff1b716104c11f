# One grasp. Poses are those of the hand's base link; contacts are in pose.header.frame_id.

geometry_msgs/PoseStamped pose
sensor_msgs/JointState joints           # Every moving joint at first touch [rad or m].
geometry_msgs/PoseStamped pregrasp_pose # The straight way from here to `pose` is free ...
sensor_msgs/JointState pregrasp_joints  # ... with these joints.
sensor_msgs/JointState squeeze          # Servo targets that press; they may pass a joint limit.
Contact[] contacts
float64 epsilon                         # Ferrari-Canny quality with exact cones; 0 without closure.
