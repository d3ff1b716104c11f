"""The few directions in joint space that the search moves a hand along."""

from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.fingers import Finger, driver_of
from cyton_grasp_planner.model.robot import Robot

_MOST_SHAPES = 4
_SPREAD = 1.5  # Standard deviations that a shaping amplitude may reach.
_CURL = 0.2  # The share of its travel that a flexor may trade with its finger's others.


@dataclass(frozen=True, eq=False)
class Eigengrasps:
    """Postures `origin + amplitudes @ basis`, clamped to the joint limits.

    The first amplitude runs from 0, open, to 1, shut. The others run from -1 to 1.

    Attributes:
        origin: (driven,).
        basis: (k, driven).
    """

    origin: Floats
    basis: Floats


def principal_postures(
    robot: Robot, fingers: list[Finger], opened: Floats, closing: Floats, shapes: Floats
) -> Eigengrasps:
    """Closure; then bending at the knuckles against the tips; then the main ways `shapes` vary.

    Args:
        robot: The hand.
        fingers: Its working fingers.
        opened: (driven,) the open posture.
        closing: (driven,) the change from there to shut.
        shapes: (n, driven) good values of the joints that shape the hand, with 0 for the others.
    """
    curl = np.zeros(len(opened))
    for finger in fingers:
        drivers = list(dict.fromkeys(driver_of(robot, joint)[0] for joint in finger.flexors))
        if len(drivers) > 1:
            spans = np.abs(closing[drivers])
            curl[drivers] = np.linspace(0.5, -1, len(drivers)) * np.sign(closing[drivers])
            curl[drivers] *= 2 * _CURL * spans.min()
    _, strengths, directions = np.linalg.svd(shapes - shapes.mean(axis=0), full_matrices=False)
    shaping = directions * (_SPREAD * strengths / np.sqrt(len(shapes)))[:, None]
    basis = np.vstack([closing, curl, shaping[:_MOST_SHAPES]])
    return Eigengrasps(opened, basis[np.abs(basis).max(axis=1) > 1e-6])
