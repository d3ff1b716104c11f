"""Proves a trajectory clear along its whole length, as a follower will interpolate it.

Its cubics are cut into chords so short that no point of the arm or the held body strays more than
`_STRAY` from where the chords put it, and the chords are proved by continuous collision.
"""

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.motion.cell import first_block
from cyton_grasp_planner.motion.proof import Bench, prove_chords
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_grasp_planner.motion.trajectory import Trajectory

_STRAY = 2e-5  # [m] Under the least distance that is ever proved: 0.8 x 0.55 x 0.75 x `TOUCH`.
_SHARE = 0.55  # Of a path's margins: cubics through its samples may cut a little off them.
_MOST_CHORDS = 2_000_000


def chord_block(scene: ArmScene, postures: Floats) -> tuple[str, str] | None:
    """As `scene.obstruction`, but quicker along close postures, of which the first is clear."""
    cell, outline = scene.cell, scene.outline
    path = np.ascontiguousarray(postures, dtype=float)
    pair = prove_chords(cell, outline, Bench.of(cell, outline), path)[0]
    return None if pair < 0 else scene.names(pair)


def whole(robot: Robot, names: tuple[str, ...], values: Floats, others: ArrayLike) -> Floats:
    """Values (..., names) as (..., driven), with `others` for the joints that are not named."""
    driven = [joint.name for joint in robot.driven]
    if unknown := [name for name in names if name not in driven]:
        raise InputError(f"{unknown[0]!r} is not a driven joint of {robot.name}")
    result = np.empty((*values.shape[:-1], len(driven)))
    result[...] = others
    result[..., [driven.index(name) for name in names]] = values
    return result


def chords(scene: ArmScene, trajectory: Trajectory, start: Floats) -> tuple[Floats, Floats]:
    """Times [s] and postures (n, driven) whose chords keep within `_STRAY` of the cubics."""
    times, names = trajectory.times, trajectory.joint_names
    spans, state = np.diff(times), (times, trajectory.positions, trajectory.velocities)
    if (spans <= 0).any() or not all(np.isfinite(values).all() for values in state):
        raise InputError("a trajectory needs rising times, and finite positions and velocities")
    # A cubic's acceleration is greatest at an end, and a chord of time h is within a h^2 / 8.
    hardest = whole(scene.robot, names, np.abs(trajectory.sweep(2)[2]).max(axis=1), 0.0)
    bend = hardest @ scene.cell.levers.max(axis=0, initial=0.0)
    travel = np.abs(np.diff(whole(scene.robot, names, trajectory.positions, 0.0), axis=0))
    counts = np.maximum(spans * np.sqrt(bend / (8 * _STRAY)), 32 * travel @ scene.outline.strides)
    knots = np.append(0, np.cumsum(np.floor(counts) + 1))
    if knots[-1] > _MOST_CHORDS:
        raise InputError("the trajectory is too long or too violent to be proved; split it")
    moments = np.interp(np.arange(knots[-1] + 1), knots, times)
    return moments, whole(scene.robot, names, trajectory.sample(moments)[0], start)


def fault(scene: ArmScene, trajectory: Trajectory, start: Floats, share: float = _SHARE) -> str:
    """What comes too close along a trajectory, and when; or "" if it is proved clear.

    Args:
        scene: With the margins to keep; see `ArmScene.eased`.
        trajectory: What to prove.
        start: (driven,) Gives the joints that it does not name.
        share: Of the margins. What is proved is `cell.KEPT` of that, less 0.02 mm.
    """
    moments, postures = chords(scene, trajectory, start)
    pairs = scene.cell.pairs.copy()
    forgiven = np.linalg.norm(pairs["shift"], axis=1)
    pairs["margin"] = share * pairs["margin"] + (1 - share) * forgiven
    pairs["near"] *= share
    cell, outline = scene.cell._replace(pairs=pairs), scene.outline
    # Balls hold only the surfaces, so they would miss what begins wholly inside a solid link.
    pair, at = first_block(cell, postures[:1]), 0
    if pair is None:
        pair, at = prove_chords(cell, outline, Bench.of(cell, outline), postures)
    if pair < 0:
        return ""
    return "{} would hit {}, about {:.2f} s in".format(*scene.names(pair), moments[at])


def certify(scene: ArmScene, trajectory: Trajectory, start: ArrayLike) -> None:
    """Prove any trajectory clear, from its own ends' margins.

    Args:
        scene: The arm, what it holds, and what is around it.
        trajectory: What to prove.
        start: (driven,) Gives the joints that it does not name.

    Raises:
        NoSolutionError: Naming the two parts that come too close, and when.
    """
    ends = whole(scene.robot, trajectory.joint_names, trajectory.positions[[0, -1]], start)
    if cause := fault(scene.eased(ends[0], ends[1]), trajectory, ends[0]):
        raise NoSolutionError(f"The trajectory is not clear: {cause}.")
