"""The demo's side of the ROS graph: an ordinary client of the four nodes."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from cyton_grasp_msgs.action import GoToTarget, Pick, Place
from cyton_grasp_msgs.msg import BodyPoses, MirrorState, Scene, Status, TrackerStatus
from cyton_grasp_msgs.srv import SetBodyPose
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import difference
from cyton_grasp_planner.ros.geometry import pose_from_message, pose_to_message
from cyton_hw_driver.ros.runtime import LATCHED
from cyton_sim_bridge.ros.connection import ArmError, Connection

_PATIENCE = 120.0  # [s] For anything. A node that dies is noticed at once, through `check`.
_DISCOVERY_TIME = 1.0  # [s] Two of the loopback profile's announcements.
_SAME_POSITION, _SAME_ANGLE = 0.001, 0.02  # [m], [rad]
_MOVED = 0.002  # [rad] About one step of a servo.
_SETTLE_TIME = 0.2  # [s] For the last move to end.


class DemoClient(Connection):
    """Blocking calls to the nodes, the simulator's own services among them.

    Attributes:
        pids: The nodes' process ids by name, for whoever started them to fill in.
        camera: Whether a tracker is among them.
    """

    def __init__(self, *, camera: bool = False) -> None:
        super().__init__("demo", _PATIENCE * (2 if camera else 1))
        self.camera = camera
        if camera:
            self.follow(TrackerStatus, "tracker/status", LATCHED)
        self.pids: dict[str, int] = {}
        self.follow(MirrorState, "mirror/state")
        self.follow(BodyPoses, "sim/scene")
        self.follow(Scene, "scene", LATCHED)
        self.follow(String, "viewer/address", LATCHED)
        self.follow(String, "recorder/topics", LATCHED)
        self._set_pose = self.service(SetBodyPose, "sim/set_body_pose")
        self._reset = self.service(Trigger, "sim/reset")
        self._pick, self._place = self.action(Pick, "pick"), self.action(Place, "place")
        self._go = self.action(GoToTarget, "go_to_target")
        self._commands = self.node.create_publisher(JointState, "command/joints", 1)

    def finds_an_arm(self) -> bool:
        """Whether a driver, simulator or mirror already runs under the names that the demo uses."""
        self.pause(_DISCOVERY_TIME)
        return any(map(self.node.count_publishers, ("real/status", "sim/status", "mirror/state")))

    def wait_until_ready(self) -> None:
        """Wait for the nodes, and for both arms to be at the target."""
        self.wait(self._pick.server_is_ready, "the planner")
        self.wait(lambda: self.next("mirror/state").at_target, "the arms to reach the target")
        if self.camera:
            self.wait(lambda: bool(self.next("tracker/status").bodies), "the tracker's first frame")

    def wait_for_recorder(self) -> None:
        """Wait until a pick would be recorded in full."""
        from cyton_grasp_planner.ros.recorder import is_ready

        self.wait(lambda: is_ready(self.latest("recorder/topics").data), "the recorder")

    def address(self) -> str:
        """Return where the viewer node serves the workbench."""
        return str(self.latest("viewer/address").data)

    def true_pose(self, body: str) -> Floats:
        """Return the simulator's next `world_from_body`."""
        poses = self.next("sim/scene")
        if body not in poses.names:
            raise NoSolutionError(f"{body!r} is no longer in the simulator")
        return pose_from_message(poses.poses[poses.names.index(body)], body)

    def mirror_errors(self) -> tuple[Floats, bool]:
        """Return each arm's joint errors [rad], shape (2, joints), and the mirror's verdict."""
        state = self.next("mirror/state")
        errors = np.array([state.real, state.simulated]) - state.target
        return errors[:, [name != "gripper" for name in state.name]], state.at_target

    def arrange(self, body: str, world_from_body: Floats) -> None:
        """Put one body at a pose and the rest where the world has them."""
        if not (reply := self._reset()).success:
            raise NoSolutionError(f"the simulator could not reset: {reply.message}")
        status = self._set_pose(body=body, pose=pose_to_message(world_from_body)).status
        if status.code != Status.OK:
            error = InputError if status.code == Status.INVALID_REQUEST else NoSolutionError
            raise error(f"the simulator could not place {body!r}: {status.message}")

    def wait_for_scene(self, body: str) -> None:
        """Wait until the scene that the planner sees has the body where the simulator does."""

        def agrees() -> bool:
            truth = self.true_pose(body)
            seen = [each.pose for each in self.latest("scene").bodies if each.name == body]
            if not seen:
                return False
            distance, angle = difference(pose_from_message(seen[0], body), truth)
            return distance < _SAME_POSITION and angle < _SAME_ANGLE

        self.wait(agrees, f"the scene to show {body!r}")

    def pick(self, body: str, seed: int, on_stage: Callable[[str], None]) -> str:
        """Run the planner's `pick`. Return why it failed, or an empty string."""
        return self._failure(self._pick, Pick.Goal(body=body, seed=seed), on_stage)

    def put_back(self, on_stage: Callable[[str], None]) -> str:
        """Run the planner's `place`, and go home. Return why it failed, or an empty string."""
        return self._failure(self._place, Place.Goal(go_home=True), on_stage)

    def go_home(self) -> str:
        """Send the arms to rest. Return why that failed, or an empty string."""
        return self._failure(self._go, GoToTarget.Goal(home=True), None)

    def time_command(self, angle: float) -> float:
        """Turn the first joint by `angle` [rad]. Return how long [s] the driver took to show it."""
        self.pause(_SETTLE_TIME)
        before = self.next("mirror/state")
        began = time.monotonic()
        self._commands.publish(JointState(name=before.name[:1], position=[before.real[0] + angle]))
        self.wait(
            lambda: abs(self.next("mirror/state").real[0] - before.real[0]) > _MOVED,
            "the driver to follow a command",
        )
        seconds = time.monotonic() - began
        self.wait_until_ready()
        return seconds

    def _failure(
        self, action: ActionClient, goal: Any, on_stage: Callable[[str], None] | None
    ) -> str:
        try:
            self.run(action, goal, on_stage)
        except ArmError as error:
            if error.code == "TIMEOUT":
                raise
            return str(error)
        return ""
