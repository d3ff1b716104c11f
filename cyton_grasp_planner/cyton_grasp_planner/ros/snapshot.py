"""The scene and the arm's target as they stood when a request came, and the frames."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from builtin_interfaces.msg import Time
from cyton_grasp_msgs.msg import Scene, Status
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.scene import Held, roles_of
from cyton_grasp_planner.ros.frames import Frames
from cyton_grasp_planner.ros.scene import scene_from_message
from cyton_grasp_planner.ros.status import StatusError

NO_MIRROR = "there is no scene, because no mirror is running"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One request's own view. Taking it costs nothing: it is decoded on first use, on a worker.

    Whatever needs the scene raises `StatusError` when there is no mirror.

    Attributes:
        frame_prefix: Put before each frame's name.
        frames: TF, which has a history of its own.
        scene: The serialized `scene` message, or None when there is no mirror.
        target: The `target/joint_states` message, likewise.
    """

    frame_prefix: str
    frames: Frames
    scene: bytes | None = None
    target: JointState | None = None

    @property
    def world_frame(self) -> str:
        """The name of the fixed frame."""
        return f"{self.frame_prefix}world"

    @cached_property
    def posture(self) -> Floats:
        """(driven,) Where the arm was last sent."""
        robot, target = self._decoded[0].arm.robot, self.target
        values = zip(target.name, target.position, strict=True) if target else ()
        return robot.posture(dict(values))

    @property
    def held(self) -> Held | None:
        """The body in the hand, if any."""
        return self._decoded[1]

    @cached_property
    def world(self) -> World:
        """Where everything is, the held body included."""
        world, held = self._decoded
        if held is None:
            return world
        robot, base = world.arm.robot, base_pose(world, world.arm.name)
        world_from_tool = link_pose(robot, self.posture, roles_of(robot).tool, base)
        return world.with_body_at(held.body, world_from_tool @ held.tool_from_body)

    def transform(self, to: str, source: str, field: str, stamp: Time | None = None) -> Floats:
        """The pose `to_from_source`; see `Frames.transform`."""
        return self.frames.transform(to, source, field, stamp)

    @cached_property
    def _decoded(self) -> tuple[World, Held | None]:
        if self.scene is None:
            raise StatusError(Status.UNAVAILABLE, NO_MIRROR)
        try:
            frame, world, held = _decode(self.scene)
        except InputError as error:
            raise StatusError(Status.FAILED, f"the mirror's scene is unusable: {error}") from error
        if frame != self.world_frame:
            raise StatusError(
                Status.UNAVAILABLE,
                f"the mirror's scene is in {frame!r}, not in {self.world_frame!r}; "
                "give the mirror and the planner the same frame_prefix",
            )
        return world, held


@lru_cache(maxsize=2)
def _decode(data: bytes) -> tuple[str, World, Held | None]:
    message = deserialize_message(data, Scene)
    return message.header.frame_id, *scene_from_message(message)
