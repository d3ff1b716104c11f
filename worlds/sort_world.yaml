# Six dice to sort into a tray. Three lie within the arm's reach, and three on the table's far side.
#
# The d4 is a rubber one. A plastic d4 slips out of these pads, and is left: see docs/tasks.md.
version: 1
robots:
  - {name: base, model: pioneer}
  - {name: arm, model: cyton_alpha, mount: base/laser_top}
bodies:
  - {name: table, model: table, fixed: true, position: [0.5, 0, 0]}
  - {name: tray, model: tray, fixed: true, position: [0.36, 0.17, 0.4]}
  - {name: crate, box: [0.35, 0.35, 0.3], fixed: true, position: [0.1, -0.75, 0.15], material: wood, color: [0.6, 0.5, 0.35]}
  - {name: d4, model: d4, position: [0.317, -0.201, 0.405], material: rubber, color: [0.95, 0.75, 0.1]}
  - {name: d6, model: d6, position: [0.357, -0.125, 0.408], color: [0.85, 0.1, 0.1]}
  - {name: d8, model: d8, position: [0.377, -0.043, 0.4075], color: [0.1, 0.65, 0.25]}
  - {name: d10, model: d10, position: [0.6, 0.2, 0.408], color: [0.95, 0.45, 0.1]}
  - {name: d12, model: d12, position: [0.68, 0.13, 0.409], color: [0.55, 0.2, 0.75]}
  - {name: d20, model: d20, position: [0.69, -0.24, 0.41], color: [0.1, 0.4, 0.9]}
