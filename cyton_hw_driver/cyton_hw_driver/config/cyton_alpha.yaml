# The Cyton Alpha 7D 1G on an SSC-32 board.
#
# Servo zeros differ from arm to arm by as much as 20 degrees. For a real arm, run `calibrate`
# and pass the file that it saves as `calibration:=PATH`.
#
# Positions are in each joint's `unit`. Pulses are in microseconds: pulse = zero + slope * position.
version: 1
name: cyton_alpha
board: {type: ssc32, baud: 115200}
goal_time_tolerance: 3.0  # Seconds that a goal may run late, unless it sets its own.

joints:
  - name: shoulder_roll
    unit: rad
    limits: [-1.5707963, 1.5707963]  # -90 to 90 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.7853982
    goal_tolerance: 0.01
    positive: counter-clockwise, seen from above
    servo: {channel: 0, zero: 1515, slope: -515.662, pulses: [500, 2500]}
  - name: shoulder_pitch
    unit: rad
    limits: [-1.1344640, 1.4835299]  # -65 to 85 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: -0.1570796
    goal_tolerance: 0.01
    positive: toward the base's +X side
    servo: {channel: 1, zero: 1425, slope: 515.662, pulses: [500, 2500]}
  - name: elbow_roll
    unit: rad
    limits: [-1.5707963, 1.5707963]  # -90 to 90 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: -0.5654867
    goal_tolerance: 0.01
    positive: counter-clockwise, seen from above
    servo: {channel: 2, zero: 1545, slope: -515.662, pulses: [500, 2500]}
  - name: elbow_pitch
    unit: rad
    limits: [-1.4486233, 1.0821041]  # -83 to 62 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: -0.4084070
    goal_tolerance: 0.01
    positive: toward the base's +X side
    servo: {channel: 3, zero: 1545, slope: 515.662, pulses: [500, 2500]}
  - name: wrist_roll
    unit: rad
    limits: [-1.5707963, 1.5707963]  # -90 to 90 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0942478
    goal_tolerance: 0.01
    positive: clockwise, seen from above
    servo: {channel: 4, zero: 1500, slope: 572.958, pulses: [500, 2500]}
  - name: wrist_pitch
    unit: rad
    limits: [-1.1344640, 1.1344640]  # -65 to 65 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: -0.7853982
    goal_tolerance: 0.01
    positive: toward the base's +X side
    servo: {channel: 5, zero: 1245, slope: 572.958, pulses: [500, 2250]}
  - name: wrist_yaw  # Published calibrations disagree on this servo's direction: check it.
    unit: rad
    limits: [-1.1780972, 1.1780972]  # -67.5 to 67.5 degrees
    max_speed: 1.0
    max_acceleration: 10.0
    rest: 0.0
    goal_tolerance: 0.01
    positive: toward the base's -Y side
    servo: {channel: 6, zero: 1500, slope: 572.958, pulses: [500, 2500]}
  - name: gripper  # The gap between the fingers.
    unit: m
    limits: [0.0, 0.0284]
    max_speed: 0.04
    max_acceleration: 0.4
    rest: 0.0284
    goal_tolerance: 0.0005
    allow_stalling: true
    positive: open
    servo: {channel: 7, zero: 2100, slope: -49295.77, pulses: [600, 2200]}
