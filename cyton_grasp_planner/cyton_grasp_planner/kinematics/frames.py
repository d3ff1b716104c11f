"""A tree of named frames that move in time, with the rules of ROS's TF."""

import bisect
import math
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_quaternion, invert

HISTORY = 10.0
"""[s] How long a moving frame's poses are kept."""

MOST_FRAMES = 4096
MOST_SAMPLES = 200_000
"""Of all frames together: about 80 MB. Past it, the busiest frames keep less than `HISTORY`."""

_NANO = 1_000_000_000
_MOST_LISTED = 30


@dataclass(eq=False)
class _Edge:
    """A frame's poses in its parent, each x, y, z and a quaternion. A static one has no stamps."""

    parent: str
    stamps: list[int] = field(default_factory=list)
    poses: list[Sequence[float]] = field(default_factory=list)

    def at(self, stamp: int) -> Floats:
        """`parent_from_frame`, held still beyond the first and the last sample."""
        index = bisect.bisect_left(self.stamps, stamp)
        if index in (0, len(self.stamps)):
            pose = self.poses[min(index, len(self.poses) - 1)]
            return from_quaternion(pose[:3], pose[3:])
        early, late = self.stamps[index - 1 : index + 1]
        share = (stamp - early) / (late - early)
        a, b = np.array(self.poses[index - 1 : index + 1])
        p, q = a[3:] / np.linalg.norm(a[3:]), b[3:] / np.linalg.norm(b[3:])
        q = q if p @ q >= 0 else -q
        angle = max(math.acos(min(p @ q, 1.0)), 1e-6)
        turned = math.sin((1 - share) * angle) * p + math.sin(share * angle) * q
        return from_quaternion(a[:3] + share * (b[:3] - a[:3]), turned)


class FrameTree:
    """Each frame has one parent. Stamps are in nanoseconds. It is not thread-safe."""

    def __init__(self) -> None:
        self._edges: OrderedDict[str, _Edge] = OrderedDict()
        self._samples = 0

    def add(self, parent: str, child: str, pose: Sequence[float], stamp: int | None) -> None:
        """Record `parent_from_child`, or ignore it if it is not a pose.

        Args:
            parent: A frame's name. A leading slash is dropped, here and everywhere.
            child: Likewise.
            pose: x, y, z [m] and a quaternion x, y, z, w.
            stamp: When it held, or None if it always does.
        """
        parent, child = parent.lstrip("/"), child.lstrip("/")
        sound = math.hypot(*pose) < math.inf and math.hypot(*pose[3:]) > 1e-9
        if not (sound and parent and child and parent != child):
            return
        edge = self._edges.get(child)
        if edge is None or edge.parent != parent or stamp is None or not _continues(edge, stamp):
            self._remove(child)
            edge = self._edges[child] = _Edge(parent)
            if len(self._edges) > MOST_FRAMES:
                self._remove(next(iter(self._edges)))
        self._edges.move_to_end(child)
        if stamp is None:
            edge.poses.append(pose)
            return
        index = bisect.bisect_right(edge.stamps, stamp)
        if index and edge.stamps[index - 1] == stamp:
            edge.poses[index - 1] = pose
            return
        edge.stamps.insert(index, stamp)
        edge.poses.insert(index, pose)
        # One sample from before the window stays, so that a slow frame can be interpolated.
        stale = max(bisect.bisect_left(edge.stamps, edge.stamps[-1] - HISTORY * _NANO) - 1, 0)
        if self._samples >= MOST_SAMPLES and len(edge.stamps) > 2:
            stale = max(stale, 1)
        del edge.stamps[:stale], edge.poses[:stale]
        self._samples += 1 - stale

    def forget_motion(self) -> None:
        """Drop all but the static frames, as when a simulator's clock starts again."""
        for name in [name for name, edge in self._edges.items() if edge.stamps]:
            self._remove(name)

    def transform(self, to: str, source: str, stamp: int = 0) -> Floats:
        """The pose `to_from_source` at a time; at 0, the latest that all its steps have reached.

        Raises:
            InputError: A frame is unknown, the two are not joined, or that time is not covered.
        """
        to, source = to.lstrip("/"), source.lstrip("/")
        if to == source:
            return np.eye(4)
        up, down = self._ancestry(source), self._ancestry(to)
        if up[-1] != down[-1]:
            raise InputError(
                f"frames {source!r} and {to!r} are in separate TF trees, "
                f"under {up[-1]!r} and {down[-1]!r}"
            )
        up, down = [n for n in up if n not in down], [n for n in down if n not in up]
        moving = {name: stamps for name in up + down if (stamps := self._edges[name].stamps)}
        for name, stamps in moving.items():
            if stamp and not stamps[0] <= stamp <= stamps[-1]:
                raise InputError(
                    f"TF has frame {name!r} from {stamps[0] / _NANO:.3f} s to "
                    f"{stamps[-1] / _NANO:.3f} s, not at the stamp {stamp / _NANO:.3f} s; "
                    "a zero stamp takes the latest"
                )
        stamp = stamp or min((stamps[-1] for stamps in moving.values()), default=0)
        return invert(self._chain(down, stamp)) @ self._chain(up, stamp)

    def _chain(self, names: list[str], stamp: int) -> Floats:
        pose = np.eye(4)
        for name in names:
            pose = self._edges[name].at(stamp) @ pose
        return pose

    def _ancestry(self, name: str) -> list[str]:
        """The frame, its parent, and so on to the root."""
        if name not in self._edges:
            known = {*self._edges, *(edge.parent for edge in self._edges.values())}
            if name not in known:
                alike = sorted(known, key=lambda other: (name not in other, other))
                raise UnknownNameError("frame", name, alike[:_MOST_LISTED])
        names = {name: None}
        while edge := self._edges.get(name):
            if (name := edge.parent) in names:
                raise InputError(f"TF has a loop through frame {name!r}")
            names[name] = None
        return list(names)

    def _remove(self, name: str) -> None:
        if edge := self._edges.pop(name, None):
            self._samples -= len(edge.stamps)


def _continues(edge: _Edge, stamp: int) -> bool:
    """Whether a sample belongs with the edge's. One far in their past is from a new clock."""
    return bool(edge.stamps) and stamp >= edge.stamps[-1] - HISTORY * _NANO
