"""Where bodies were seen: by the simulator, on a tracker's topic, or in TF."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from cyton_grasp_planner.dataset.series import Series
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import IDENTITY, from_quaternion, to_quaternion
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.kinematics.frames import FrameTree
from cyton_grasp_planner.model.world import World

SOURCES = ("tracker", "physics")
"""Best evidence first: a tracker sees the real body."""


def _numbers(position: Any, turn: Any) -> tuple[float, ...]:
    return position.x, position.y, position.z, turn.x, turn.y, turn.z, turn.w


class Sightings:
    """Keeps each body's poses in the world, as a position and a quaternion.

    Attributes:
        series: By source and body.
        frames: The TF frame of each body that has one.
        complaints: For each body, why its last sighting could not be used.
    """

    def __init__(self, frames: Mapping[str, str]) -> None:
        self.series: dict[tuple[str, str], Series] = defaultdict(Series)
        self.frames = dict(frames)
        self.complaints: dict[str, str] = {}
        self._tree = FrameTree()
        self._edges: dict[str, tuple[str, bool]] = {}
        self._world_frame = "world"
        self._anchor: tuple[str, Floats] = "world", IDENTITY
        self._links: set[str] = set()

    def stand_in(self, world: World, frame: str) -> None:
        """Take the world, whose frame has that name. TF is tied to it at the arm's base."""
        prefix, arm = frame.removesuffix("world"), world.arm
        self._world_frame = frame
        self._anchor = prefix + arm.robot.base_link, base_pose(world, arm.name)
        self._links = {prefix + link.name for link in arm.robot.links}

    def forget_all(self) -> None:
        """Begin afresh, as when the clock has been set back."""
        self.series.clear()
        self._tree.forget_motion()

    def hear_pose(self, source: str, body: str, time: float, frame: str, pose: Any) -> None:
        """Take a `geometry_msgs/Pose` in a frame."""
        numbers = _numbers(pose.position, pose.orientation)
        if math.hypot(*numbers) < math.inf and math.hypot(*numbers[3:]) > 1e-9:
            if frame in ("", self._world_frame):
                self.series[source, body].add(time, numbers)
            else:
                self._see(source, body, time, frame, numbers)

    def hear_transforms(self, transforms: Sequence[Any], times: Sequence[float] | None) -> None:
        """Take those of a TF message, each with its time; static ones have none."""
        heard = {}
        for index, each in enumerate(transforms):
            parent, child = each.header.frame_id.lstrip("/"), each.child_frame_id.lstrip("/")
            pose = _numbers(each.transform.translation, each.transform.rotation)
            self._tree.add(parent, child, pose, _stamp(times[index]) if times else None)
            self._edges[child] = parent, bool(times)
            if times:
                heard[child] = times[index]
        for body, frame in self.frames.items():
            if (marker := self._marker(frame)) in heard:
                self._see("tracker", body, heard[marker], frame, None)

    def _marker(self, frame: str) -> str:
        """The frame whose news is news of this one. A body fixed to a link was never seen."""
        frame = frame.lstrip("/")
        for _ in self._edges:
            parent, moves = self._edges.get(frame, ("", False))
            if frame in self._links or not parent:
                break
            if moves:
                return frame
            frame = parent
        return ""

    def _see(
        self, source: str, body: str, time: float, frame: str, offset: Sequence[float] | None
    ) -> None:
        complaint = ""
        for anchor, world_from_anchor in (self._anchor, (self._world_frame, IDENTITY)):
            for stamp in (_stamp(time), 0):
                try:
                    pose = world_from_anchor @ self._tree.transform(anchor, frame, stamp)
                except InputError as error:
                    complaint = complaint or str(error)
                    continue
                if offset:
                    pose = pose @ from_quaternion(offset[:3], offset[3:])
                self.series[source, body].add(time, (*pose[:3, 3], *to_quaternion(pose)))
                return
        self.complaints[body] = complaint


def _stamp(time: float) -> int:
    return max(round(time * 1e9), 1)
