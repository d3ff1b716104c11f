"""The mirror's scene on the wire: `scene`, `scene_markers`, `edit_scene` and `sim/scene`."""

from cyton_grasp_msgs import msg
from cyton_grasp_msgs.srv import EditScene
from geometry_msgs.msg import Pose
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.ros.geometry import body_from_message, pose_from_message
from cyton_grasp_planner.ros.scene import scene_to_message
from cyton_hw_driver.ros.runtime import LATCHED
from cyton_sim_bridge.mirror.frames import Frames
from cyton_sim_bridge.mirror.scene import Edit, Scene
from cyton_sim_bridge.mirror.state import MirrorState
from cyton_sim_bridge.ros.mirror.inbox import Inbox
from cyton_sim_bridge.ros.mirror.markers import scene_markers

_PERIOD = 0.2  # s between two looks at the simulator's poses, and so between two scenes.


class SceneServer:
    """Keeps the scene in step with its source, and publishes it when it has changed."""

    def __init__(self, node: Node, state: MirrorState, frames: Frames) -> None:
        self._node, self._state, self._frames = node, state, frames
        self._looked = 0.0
        self._published: Scene | None = None
        self._drawn: Scene | None = None
        self._seen: tuple[Scene, list[str], list[Pose]] | None = None
        self._true_poses = Inbox(node, msg.BodyPoses, "sim/scene", 1)
        self._scenes = node.create_publisher(msg.Scene, "scene", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "scene_markers", LATCHED)
        node.create_service(EditScene, "edit_scene", self._edit)
        self._publish()

    def tick(self) -> None:
        """Do what is due; call it often."""
        if self._state.now - self._looked >= _PERIOD:
            self._looked = self._state.now
            self._observe()
            self._publish()

    def _observe(self) -> None:
        state = self._state
        for message in self._true_poses.take():
            if state.settings.scene_source != "sim":
                continue
            if self._seen != (state.scene, message.names, message.poses):
                try:
                    state.scene = state.scene.observed(self._poses(message, "sim/scene"))
                except InputError as error:
                    self._node.get_logger().warning(f"Ignored {error}", throttle_duration_sec=5.0)
                self._seen = state.scene, message.names, message.poses

    def _publish(self) -> None:
        scene = self._state.scene
        if scene is not self._published:
            self._published = scene
            header = Header(
                stamp=self._node.get_clock().now().to_msg(), frame_id=self._frames.world
            )
            self._scenes.publish(scene_to_message(scene.world, scene.held, header))
        if scene is not self._drawn and self._markers.get_subscription_count():
            self._drawn = scene
            self._markers.publish(scene_markers(scene, self._frames, self._state.model.tool))

    def _poses(self, message: msg.BodyPoses, field: str) -> dict[str, Floats]:
        names, poses = message.names, message.poses
        if len(names) != len(poses):
            raise InputError(f"{field}: it has {len(names)} names and {len(poses)} poses")
        world_from_frame = self._frames.world_from(message.header.frame_id, field)
        return {
            name: world_from_frame @ pose_from_message(pose, f"{field}.poses[{index}]")
            for index, (name, pose) in enumerate(zip(names, poses, strict=True))
        }

    def _edit(self, request: EditScene.Request, response: EditScene.Response) -> EditScene.Response:
        self._observe()
        try:
            if held := [body.name for body in request.add if body.held_by]:
                raise InputError(f"add: {held[0]!r} has held_by; name it in `hold` instead")
            added = [body_from_message(body, f"add[{i}]") for i, body in enumerate(request.add)]
            moved = self._poses(request.move, "move")
            edit = Edit(request.release, request.remove, added, moved, request.hold)
            self._state.edit_scene(edit)
        except InputError as error:
            response.status = msg.Status(code=msg.Status.INVALID_REQUEST, message=str(error))
        self._publish()
        return response
