# Acceleration limits for the Panda, whose URDF has none. They are Franka's own: see
# kMaxJointAcceleration in include/franka/rate_limiting.h of github.com/frankaemika/libfranka, at
# commit 1ba89c2. MoveIt's Panda configurations often use a quarter of these, to spare the jerk
# limits, which are not kept here. Speeds and torques are left to the URDF.
version: 1
joints:
  panda_joint1: {acceleration: 15}
  panda_joint2: {acceleration: 7.5}
  panda_joint3: {acceleration: 10}
  panda_joint4: {acceleration: 12.5}
  panda_joint5: {acceleration: 15}
  panda_joint6: {acceleration: 20}
  panda_joint7: {acceleration: 20}
