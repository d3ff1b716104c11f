# A Cyton Alpha on a Pioneer's laser scanner, facing six dice on a table.
#
# The arm's base is at (0.03, 0, 0.43), which is 0.03 m above the table top. The dice lie 0.35 m from
# its first axis, in the narrow ring where it can turn its hand to suit a die at any yaw.
version: 1
robots:
  - {name: base, model: pioneer}
  - {name: arm, model: cyton_alpha, mount: base/laser_top}
bodies:
  - {name: table, model: table, fixed: true, position: [0.5, 0, 0]}
  - {name: d4, model: d4, position: [0.317, -0.201, 0.405], color: [0.95, 0.75, 0.1]}
  - {name: d6, model: d6, position: [0.357, -0.125, 0.408], color: [0.85, 0.1, 0.1]}
  - {name: d8, model: d8, position: [0.377, -0.043, 0.4075], color: [0.1, 0.65, 0.25]}
  - {name: d10, model: d10, position: [0.377, 0.043, 0.408], color: [0.95, 0.45, 0.1]}
  - {name: d12, model: d12, position: [0.357, 0.125, 0.409], color: [0.55, 0.2, 0.75]}
  - {name: d20, model: d20, position: [0.317, 0.201, 0.41], color: [0.1, 0.4, 0.9]}
