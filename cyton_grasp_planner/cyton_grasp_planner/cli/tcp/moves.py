"""Moves a robot, and all that it carries, until something touches. No dynamics are involved."""

import itertools
import math

import numpy as np

from cyton_grasp_planner.cli.tcp.rig import Rig
from cyton_grasp_planner.cli.tcp.stage import Stage
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import IDENTITY, invert
from cyton_grasp_planner.ik.solver import IkSolver

_STRIDE = 2e-3  # m. No point moves further between two collision tests.
_GAP = 4e-5  # m. A move ends one to two times this far before a collision.
_MOST_TESTS = 50_000  # In one move. That is 100 m; further moves take longer strides.
_BATCH = 32  # Postures that are placed at once.
_ARM_STRIDE = 5e-3  # m between the solutions of an arm that carries a hand along a line.


def move_dofs(stage: Stage, rig: Rig, goal: Floats, steps: Floats) -> None:
    """Move each DOF towards its goal, and stop them all at the first contact.

    The `steps` set how fast each goes beside the others; with a step of 0, a DOF takes as long as
    the slowest. Nothing is jumped over, however large they are.
    """
    change = np.clip(goal, *rig.robot.limits) - rig.values
    times = np.abs(change) / np.where(np.abs(steps) > 1e-30, np.abs(steps), np.inf)
    times[times == 0] = times.max(initial=0.0) or 1.0
    shares = np.minimum(np.unique([0.0, *times])[:, None] / times, 1.0)
    path = np.pad(rig.values + shares * change, ((0, 0), (0, 3)))
    rig.move(np.clip(_follow(stage, rig, path)[:-3], *rig.robot.limits))


def approach(stage: Stage, hand: Rig, distance: float) -> float:
    """Slide a hand along its approach axis until it touches; return how far it went [m].

    The arm of a mounted hand carries it, as far as the arm can keep to the line.

    Raises:
        InputError: The robot is not a hand.
    """
    if not hand.is_hand:
        raise InputError(f"Robot {hand.name} is not a hand.")
    start = stage.base_pose(hand)
    axis = start[:3, :3] @ _approach_axis(hand)
    if hand.mount:
        arm = stage.rig(hand.mount[0])
        solver = IkSolver(arm.robot, hand.mount[1], stage.base_pose(arm))
        postures, count = [arm.values], math.ceil(abs(distance) / _ARM_STRIDE)
        for _ in range(count):
            if (line := solver.line(postures[-1], axis * distance / count)) is None:
                break
            postures.append(line[-1])
        arm.move(_follow(stage, arm, np.pad(postures, ((0, 0), (0, 3))))[:-3])
    else:
        path = np.array([[*hand.values, *shift] for shift in (np.zeros(3), axis * distance)])
        end = start.copy()
        end[:3, 3] += _follow(stage, hand, path)[-3:]
        hand.parent_from_base = end
    return float((stage.base_pose(hand) - start)[:3, 3] @ axis)


def _approach_axis(hand: Rig) -> Floats:
    if traits := hand.robot.traits:
        frame = IDENTITY if traits.palm_from_approach is None else traits.palm_from_approach
        return frame[:3, 2]
    from cyton_grasp_planner.grasping.hand import prepare_hand

    return prepare_hand(hand.robot).anatomy.approach


def _follow(stage: Stage, rig: Rig, path: Floats) -> Floats:
    """The last state reached on a path of straight pieces. See `Stage.poses` for states."""
    sweep = _Sweep(stage, rig)
    lengths = [sweep.length(*piece) for piece in itertools.pairwise(path)]
    stride = max(_STRIDE, sum(lengths) / _MOST_TESTS)
    for (start, end), length in zip(itertools.pairwise(path), lengths, strict=True):
        if length == 0:
            continue
        pace = (end - start) / length  # For each metre that the fastest point goes.
        if sweep.pressing(start, pace * _STRIDE):
            return np.asarray(start)
        marks = np.linspace(0.0, length, math.ceil(length / stride) + 1)
        hit = sweep.first_hit(start + marks[1:, None] * pace)
        if hit is not None:
            free, blocked = marks[hit], marks[hit + 1]
            while blocked - free > _GAP:
                middle = (free + blocked) / 2
                clear = sweep.first_hit((start + middle * pace)[None]) is None
                free, blocked = (middle, blocked) if clear else (free, middle)
            return np.asarray(start + max(free - _GAP, 0.0) * pace)
    return np.asarray(path[-1])


class _Sweep:
    """Collision tests of one robot's states. Pairs that start crossed may go on crossing."""

    def __init__(self, stage: Stage, rig: Rig) -> None:
        self.stage, self.rig = stage, rig
        self._pairs = np.empty((0, 2), dtype=np.int64)

    def length(self, start: Floats, end: Floats) -> float:
        """[m] How far any point would go between two states at its top speed, and a little more."""
        count = min(math.ceil(np.abs(end - start).max() / 0.1), 200) + 1
        corners = self.stage.corners(self.stage.poses(self.rig, np.linspace(start, end, count + 1)))
        return 1.01 * count * float(np.linalg.norm(np.diff(corners, axis=0), axis=-1).max())

    def pressing(self, start: Floats, stride: Floats) -> bool:
        """Begin a piece. Whether a pair just crosses, as after dynamics, and would go deeper."""
        behind, here, ahead = self.stage.poses(self.rig, start + np.outer((-1, 0, 1), stride))
        pairs = np.argwhere(np.triu(self.stage.pairs))
        owners = {r.name for r in self.stage.rigs if self.rig in (r, *self.stage.carriers(r))}
        carried = np.array([thing.owner in owners for thing in self.stage.things])
        self._pairs = pairs[carried[pairs].any(axis=1)]
        near = np.flatnonzero(self._near(here[None])[0]).tolist()
        crossed = [index for index in near if self._cross(here, index)]
        pressed = any(self._cross(ahead, k) and not self._cross(behind, k) for k in crossed)
        self._pairs = np.delete(self._pairs, crossed, axis=0)
        return pressed

    def first_hit(self, states: Floats) -> int | None:
        """The index of the first state in which two things cross."""
        for first in range(0, len(states), _BATCH):
            poses = self.stage.poses(self.rig, states[first : first + _BATCH])
            for state, pair in np.argwhere(self._near(poses)).tolist():
                if self._cross(poses[state], pair):
                    return int(first + state)
        return None

    def _near(self, poses: Floats) -> np.ndarray:
        (low, high), (a, b) = self.stage.boxes(poses), self._pairs.T
        return np.asarray(((low[:, a] <= high[:, b]) & (low[:, b] <= high[:, a])).all(axis=-1))

    def _cross(self, poses: Floats, pair: int) -> bool:
        a, b = self._pairs[pair]
        first, second = self.stage.things[a], self.stage.things[b]
        return first.triangles.crosses(second.triangles, invert(poses[a]) @ poses[b])
