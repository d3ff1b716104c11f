# Free speeds of the MX-28 and MX-64, with a deadband of half a tick. Which servo sits where, the
# gripper's figures and the delay are our estimates. See docs/servos.md.
format: cyton-grasp/servos
version: 1
robot: cyton_gamma_1500
joints:
  shoulder_roll: {free_speed: 6.6, deadband: 0.00077, delay: 0.004}
  shoulder_pitch: {free_speed: 6.6, deadband: 0.00077, delay: 0.004}
  shoulder_yaw: {free_speed: 6.6, deadband: 0.00077, delay: 0.004}
  elbow_pitch: {free_speed: 6.6, deadband: 0.00077, delay: 0.004}
  elbow_yaw: {free_speed: 5.76, deadband: 0.00077, delay: 0.004}
  wrist_pitch: {free_speed: 5.76, deadband: 0.00077, delay: 0.004}
  wrist_roll: {free_speed: 5.76, deadband: 0.00077, delay: 0.004}
  gripper: {free_speed: 0.06, deadband: 0.00001, delay: 0.004}
