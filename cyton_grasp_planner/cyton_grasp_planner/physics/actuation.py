"""One step of every servo: its delay, its deadband, and the torque that its speed leaves it."""

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.jit import tight

MOTOR = np.dtype(
    [
        ("position", np.int64),  # Its place in MuJoCo's qpos ...
        ("speed", np.int64),  # ... and in qvel.
        ("delay", np.int64),  # In steps.
        ("deadband", np.float64),
        ("stall", np.float64),
        ("slope", np.float64),  # The torque that each unit of speed takes away.
        ("start", np.float64),  # The target goes evenly from here ...
        ("target", np.float64),  # ... to here.
        ("torque", np.float64),
        ("by_torque", np.bool_),
    ],
    align=True,
)


@tight
def actuate(
    motors: Records,
    left: float,
    sent: Floats,
    qpos: Floats,
    qvel: Floats,
    ctrl: Floats,
    limits: Floats,
) -> None:
    """Set MuJoCo's `ctrl` and force `limits`, with the fraction `left` of the ramp still to go.

    `sent` is (motors, longest delay + 1): the targets of the last steps, newest first.
    """
    for i in range(len(motors)):
        motor = motors[i]
        for age in range(motor.delay, 0, -1):
            sent[i, age] = sent[i, age - 1]
        sent[i, 0] = motor.target - left * (motor.target - motor.start)
        known = sent[i, motor.delay]
        unnoticed = min(max(known - qpos[motor.position], -motor.deadband), motor.deadband)
        ctrl[i] = motor.torque if motor.by_torque else known - unnoticed
        stall, lost = motor.stall, motor.slope * qvel[motor.speed]
        limits[i, 0] = min(max(-stall - lost, -stall), stall)
        limits[i, 1] = min(max(stall - lost, -stall), stall)
