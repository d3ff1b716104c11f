# The Alpha's Hitec servos. Free speeds are from the maker's settings. The deadband is half of the
# SSC-32's step of 1 µs, and the delay is one of its pulse frames. See docs/servos.md.
format: cyton-grasp/servos
version: 1
robot: cyton_alpha
joints:
  shoulder_roll: {free_speed: 7.5, deadband: 0.00097, delay: 0.02}
  shoulder_pitch: {free_speed: 6.2, deadband: 0.00097, delay: 0.02}
  elbow_roll: {free_speed: 7.5, deadband: 0.00097, delay: 0.02}
  elbow_pitch: {free_speed: 6.2, deadband: 0.00097, delay: 0.02}
  wrist_roll: {free_speed: 5.8, deadband: 0.00087, delay: 0.02}
  wrist_pitch: {free_speed: 5.8, deadband: 0.00087, delay: 0.02}
  wrist_yaw: {free_speed: 5.8, deadband: 0.00087, delay: 0.02}
  gripper: {free_speed: 0.067, deadband: 0.00001, delay: 0.02}
