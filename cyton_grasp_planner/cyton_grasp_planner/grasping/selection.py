"""Keeps a search's candidates, and picks the best that are distinct and pass the last checks."""

import math
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.vec import dot, load, sub
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.grasping.reach import Reach
from cyton_grasp_planner.grasping.setting import Setting
from cyton_grasp_planner.grasping.settle import TOUCHING, Results
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.tolerances import DISTINCT_SHIFT, DISTINCT_TURN

_LEAST_TRACE = 1 + 2 * math.cos(DISTINCT_TURN)
_SPARE = 2000  # Candidates kept beyond those asked for; it bounds a long search's memory.


@tight
def _admit(poses: Floats, count: int, pose: Floats) -> bool:
    """Whether a pose is distinct from the first `count`; if so, it is written after them."""
    x, y, z, origin = load(pose)
    for i in range(count):
        other = load(poses[i])
        shift = sub(other[3], origin)
        trace = dot(x, other[0]) + dot(y, other[1]) + dot(z, other[2])
        if dot(shift, shift) < DISTINCT_SHIFT**2 and trace > _LEAST_TRACE:
            return False
    for row in range(4):
        for column in range(4):
            poses[count, row, column] = pose[row, column]
    return True


@dataclass(eq=False, slots=True)
class _Candidate:
    score: float
    pose: Floats
    row: tuple[Any, Floats, Any]
    grasp: Grasp | None = None  # Set once it has passed the last checks.
    refused: bool = False


class Shortlist:
    """The candidates of one search. Each is checked at most once, and only if it is wanted."""

    def __init__(self, setting: Setting, reach: Reach | None, count: int) -> None:
        self._setting, self._reach, self._count = setting, reach, count
        self._candidates: list[_Candidate] = []
        self.refusals: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._candidates)

    def add(self, results: Results) -> None:
        """Take in a batch's good grasps."""
        for result, postures, touches in zip(*results, strict=True):
            row = result.copy(), postures.copy(), touches[: result["touches"]].copy()
            self._candidates.append(
                _Candidate(float(result["score"]), np.array(result["pose"]), row)
            )
        if len(self._candidates) > 2 * (self._count + _SPARE):
            self._candidates = self._distinct(self._count + _SPARE, math.inf, check=False)

    def best(self, deadline: float = math.inf) -> tuple[Grasp, ...]:
        """The best distinct grasps. Past the deadline it stops checking, once it has one."""
        return tuple(c.grasp for c in self._distinct(self._count, deadline, check=True) if c.grasp)

    def _distinct(self, count: int, deadline: float, *, check: bool) -> list[_Candidate]:
        self._candidates.sort(key=lambda candidate: -candidate.score)
        poses = np.empty((min(count, len(self._candidates)) + 1, 4, 4))
        chosen: list[_Candidate] = []
        for candidate in self._candidates:
            if len(chosen) == count:
                break
            if candidate.refused or not _admit(poses, len(chosen), candidate.pose):
                continue
            if check and not candidate.grasp:
                if time.monotonic() > deadline and (chosen or self.refusals):
                    break
                self._check(candidate)
            if not candidate.refused:
                chosen.append(candidate)
        return chosen

    def _check(self, candidate: _Candidate) -> None:
        grasp = self._setting.grasp(*candidate.row)
        if self._setting.crosses_object(candidate.pose, candidate.row[1][TOUCHING]):
            reason: str | None = "that failed the last collision check"
        else:
            reason = self._reach.refusal(grasp) if self._reach else None
        if reason:
            self.refusals[reason] += 1
        candidate.grasp, candidate.refused = None if reason else grasp, bool(reason)
