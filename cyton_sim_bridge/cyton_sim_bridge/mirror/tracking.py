"""Keeping bodies and robots of the scene where outside sources see them."""

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import IDENTITY, difference, from_rpy, invert
from cyton_grasp_planner.model.world import World
from cyton_sim_bridge.mirror.frames import Frames
from cyton_sim_bridge.mirror.scene import Edit
from cyton_sim_bridge.mirror.settings import Settings
from cyton_sim_bridge.mirror.state import MirrorState

# A tracker's reading trembles; less than this is not a move.
_LEAST_SHIFT = 3e-4  # m
_LEAST_TURN = 2e-3  # rad
_MOST_FRAMES = 1000


def check_tracks(settings: Settings, world: World) -> None:
    """Raise `InputError` unless each thing to be tracked is a body, or a robot that stands free."""
    known = [placed.name for placed in world.bodies]
    known += [placed.name for placed in world.robots if not placed.mount]
    for name in settings.tracks:
        if name not in known:
            raise UnknownNameError("body or unmounted robot", name, known, "track")


class Tracking:
    """Takes sightings in any frame that TF ties to the world, by its newest transforms."""

    def __init__(self, state: MirrorState, frames: Frames) -> None:
        self._state, self._frames = state, frames
        self._above: dict[str, tuple[str, Floats]] = {}
        self._anchors: dict[tuple[str, str], Floats] = {}

    def hear(self, parent: str, child: str, parent_from_child: Floats) -> None:
        """Note one edge of the TF tree."""
        self._above.pop(child, None)
        self._above[child] = parent, parent_from_child
        if len(self._above) > _MOST_FRAMES:
            del self._above[next(iter(self._above))]

    def forget(self, name: str) -> None:
        """Drop a thing's ties to odometry frames."""
        self._anchors = {key: pose for key, pose in self._anchors.items() if key[0] != name}

    def see(self, name: str, frame: str, frame_from_it: Floats, *, odometry: bool = False) -> bool:
        """Put a body or robot where it was seen, and return whether that moved it.

        With `odometry`, a frame that nothing ties to the world is tied by its first sighting, which
        is taken to be of the thing where it now stands.

        Raises:
            InputError: The thing has left the scene, or the frame is not tied to the world.
        """
        state = self._state
        now = state.scene.pose_of(name)
        if (world_from_frame := self._world_from(frame)) is None:
            if not odometry:
                raise InputError(f"no transform ties the frame {frame!r} to {self._frames.world!r}")
            world_from_frame = self._anchors.setdefault((name, frame), now @ invert(frame_from_it))
        pose = world_from_frame @ frame_from_it
        shift, turn = difference(now, pose)
        held = state.scene.held
        if (shift < _LEAST_SHIFT and turn < _LEAST_TURN) or (held and held.body == name):
            return False
        state.place(name, pose)
        if any(robot.name == name for robot in state.scene.world.robots):
            self._frames.place(state.scene.world)
        return True

    def _world_from(self, frame: str) -> Floats | None:
        root, root_from_frame = self._root(frame or self._frames.world)
        if self._frames.is_fixed(root):
            return np.asarray(self._frames.world_from(root, "") @ root_from_frame)
        if self._frames.world in self._above:  # The world may hang from a map.
            parent, parent_from_world = self._above[self._frames.world]
            top, top_from_parent = self._root(parent)
            if top == root:
                return np.asarray(invert(top_from_parent @ parent_from_world) @ root_from_frame)
        return None

    def _root(self, frame: str) -> tuple[str, Floats]:
        """The highest frame above this one, or the first of the mirror's, and the pose in it."""
        pose, seen = IDENTITY, set()
        while frame in self._above and frame not in seen and not self._frames.is_fixed(frame):
            seen.add(frame)
            frame, step = self._above[frame]
            pose = step @ pose
        return frame, pose


def teach(state: MirrorState, body: str, point: Floats, *, keep_height: bool, turn: bool) -> Floats:
    """Move a body so that `point`, in its frame, is at the real arm's tool. Return its new pose.

    Args:
        state: The scene and the arm. The real arm must be online.
        body: Its name.
        point: (3,) [m]
        keep_height: Only slide it.
        turn: First turn it about the vertical, until its X axis heads as the tool's does.

    Raises:
        InputError: The body is unknown, held or tracked, or the point is not finite.
    """
    pose = np.array(state.scene.world.body(body).world_from_body)
    if not np.isfinite(point).all():
        raise InputError(f"point is {point.tolist()}, which is not finite")
    if body in state.settings.tracks:
        raise InputError(f"{body!r} is tracked, which would move it back; take it out of `track`")
    tool = state.model.tool_pose(state.real.position)
    if turn:
        yaw = np.arctan2(tool[1, 0], tool[0, 0]) - np.arctan2(pose[1, 0], pose[0, 0])
        pose[:3, :3] = from_rpy([0, 0, 0], [0, 0, yaw])[:3, :3] @ pose[:3, :3]
    axes = slice(2 if keep_height else 3)
    pose[axes, 3] = (tool[:3, 3] - pose[:3, :3] @ point)[axes]
    state.edit_scene(Edit(move={body: pose}))
    return pose
