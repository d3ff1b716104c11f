"""Finds attempts where no planner announced them: the fingers close at a body, and later open."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np

from cyton_grasp_planner.dataset.attempt import HOLD_TIME, Attempt
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.scene import roles_of

LEAST_LIFT = 0.01
"""[m] A hand that rises less has not tried the grasp."""

_STROKE = 1.5e-3  # [m] The least change of the fingers' spread that is a move.
_JITTERS = 4.0  # Or this many times the spread's jitter, if that is more.
_REST = 0.25  # [s] Without a third of that, and they have stopped.
_NEAR = 0.02  # [m] Between the fingertips' sphere and the body's.
_LONGEST = 60.0  # [s] An attempt is judged after this, though the hand is still shut.
_TOP = 0.95  # Of the hand's greatest rise: the lift is over.
_BEFORE_OPENING = 0.1  # [s] In which the grip may already be easing.


class _Jitter:
    """Learns a signal's noise from its zigzags, which no finger makes.

    Attributes:
        size: The upper quartile of their heights. A second without any counts as a height of 0.
    """

    def __init__(self) -> None:
        self.size, self._counted = 0.0, np.inf
        self._recent: deque[tuple[float, float]] = deque(maxlen=4)
        self._heights: deque[float] = deque(maxlen=31)

    def hear(self, time: float, value: float) -> None:
        self._counted = min(self._counted, time)
        if time > self._counted + 1.0:
            self._count(time, 0.0)
        if self._recent and abs(value - self._recent[-1][1]) < 1e-9:
            return  # The report was of other joints.
        self._recent.append((time, value))
        if len(self._recent) == 4 and time - self._recent[0][0] < 1.0:
            a, b, c, d = (each for _, each in self._recent)
            if (b - a) * (c - b) < 0 and (c - b) * (d - c) < 0:
                self._count(time, abs(c - b))

    def _count(self, time: float, height: float) -> None:
        self._heights.append(height)
        self.size, self._counted = sorted(self._heights)[3 * len(self._heights) // 4], time


class ClosureFinder:
    """Follows one arm's postures.

    Args:
        world: For the arm, and the bodies' sizes.
        places: Gives the pose of each body that might be picked.

    Attributes:
        world: Replace it as bodies come and go.
        current: The attempt under way, if any.
    """

    def __init__(self, world: World, places: Callable[[], Mapping[str, Floats]]) -> None:
        self.world, self._places = world, places
        self._robot = robot = world.arm.robot
        self._base = base_pose(world, world.arm.name)
        hand = robot.subtree(roles_of(robot).hand_base)
        solid = [link for link in hand.links if link.collisions]
        names = {link.name for link in solid}
        tips = [link for link in solid if not names & set(hand.descendants(link.name)[1:])]
        tips = tips if len(tips) > 1 else solid  # A single finger closes against the palm.
        self._links = [robot.link_index(link.name) for link in tips]
        centers = [np.vstack([s.mesh.hull.vertices for s in link.collisions]) for link in tips]
        self._centers = np.reshape([[*points.mean(axis=0), 1] for points in centers], (-1, 4, 1))
        self._pairs = np.reshape(list(combinations(range(len(tips)), 2)), (-1, 2)).T
        self.current: Attempt | None = None
        self._widest = self._narrowest = -np.inf
        self._open_at = self._moved_at = self._shut = self._travel = 0.0
        self._open_recorded = 0
        self._closing = False
        self._jitter = _Jitter()
        self._heights: list[tuple[float, float]] = []

    def hear(self, time: float, recorded: int, posture: Sequence[float]) -> Attempt | None:
        """Take the next posture, and return the attempt that it ends, if any."""
        if len(self._links) < 2:
            return None
        poses = link_poses(self._robot, posture, self._base)
        tips = (poses[self._links] @ self._centers)[:, :3, 0]
        spread = float(np.linalg.norm(tips[self._pairs[0]] - tips[self._pairs[1]], axis=1).mean())
        self._heights.append((time, float(tips[:, 2].mean())))
        self._jitter.hear(time, spread)
        ended, stroke = None, max(_STROKE, _JITTERS * self._jitter.size)
        if self.current:
            self._shut = min(self._shut, spread)
            if spread < self._shut + stroke / 3:
                self.current.released = time - _BEFORE_OPENING
            if spread > self._shut + stroke or time > self.current.started + _LONGEST:
                ended = self.finish()
        if self._closing:
            if spread < self._narrowest - stroke / 3:
                self._narrowest, self._moved_at = spread, time
            elif time > self._moved_at + _REST or spread > self._narrowest + stroke:
                travel, self._closing, self._widest = self._widest - spread, False, spread
                if spread <= self._narrowest + stroke:
                    self._begin(time, tips, spread, travel)
        elif spread < self._widest - stroke:
            self._closing, self._narrowest, self._moved_at = True, spread, time
        elif spread > self._widest - stroke / 3:
            self._widest = max(self._widest, spread)
            self._open_at, self._open_recorded = time, recorded
        if not (self.current or self._closing):
            self._heights.clear()
        return ended

    def finish(self) -> Attempt | None:
        """End the attempt under way, if any, and return it."""
        attempt, self.current = self.current, None
        if self._travel < _JITTERS * self._jitter.size:
            return None  # It was noise, from before its size was known.
        if attempt:
            times, rises = self._rises(attempt)
            attempt.lift = float(rises.max())
            attempt.ended = float(times[np.argmax(rises >= _TOP * attempt.lift)])
            attempt.released = min(max(attempt.released, attempt.ended), attempt.ended + HOLD_TIME)
        return attempt

    def _rises(self, attempt: Attempt) -> tuple[Floats, Floats]:
        times, heights = np.array(self._heights).T
        shut = (times >= attempt.closed) & (times <= max(attempt.released, attempt.closed or 0.0))
        return times[shut], heights[shut] - heights[shut][0]

    def _begin(self, time: float, tips: Floats, spread: float, travel: float) -> None:
        if self.current and self._rises(self.current)[1].max() > LEAST_LIFT:
            return  # The fingers have closed on the place of a body that slipped out.
        gaps = {}
        for name, pose in self._places().items():
            body = self.world.body(name).body
            center = transform_points(pose, body.center_of_mass)
            gaps[name] = np.linalg.norm(center - tips.mean(axis=0)) - body.torque_radius
        self.current = None  # If there was one, it only shaped the hand.
        if gaps and gaps[name := min(gaps, key=lambda each: gaps[each])] < spread / 2 + _NEAR:
            began, recorded = self._open_at, self._open_recorded
            closed = next(t for t, _ in self._heights if t >= min(self._moved_at + 0.03, time))
            self.current = Attempt(recorded, recorded, name, began, began, began, closed, time, 0.0)
            self.current.released, self._shut, self._travel = time, spread, travel
