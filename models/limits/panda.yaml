# Acceleration limits for the Panda, whose URDF has none. The benchmarks use them; check them
# against your own arm's manual. Speeds and torques are left to the URDF.
version: 1
joints:
  panda_joint1: {acceleration: 15}
  panda_joint2: {acceleration: 7.5}
  panda_joint3: {acceleration: 10}
  panda_joint4: {acceleration: 12.5}
  panda_joint5: {acceleration: 15}
  panda_joint6: {acceleration: 20}
  panda_joint7: {acceleration: 20}
