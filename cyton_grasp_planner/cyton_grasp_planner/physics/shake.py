"""Runs the hold test on many grasps in parallel, as planned and under seeded noise."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_rotation
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.physics.hold import HoldTest, Verdict, check_grasps

_MAX_THREADS, _MAX_TRIALS = 256, 10_000


def _check_range(name: str, value: float, low: float, high: float, unit: str = "") -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}{unit}, not {value:g}")


@dataclass(frozen=True)
class Noise:
    """What a real grasp gets wrong, as the standard deviations of normal distributions.

    Attributes:
        trials: For each grasp.
        position: [m] Of the hand's offset along each axis.
        rotation: [rad] Of its turn about each axis through the object's centre of mass.
        friction: Of the logarithm of a factor on the friction; 0.2 is about 20%.
        seed: Trial k has the same errors for every grasp, so that hold rates compare fairly.

    Raises:
        InputError: A value is out of range.
    """

    trials: int = 0
    position: float = 0.002
    rotation: float = math.radians(2)
    friction: float = 0.2
    seed: int = 0

    def __post_init__(self) -> None:
        _check_range("trials", self.trials, 0, _MAX_TRIALS)
        _check_range("position noise", self.position, 0, 0.1, " m")
        _check_range("rotation noise", math.degrees(self.rotation), 0, 180, " degrees")
        _check_range("friction noise", self.friction, 0, 1)
        if self.seed < 0:
            raise InputError(f"seed must not be negative, but is {self.seed}")

    def draw(self, center: Floats) -> list[tuple[Floats, float]]:
        """Each trial's (4, 4) motion of the hand in the object's frame, and its friction factor."""
        trials = []
        for normal in np.random.default_rng(self.seed).normal(size=(self.trials, 7)):
            turn = Rotation.from_rotvec(self.rotation * normal[3:6]).as_matrix()
            motion = from_rotation(center - turn @ center + self.position * normal[:3], turn)
            trials.append((motion, math.exp(self.friction * normal[6])))
        return trials


@dataclass(frozen=True)
class Shaken:
    """One grasp's verdict as planned, and its verdict in each noisy trial."""

    verdict: Verdict
    trials: tuple[Verdict, ...]

    @property
    def hold_rate(self) -> float | None:
        """The share of the trials that held, if there were any."""
        return sum(trial.held for trial in self.trials) / len(self.trials) if self.trials else None


def shake(
    test: HoldTest,
    grasps: Sequence[Grasp],
    noise: Noise | None = None,
    *,
    threads: int | None = None,
    thorough: bool = False,
) -> list[Shaken]:
    """Test each grasp. The results are the same whatever `threads` is.

    Args:
        test: For the grasps' hand and object.
        grasps: In the object's frame.
        noise: Adds trials to each grasp.
        threads: The default is one for each core.
        thorough: See `HoldTest.run`.

    Raises:
        InputError: A grasp does not fit the hand, or `threads` is out of range.
    """
    threads = len(os.sched_getaffinity(0)) if threads is None else threads
    _check_range("threads", threads, 1, _MAX_THREADS)
    check_grasps(test.hand, grasps)
    errors = [(np.eye(4), 1.0), *(noise or Noise()).draw(test.body.center_of_mass)]

    def run(job: int) -> Verdict:
        grasp, (motion, factor) = grasps[job // len(errors)], errors[job % len(errors)]
        moved = replace(
            grasp,
            object_from_hand=motion @ grasp.object_from_hand,
            object_from_pregrasp=motion @ grasp.object_from_pregrasp,
        )
        return test.run(moved, friction_scale=factor, thorough=thorough)

    with ThreadPoolExecutor(threads) as pool:
        verdicts = list(pool.map(run, range(len(grasps) * len(errors))))
    return [
        Shaken(verdicts[first], tuple(verdicts[first + 1 : first + len(errors)]))
        for first in range(0, len(verdicts), len(errors))
    ]
