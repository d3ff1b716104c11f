"""Postures that put a link at a pose."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Bools, Floats, Ints
from cyton_grasp_planner.geometry.pose import IDENTITY, invert
from cyton_grasp_planner.ik.batch import BAD_START, DONE, NOT_RIGID, search_postures
from cyton_grasp_planner.ik.chain import chain_to, default_tip
from cyton_grasp_planner.ik.descent import POSE, POSITION, Scratch
from cyton_grasp_planner.ik.search import follow
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.robot import Joint, Link, Robot

MOST_SOLUTIONS = 1000
"""The largest `count` of diverse solutions."""

_CHOICE = 48  # Solutions to choose diverse ones from, besides two for each that is wanted.
_DISTINCT = 0.15  # [rad]
_NO_POSE = "a pose must be a 4x4 matrix of finite numbers"
_LINE_STEP = 0.02  # Of the chain's length; the tip strays from its line by about the square.
_LINE_JUMP = 0.15  # [rad] Several times what such a step takes, away from a singularity.


class IkSolver:
    """Inverse kinematics for one link of a robot, inside the joint limits.

    Postures cover all the robot's driven joints; those that do not move the tip keep their values
    from `start`, which defaults to the rest posture. The same arguments give the same result, and
    threads may share a solver. Collisions are not considered.

    Args:
        robot: The robot.
        tip: The link; by default the arm's tool, or else the end of the longest chain.
        frame_from_base: Where the robot's base is, in the frame that poses are given in.
        tolerance: [m and rad] On the tip's distance and angle from the pose.
        attempts: How many descents to try before a pose counts as out of reach.
    """

    def __init__(
        self,
        robot: Robot,
        tip: str | None = None,
        frame_from_base: Floats = IDENTITY,
        *,
        tolerance: float = 1e-6,
        attempts: int = 1000,
    ) -> None:
        if not 0 < tolerance < math.inf:
            raise InputError(f"tolerance must be a positive number, not {tolerance}")
        if attempts < 1:
            raise InputError(f"attempts must be at least 1, not {attempts}")
        self.robot, self.tip = robot, tip or default_tip(robot)
        self._chain = chain_to(robot, self.tip)
        self._base_from_frame = invert(frame_from_base)
        self._tolerance, self._attempts = float(tolerance), int(attempts)
        self._rest, self._limits = robot.rest, robot.limits

    @property
    def joints(self) -> tuple[str, ...]:
        """The driven joints that move the tip."""
        return tuple(self.robot.driven[index].name for index in self._chain.drivers)

    def solve(
        self, frame_from_tip: ArrayLike, start: ArrayLike | None = None, *, seed: int = 0
    ) -> Floats | None:
        """The first posture found, searching from `start` and then at random, or None."""
        found, counts = self._search(
            np.asarray(frame_from_tip)[None], start, seed, 1, closest=False
        )
        return found[0, 0] if counts[0] else None

    def solve_many(
        self, frame_from_tips: ArrayLike, start: ArrayLike | None = None, *, seed: int = 0
    ) -> tuple[Floats, Bools]:
        """`solve` for each of (n, 4, 4) poses. `start` may be several postures, to try in turn.

        Returns:
            Postures (n, driven), which are NaN where there is none, and which were solved (n,).
        """
        found, counts = self._search(frame_from_tips, start, seed, 1, closest=False)
        found[counts == 0] = np.nan
        return found[:, 0], counts > 0

    def solutions(
        self,
        frame_from_tip: ArrayLike,
        start: ArrayLike | None = None,
        *,
        count: int = 8,
        seed: int = 0,
    ) -> Floats:
        """Up to `count` distinct postures (k, driven), those nearer to `start` first."""
        if count < 1:
            raise InputError(f"count must be at least 1, not {count}")
        return self._ranked(frame_from_tip, start, seed, count, closest=False)

    def diverse(
        self,
        frame_from_tip: ArrayLike,
        start: ArrayLike | None = None,
        *,
        count: int = 8,
        seed: int = 0,
        accept: Callable[[Floats], bool] | None = None,
    ) -> Floats:
        """Up to `count` postures (k, driven): the nearest, then each the farthest from the rest.

        If `accept` is given, such as a test for collisions, they are chosen from those it passes.
        """
        if not 1 <= count <= MOST_SOLUTIONS:
            raise InputError(f"count must be from 1 to {MOST_SOLUTIONS}, not {count}")
        nearest = self._ranked(frame_from_tip, start, seed, 4, closest=True)[:1]
        if not len(nearest) or (count == 1 and (accept is None or accept(nearest[0]))):
            return nearest
        others = self.solutions(frame_from_tip, start, count=_CHOICE + 2 * count, seed=seed)
        pool = np.vstack([nearest, others])
        pool = pool if accept is None else pool[[accept(posture) for posture in pool]]
        if not len(pool):
            return pool
        chosen, apart = [pool[0]], np.full(len(pool), math.inf)
        wraps = self._chain.drivers[self._chain.variables["wraps"] != 0]
        while len(chosen) < count:
            offsets = pool - chosen[-1]
            offsets[:, wraps] = (offsets[:, wraps] + math.pi) % math.tau - math.pi
            apart = np.minimum(apart, np.linalg.norm(offsets, axis=1))
            if apart.max(initial=0.0) <= _DISTINCT:
                break
            chosen.append(pool[apart.argmax()])
        return np.array(chosen)

    def nearest(
        self, frame_from_tip: ArrayLike, start: ArrayLike | None = None, *, seed: int = 0
    ) -> Floats | None:
        """The posture nearest to `start` among the local optima that were found, or None."""
        found = self._ranked(frame_from_tip, start, seed, 4, closest=True)
        return found[0] if len(found) else None

    def line(
        self, start: ArrayLike, offset: ArrayLike, *, keep_orientation: bool = True
    ) -> Floats | None:
        """Closely spaced postures (n, driven), from `start`, that move the tip in a straight line.

        Args:
            start: Where the line begins.
            offset: (3,) [m] From the line's start to its end.
            keep_orientation: If false, the tip may turn, and the joints move as little as they can.

        Returns:
            None if a joint limit, a singularity or the arm's reach cuts the line short.
        """
        chain, posture = self._chain, self._starts(start)[0]
        if np.shape(offset) != (3,) or not np.isfinite(offset).all():
            raise InputError(f"an offset must be 3 finite numbers, not {offset!r}")
        shift = self._base_from_frame[:3, :3] @ np.asarray(offset, dtype=float)
        steps = min(math.ceil(math.hypot(*shift) / (_LINE_STEP * chain.length)), 10_000)
        values = np.tile(posture[chain.drivers], (steps + 1, 1))
        pose, rows = (
            link_pose(self.robot, posture, self.tip),
            POSE if keep_orientation else POSITION,
        )
        scratch = Scratch.of(chain)
        if follow(chain, pose, shift, rows, self._tolerance, _LINE_JUMP, values, scratch) < steps:
            return None
        path = np.tile(posture, (steps + 1, 1))
        path[:, chain.drivers] = values
        return path

    def _starts(self, start: ArrayLike | None) -> Floats:
        starts = self._shaped(start)
        if not np.isfinite(starts).all():
            raise self._bad_start(start)
        return np.asarray(np.minimum(np.maximum(starts, self._limits[0]), self._limits[1]))

    def _shaped(self, start: ArrayLike | None) -> Floats:
        starts = np.array(self._rest if start is None else start, dtype=float, order="C", ndmin=2)
        if starts.shape[1:] != self._rest.shape or not len(starts):
            raise self._bad_start(start)
        return starts

    def _bad_start(self, start: ArrayLike | None) -> InputError:
        return InputError(
            f"a start for {self.robot.name} is {len(self._rest)} finite joint values, "
            f"not {np.asarray(start).tolist()}"
        )

    def _search(
        self, poses: ArrayLike, start: ArrayLike | None, seed: int, count: int, *, closest: bool
    ) -> tuple[Floats, Ints]:
        starts, targets = self._shaped(start), np.array(poses, dtype=float, order="C")
        if not targets.size:
            targets = targets.reshape(0, 4, 4)
        if targets.shape[1:] != (4, 4):
            raise InputError(_NO_POSE)
        found = np.empty((len(targets), count, starts.shape[1]))
        counts = np.empty(len(targets), dtype=np.int64)
        status = search_postures(
            self._chain,
            self._limits,
            self._base_from_frame,
            targets,
            starts,
            int(seed) % 2**63,
            self._attempts,
            self._tolerance,
            closest,
            found,
            counts,
        )
        if status == BAD_START:
            raise self._bad_start(start)
        if status != DONE:
            skewed = "the top left of a pose must be a rotation matrix"
            raise InputError(skewed if status == NOT_RIGID else _NO_POSE)
        return found, counts

    def _ranked(
        self, pose: ArrayLike, start: ArrayLike | None, seed: int, count: int, *, closest: bool
    ) -> Floats:
        found, counts = self._search(np.asarray(pose)[None], start, seed, count, closest=closest)
        postures = found[0, : counts[0]]
        return postures[np.linalg.norm(postures - self._starts(start)[0], axis=1).argsort()]


def warm_up() -> None:
    """Compile the solver's kernels."""
    slider = Joint("slider", "prismatic", "base", "tip", lower=0.0, upper=1.0)
    solver = IkSolver(Robot("slider", (Link("base"), Link("tip")), (slider,)))
    solver.solve(IDENTITY)
    solver.line([0.0], [0.01, 0.0, 0.0])
