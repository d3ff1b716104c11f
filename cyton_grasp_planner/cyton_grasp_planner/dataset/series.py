"""Values in time, and the one clock that a bag's topics are put on."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.geometry.arrays import Floats

_PERIOD = 0.015  # [s] A faster stream is thinned.
_SAME_CLOCK = 1.5  # [s] A stamp further than this from where it should be is on another clock.
_LEADS_FOR = 1.0  # [s] Of silence, after which another topic may set the clock.


def nanoseconds(stamp: Any) -> int:
    """A `builtin_interfaces/Time` as a number."""
    return int(stamp.sec) * 1_000_000_000 + int(stamp.nanosec)


class Timeline:
    """Chooses between a message's stamp and the time at which it was recorded.

    A stamp says when a thing was measured, and so is better, but may be zero, stuck, or from a
    simulator's or another computer's clock. The arm's joint states set the clock. Another message
    keeps its stamp if that agrees, and is otherwise placed by when it was recorded.
    """

    def __init__(self) -> None:
        self._offset = 0.0
        self._stamps: dict[str, float] = {}
        self._leader = (math.inf, -math.inf)

    def place(self, topic: str, recorded: float, stamp: float, rank: float = math.inf) -> float:
        """A message's time [s]. Of the topics with a `rank`, the lowest sets the clock."""
        usable = stamp > 0 and stamp != self._stamps.get(topic)
        self._stamps[topic] = stamp
        leader, heard = self._leader
        if usable and rank < math.inf and (rank <= leader or recorded - heard > _LEADS_FOR):
            self._leader, self._offset = (rank, recorded), recorded - stamp
        guess = recorded - self._offset
        return stamp if usable and abs(stamp - guess) < _SAME_CLOCK else guess


@dataclass(frozen=True, eq=False)
class Samples:
    """At least one row of `values` (n, width), at rising `times` (n,) [s]."""

    times: Floats
    values: Floats

    def at(self, times: ArrayLike) -> Floats:
        """(..., width) By linear interpolation, held still beyond the ends."""
        moments = np.asarray(times, dtype=float)
        return np.stack([np.interp(moments, self.times, row) for row in self.values.T], axis=-1)


class Series:
    """The recent past of a row of numbers."""

    def __init__(self) -> None:
        self._times, self._values = array("d"), array("d")

    def add(self, time: float, row: Sequence[float]) -> bool:
        """Add a row, unless it is too soon after the last. Says whether it did."""
        if self._times and time < self._times[-1] + _PERIOD:
            if abs(time - self._times[-1]) < 1e-3:  # The rest of a report that came in parts.
                self._values[-len(row) :] = array("d", row)
            return False
        self._times.append(time)
        self._values.extend(row)
        return True

    @property
    def last(self) -> Sequence[float]:
        """The newest row."""
        return self._values[-self._width :]

    def forget(self, before: float) -> None:
        """Drop the past, but for the one row that says how things stood then."""
        count = max(bisect_left(self._times, before) - 1, 0)
        del self._values[: count * self._width], self._times[:count]

    def since(self, time: float) -> Samples:
        """A copy, from the last row before that time."""
        first = max(bisect_left(self._times, time) - 1, 0)
        values = np.array(self._values[first * self._width :]).reshape(-1, self._width)
        return Samples(np.array(self._times[first:]), values)

    @property
    def _width(self) -> int:
        return len(self._values) // len(self._times)
