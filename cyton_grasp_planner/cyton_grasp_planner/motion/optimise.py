"""Optimal control of a move: the least time, or the least effort in a given time.

It is sequential quadratic programming on a spline's control points, in a trust region. Every
iterate is retimed to meet the limits exactly, and the best one that is proved clear is returned.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.motion.banded import minimise, rows
from cyton_grasp_planner.motion.certify import chords, fault
from cyton_grasp_planner.motion.constraints import FIRM, Constraints, Nearness
from cyton_grasp_planner.motion.drives import Demand, Drives
from cyton_grasp_planner.motion.paths import Budget, commanded
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_grasp_planner.motion.spline import HELD, Spline
from cyton_grasp_planner.motion.trajectory import Trajectory
from cyton_grasp_planner.motion.upright import Upright

_SEGMENTS = 36
_ITERATIONS = 30
_TRUST, _MOST_TRUST, _LEAST_TRUST = 0.25, 0.5, 0.004  # [rad]
_CALM = 0.02  # Of the time, for moving every joint at full speed throughout.
_SETTLED = 2e-3  # An iteration that gains less than this share is the last.
_SPARE = 1 + 1e-9
_SEARCHING = 0.85  # Of the time limit. The rest is for the proof.


@dataclass(frozen=True, eq=False)
class _Iterate:
    spline: Spline
    nearness: Nearness
    demand: Demand
    merit: float
    sound: bool


class Optimiser:
    """Optimises moves between the two ends that a scene was eased for.

    Args:
        scene: What to avoid. Its margins are proved.
        drives: The limits and the dynamics.
        clearance: [m] What to keep from obstacles where there is room; half of it from itself.
        upright: How far the tool may lean.
        budget: When to settle for the best so far.
    """

    def __init__(
        self,
        scene: ArmScene,
        drives: Drives,
        clearance: float,
        upright: Upright | None = None,
        budget: Budget | None = None,
    ) -> None:
        self._scene, self._drives, self._clearance = scene, drives, clearance
        self._upright, self._budget = upright, budget or Budget(math.inf)
        self._start = scene.cell.ends[0]
        self._columns = np.flatnonzero(commanded(scene.robot, *scene.cell.ends))
        self._names = [scene.robot.driven[index].name for index in self._columns]

    def trajectory(self, spline: Spline) -> Trajectory:
        """A spline of this problem, for the joints that it commands."""
        return spline.trajectory(self._names, self._columns)

    def guess(self, path: Floats) -> Spline:
        """A spline that keeps to a path's edges."""
        return Spline.along(path, self._drives.seconds(path) + 1e-12, _SEGMENTS)

    def improve(self, first: Spline, *, keep_time: bool = False) -> Spline | None:
        """The quickest spline near one that is proved clear, or with `keep_time` the easiest.

        Returns None if weight alone is too much somewhere along every one that was tried.
        """
        rules, trust = (
            Constraints(self._scene, self._drives, first, self._columns, self._clearance),
            _TRUST,
        )
        tried = [now := self._judge(rules, first, trust, keep_time)]
        for _ in range(_ITERATIONS if math.isfinite(now.merit) else 0):
            if trust < _LEAST_TRUST or self._budget.spent(_SEARCHING):
                break
            change, gain = self._step(rules, now, trust, keep_time), 0.0
            for share in (1.0, 0.5, 0.2):
                points = now.spline.points.copy()
                points[HELD:-HELD, self._columns] += share * change
                trial = replace(now.spline, points=points.clip(*self._scene.robot.limits))
                tried.append(new := self._judge(rules, trial, trust, keep_time))
                if (gain := now.merit - new.merit) > 0:
                    now = new
                    break
            trust = min(1.4 * trust, _MOST_TRUST) if gain > 0 and share == 1 else 0.5 * trust
            if 0 < gain < _SETTLED * share:
                break
        for each in sorted(tried, key=lambda each: each.merit):
            if each.sound and (each is tried[0] or self._proved(each.spline)):
                return each.spline
        return None

    def _judge(self, rules: Constraints, spline: Spline, trust: float, keep_time: bool) -> _Iterate:
        """Its merit is the logarithm of its time or effort, plus penalties."""
        nearness, drives = rules.nearness(spline, trust), self._drives
        demand = drives.demand(self.trajectory(spline), self._start)
        merit, stretches = nearness.penalty, demand.stretches
        sound = math.isfinite(merit) and math.isfinite(stretches.max())
        if keep_time:
            merit += math.log(demand.effort + 1e-300) + 10 * max(demand.shares.max() - 1, 0)
            sound = sound and stretches.max() <= _SPARE
        else:
            factor = _SPARE * stretches[np.isfinite(stretches)].max()
            spline = replace(spline, step=spline.step * factor)
            merit += math.log(spline.step)
            if np.isinf(stretches).any():
                weights = np.abs(drives.dynamics.torques(nearness.postures)) / drives.torque
                merit += FIRM * weights.max()
        if upright := self._upright:
            tilts = upright.tilts(nearness.postures)
            merit += float((tilts - max(0.95 * upright.limit, tilts[-1])).clip(0).sum())
        return _Iterate(spline, nearness, demand, merit, sound)

    def _step(self, rules: Constraints, now: _Iterate, trust: float, keep_time: bool) -> Floats:
        spline, count = now.spline, len(self._columns)
        groups = [rules.distances(now.nearness), *rules.limits(spline, trust)]
        groups += rules.calm(spline, _CALM)
        groups += rules.torques(spline, as_effort=keep_time * (now.demand.effort + 1e-300))
        if self._upright:
            groups.append(rules.tilts(now.nearness, self._upright))
        # The time step's own trust region. When it is to be kept, a little of it is held back.
        room = np.array([-2e-3, 2e-3] if keep_time else [1.0, 0.4])
        groups.append(
            rows(np.zeros(2, int), np.zeros((2, 4 * count)), np.array([1.0, -1]), room, 1e3)
        )
        costs = np.zeros((len(spline.points) - 2 * HELD) * count + 1)
        costs[-1] = 1.0
        return minimise(costs, groups, 1e-3)[:-1].reshape(-1, count)

    def _proved(self, spline: Spline) -> bool:
        trajectory = self.trajectory(spline)
        if fault(self._scene, trajectory, self._start, 1.0):
            return False
        postures = chords(self._scene, trajectory, self._start)[1] if self._upright else None
        return self._upright is None or postures is None or self._upright.holds(postures)
