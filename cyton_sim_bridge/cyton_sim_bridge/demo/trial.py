"""Judge a pick by the simulator's physics and the mirror's readings, not by the planner's word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats

REQUIRED_LIFT = 0.05  # [m]
HOLD_TIME = 2.0  # [s]


@dataclass(frozen=True)
class Reading:
    """One moment of the hold.

    Attributes:
        height: [m] Of the body's centre of mass, in the simulator.
        errors: [rad] Each arm joint's difference from its target, for both arms.
        at_target: Whether the mirror finds both arms within its tolerances.
    """

    height: float
    errors: Floats
    at_target: bool


@dataclass(frozen=True)
class Trial:
    """The outcome of one pick.

    Attributes:
        body: Its name in the world.
        picked: The motion ended well, and the body stayed `REQUIRED_LIFT` up for `HOLD_TIME`.
        lift: [m] The least rise of its centre of mass during the hold.
        max_mirror_error: [rad] The largest joint error of either arm during the hold.
        within_tolerance: Both arms were at the target at the end.
        failure: What went wrong, or empty.
    """

    body: str
    picked: bool
    lift: float
    max_mirror_error: float
    within_tolerance: bool
    failure: str


def judge(body: str, start_height: float, hold: Sequence[Reading], failure: str = "") -> Trial:
    """Sum up the readings of a hold. `failure` is the planner's reason, if its pick failed."""
    lift = min(reading.height for reading in hold) - start_height
    picked = not failure and lift >= REQUIRED_LIFT
    if not failure and not picked:
        failure = f"{body} was only {lift * 1e3:z.0f} mm up, short of {REQUIRED_LIFT * 1e3:.0f} mm"
    if not failure and not hold[-1].at_target:
        failure = "an arm ended outside the mirror's tolerance"
    error = max(float(np.abs(reading.errors).max()) for reading in hold)
    return Trial(body, picked, lift, error, hold[-1].at_target, failure)
