# A Pioneer 3-DX. The top speeds are published; the rest are our estimates. See docs/servos.md.
format: cyton-grasp/servos
version: 1
robot: pioneer
wheels:
  track: 0.33
  max_speed: 1.2
  max_turn_rate: 5.236
  acceleration: 1.0
  turn_acceleration: 4.0
  traction: 0.5
