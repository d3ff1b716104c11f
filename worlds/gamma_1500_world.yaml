# The box world with a Cyton Gamma 1500, turned so that positive pitch tips it toward the table.
#
# The dice lie 0.3 m from its first axis, where it can turn its hand to suit a die at any yaw.
version: 1
robots:
  - {name: base, model: pioneer}
  - {name: arm, model: cyton_gamma_1500, mount: base/laser_top, rpy_degrees: [0, 0, 90]}
bodies:
  - {name: table, model: table, fixed: true, position: [0.5, 0, 0]}
  - {name: d4, model: d4, position: [0.283, -0.161, 0.405], color: [0.95, 0.75, 0.1]}
  - {name: d6, model: d6, position: [0.313, -0.100, 0.408], color: [0.85, 0.1, 0.1]}
  - {name: d8, model: d8, position: [0.328, -0.034, 0.4075], color: [0.1, 0.65, 0.25]}
  - {name: d10, model: d10, position: [0.328, 0.034, 0.408], color: [0.95, 0.45, 0.1]}
  - {name: d12, model: d12, position: [0.313, 0.100, 0.409], color: [0.55, 0.2, 0.75]}
  - {name: d20, model: d20, position: [0.283, 0.161, 0.41], color: [0.1, 0.4, 0.9]}
