# The Cyton Gamma 1500, on Dynamixel servos that speak protocol 1.0.
#
# The gripper's travel differs from arm to arm. For a real arm, run `calibrate` and pass the file
# that it saves as `calibration:=PATH`.
#
# Positions are in each joint's `unit`. A servo counts in ticks: tick = zero + slope * position.
version: 1
name: cyton_gamma_1500
board: {type: dynamixel, baud: 1000000}
goal_time_tolerance: 3.0  # Seconds that a goal may run late, unless it sets its own.

joints:
  - name: shoulder_roll
    unit: rad
    limits: [-2.6179938, 2.6179938]  # -150 to 150 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: counter-clockwise, seen from above
    servo: {id: 0, zero: 2048, slope: 651.899}
  - name: shoulder_pitch
    unit: rad
    limits: [-1.8325957, 1.8325957]  # -105 to 105 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: toward the base's -Y side
    servo: {id: 1, zero: 2048, slope: 651.899}
  - name: shoulder_yaw
    unit: rad
    limits: [-1.8325957, 1.8325957]  # -105 to 105 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: toward the base's -X side
    servo: {id: 2, zero: 2048, slope: 651.899}
  - name: elbow_pitch
    unit: rad
    limits: [-1.8325957, 1.8325957]  # -105 to 105 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: toward the base's -Y side
    servo: {id: 3, zero: 2048, slope: 651.899}
  - name: elbow_yaw
    unit: rad
    limits: [-1.8325957, 1.8325957]  # -105 to 105 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: toward the base's -X side
    servo: {id: 4, zero: 2048, slope: 651.899}
  - name: wrist_pitch
    unit: rad
    limits: [-1.8325957, 1.8325957]  # -105 to 105 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: toward the base's -Y side
    servo: {id: 5, zero: 2048, slope: 651.899}
  - name: wrist_roll
    unit: rad
    limits: [-2.6179938, 2.6179938]  # -150 to 150 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: counter-clockwise, seen from above
    servo: {id: 6, zero: 2048, slope: 651.899}
  - name: gripper  # The gap between the fingers. Check which way this servo opens it.
    unit: m
    limits: [0.0, 0.032]
    max_speed: 0.03
    max_acceleration: 0.3
    rest: 0.032
    goal_tolerance: 0.0005
    allow_stalling: true
    positive: open
    servo: {id: 7, zero: 360, slope: 96250.0, torque: 0.3}  # A share of its full torque.
