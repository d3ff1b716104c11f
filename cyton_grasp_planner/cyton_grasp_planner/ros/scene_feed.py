"""Listens to the mirror's scene and target."""

from collections.abc import Callable

from cyton_grasp_msgs.msg import Scene
from rclpy.node import Node
from sensor_msgs.msg import JointState

from cyton_grasp_planner.ros.frames import Frames
from cyton_grasp_planner.ros.runtime import LATCHED
from cyton_grasp_planner.ros.snapshot import Snapshot
from cyton_grasp_planner.ros.waiter import Waiter

_DISCOVERY = 2.0  # [s] To find a mirror that has only just started.


class SceneFeed:
    """Hands out snapshots.

    Args:
        node: The node that subscribes.
        waiter: For its waits.
        frame_prefix: Put before each frame's name.
        on_first: Called with the first snapshot that has a scene.
    """

    def __init__(
        self, node: Node, waiter: Waiter, frame_prefix: str, on_first: Callable[[Snapshot], None]
    ) -> None:
        self._waiter, self._prefix, self._on_first = waiter, frame_prefix, on_first
        self._frames = Frames(node)
        self._scene: bytes | None = None
        self._target: JointState | None = None
        self._scenes = node.create_subscription(Scene, "scene", self._on_scene, LATCHED, raw=True)
        node.create_subscription(JointState, "target/joint_states", self._on_target, LATCHED)

    @property
    def target(self) -> dict[str, float]:
        """The arm's latest target, by joint name."""
        message = self._target
        return dict(zip(message.name, message.position, strict=False)) if message else {}

    def now(self) -> Snapshot:
        """A snapshot. It has no scene if the mirror has not spoken, or has gone."""
        if self._live():
            return Snapshot(self._prefix, self._frames, self._scene, self._target)
        return Snapshot(self._prefix, self._frames)

    async def awaited(self, most: float = _DISCOVERY) -> Snapshot:
        """A snapshot, after giving an absent mirror a moment, of at most `most` [s], to appear."""
        await self._waiter.until(self._live, min(most, _DISCOVERY))
        return self.now()

    def _live(self) -> bool:
        return bool(self._scene and self._target and self._scenes.get_publisher_count())

    def _on_scene(self, data: bytes) -> None:
        first, self._scene = self._scene is None, data
        if first:
            self._on_first(Snapshot(self._prefix, self._frames, data))

    def _on_target(self, message: JointState) -> None:
        self._target = message
