"""The `simulator` node: an arm under `sim/`, and the bodies around it."""

import sys
import time
from collections.abc import Callable, Iterator

from cyton_grasp_msgs.msg import BodyPoses, ContactForce, ContactForces, Status
from cyton_grasp_msgs.srv import SetBodyPose
from geometry_msgs.msg import Point, Pose, Vector3
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.physics.engine import Physics
from cyton_grasp_planner.ros.geometry import pose_from_message, pose_to_message
from cyton_hw_driver.ros.arm_server import ArmServer
from cyton_hw_driver.ros.runtime import run_node
from cyton_sim_bridge.arm_worlds import choose_world
from cyton_sim_bridge.simulation.simulator import PERIOD, Simulator

_TICKS_PER_SCENE = 3
_MAX_CATCH_UP = 0.05  # s for each tick. Any more is dropped: a loaded machine slows the world.


class SimulatorNode(Node):
    """Runs a `Simulator` in real time."""

    def __init__(self) -> None:
        """Load the world; raises `InputError` if it cannot be simulated."""
        super().__init__("simulator")
        name = self._setting("world", "", "A world's name or path; empty for the arm's own")
        name = choose_world(name, self._setting("arm", "", "Whose shipped world is the default"))
        self._frame = self._setting("frame_prefix", "", "Put before each frame's name") + "world"
        world = load_world(name, visuals=False)
        with located(name):
            self._simulator = Simulator(Physics(world))
        self._poses: dict[str, tuple[bytes, Pose]] = {}
        self._ticks = 0
        self._ticked: float | None = None

        self._scenes = self.create_publisher(BodyPoses, "sim/scene", 10)
        self._contacts = self.create_publisher(ContactForces, "sim/contacts", 10)
        self.create_service(SetBodyPose, "sim/set_body_pose", self._set_body_pose)
        self.create_service(Trigger, "sim/reset", self._reset)
        self._server = ArmServer(
            self,
            "sim",
            self._simulator.arm,
            self._simulator,
            rate=1 / PERIOD,
            before_tick=self._tick,
        )
        self.get_logger().info(f"Simulating {name}")

    def wind_down(self, _hurried: Callable[[], bool]) -> Iterator[None]:
        """Give every goal its result before the node exits."""
        return self._server.close("the simulator is shutting down")

    def _setting(self, name: str, default: str, description: str) -> str:
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return str(self.declare_parameter(name, default, descriptor).value)

    def _tick(self) -> None:
        now = time.monotonic()
        elapsed, self._ticked = now - (self._ticked or now), now
        self._simulator.advance(min(elapsed, _MAX_CATCH_UP), self._server.follower)
        self._ticks += 1
        if self._ticks % _TICKS_PER_SCENE == 0:
            self._publish_scene()
            if self._contacts.get_subscription_count():
                self._publish_contacts()

    def _header(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=self._frame)

    def _publish_scene(self) -> None:
        physics = self._simulator.physics
        names = [placed.name for placed in physics.world.bodies]
        poses = [self._pose_message(name, physics.body_pose(name)) for name in names]
        self._scenes.publish(BodyPoses(header=self._header(), names=names, poses=poses))

    def _pose_message(self, name: str, pose: Floats) -> Pose:
        """Most bodies are still, and making their messages anew would outweigh the physics."""
        key = pose.tobytes()
        if name not in self._poses or self._poses[name][0] != key:
            self._poses[name] = key, pose_to_message(pose)
        return self._poses[name][1]

    def _publish_contacts(self) -> None:
        contacts = [
            ContactForce(
                first=contact.first,
                second=contact.second,
                position=Point(**_xyz(contact.position)),
                normal=Vector3(**_xyz(contact.normal)),
                force=Vector3(**_xyz(contact.force)),
            )
            for contact in self._simulator.physics.contacts()
        ]
        self._contacts.publish(ContactForces(header=self._header(), contacts=contacts))

    def _set_body_pose(
        self, request: SetBodyPose.Request, response: SetBodyPose.Response
    ) -> SetBodyPose.Response:
        try:
            self._simulator.set_body_pose(request.body, pose_from_message(request.pose, "pose"))
        except InputError as error:
            response.status = Status(code=Status.INVALID_REQUEST, message=str(error))
        else:
            self._publish_scene()
        return response

    def _reset(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            response.message, response.success = self._simulator.reset(), True
        except InputError as error:
            response.message = f"{error}; move the arm away first"
        else:
            self._publish_scene()
        return response


def _xyz(vector: Floats) -> dict[str, float]:
    return dict(zip("xyz", vector.tolist(), strict=True))


def main() -> None:
    """Run the node until it is told to stop."""
    sys.exit(run_node(SimulatorNode, input_errors=(InputError,)))


if __name__ == "__main__":
    main()
