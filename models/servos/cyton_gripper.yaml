# The same servo as the gripper's in cyton_alpha.yaml.
format: cyton-grasp/servos
version: 1
robot: cyton_gripper
joints:
  gripper: {free_speed: 0.067, deadband: 0.00001, delay: 0.02}
