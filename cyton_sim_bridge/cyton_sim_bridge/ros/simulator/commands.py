"""Commands that are no trajectories: torques, plain joint targets, and the base's velocity."""

from cyton_grasp_msgs.msg import Status
from cyton_grasp_msgs.srv import SetControl
from geometry_msgs.msg import Twist
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from cyton_grasp_planner.errors import InputError
from cyton_hw_driver.following.follower import Follower
from cyton_sim_bridge.simulation.simulator import Simulator

_COMPLAINT_PERIOD = 5.0  # s


class Commands:
    """Serves `sim/set_control`, and hears `sim/joint_command` and `cmd_vel`."""

    def __init__(self, node: Node, simulator: Simulator, follower: Follower | None) -> None:
        self._node, self._simulator, self._follower = node, simulator, follower
        node.create_service(SetControl, "sim/set_control", self._set_control)
        node.create_subscription(JointState, "sim/joint_command", self._command, 10)
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(Twist, "cmd_vel", self._drive, newest)

    def _set_control(
        self, request: SetControl.Request, response: SetControl.Response
    ) -> SetControl.Response:
        try:
            if request.mode not in (request.POSITION, request.TORQUE):
                raise InputError(f"mode is {request.mode}; it must be POSITION (0) or TORQUE (1)")
            by_torque = request.mode == request.TORQUE
            self._simulator.set_control(request.joints, self._follower, by_torque=by_torque)
        except InputError as error:
            response.status = Status(code=Status.INVALID_REQUEST, message=str(error))
        return response

    def _command(self, message: JointState) -> None:
        simulator = self._simulator
        try:
            if bool(message.position) == bool(message.effort):
                raise InputError("give either position or effort")
            if message.effort:
                simulator.joints.apply_torques(message.name, message.effort, simulator.now())
            else:
                simulator.aim(message.name, message.position, self._follower)
        except InputError as error:
            warning = f"Ignored sim/joint_command: {error}"
            self._node.get_logger().warning(warning, throttle_duration_sec=_COMPLAINT_PERIOD)

    def _drive(self, message: Twist) -> None:
        try:
            self._simulator.drive(message.linear.x, message.angular.z)
        except InputError as error:
            warning = f"Ignored cmd_vel: {error}"
            self._node.get_logger().warning(warning, throttle_duration_sec=_COMPLAINT_PERIOD)
