"""The simulator's time: its pace against the wall clock, pauses and single steps."""

import math
import time
from collections.abc import Callable, Sequence

from cyton_grasp_msgs.msg import SimState, Status
from cyton_grasp_msgs.srv import StepSimulation
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.task import Future
from std_srvs.srv import Trigger

from cyton_grasp_planner.errors import InputError
from cyton_hw_driver.following.follower import Follower
from cyton_hw_driver.ros.runtime import LATCHED
from cyton_sim_bridge.ros.simulator.outputs import Outputs
from cyton_sim_bridge.simulation.simulator import PERIOD, Simulator

_FACTOR = "real_time_factor"
_SLOWEST, _FASTEST = 0.01, 100.0
_MAX_CATCH_UP = 0.05  # s for each tick. Any more is dropped: a loaded machine slows the world.
_BUDGET = 0.02  # s of work, after which the node gets a turn to answer requests.
_LONGEST_STEP = 600.0  # s
_REPORT_PERIOD = 0.5  # s


class Pacing:
    """Serves `sim/pause`, `sim/resume` and `sim/step`, and publishes `sim/state`."""

    def __init__(
        self, node: Node, simulator: Simulator, follower: Follower | None, outputs: Outputs
    ) -> None:
        """Raises `InputError` if the real-time factor is out of range."""
        self._node, self._simulator = node, simulator
        self._follower, self._outputs = follower, outputs
        self._ticked: float | None = None
        self._sleepers: list[Future] = []
        self._measured = time.monotonic(), simulator.now()
        self._achieved = 0.0
        self._said: object = None

        about = f"Simulated seconds for each real one, from {_SLOWEST:g} to {_FASTEST:g}"
        descriptor = ParameterDescriptor(description=about, dynamic_typing=True)
        simulator.pace = _checked(node.declare_parameter(_FACTOR, 1.0, descriptor).value)
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._use)
        self._states = node.create_publisher(SimState, "sim/state", LATCHED)
        node.create_service(Trigger, "sim/pause", self._pause)
        node.create_service(Trigger, "sim/resume", self._resume)
        group = ReentrantCallbackGroup()
        node.create_service(StepSimulation, "sim/step", self._step, callback_group=group)
        self._report()

    def tick(self) -> None:
        """Let as much simulated time pass as is due; call it at 100 Hz."""
        now, simulator = time.monotonic(), self._simulator
        elapsed, self._ticked = now - (self._ticked or now), now
        if not simulator.paused:
            self._run(min(elapsed, _MAX_CATCH_UP) * simulator.pace)
        else:  # Single steps are no part of the pace.
            self._measured, self._achieved = (now, simulator.now()), 0.0
        if (span := now - self._measured[0]) >= _REPORT_PERIOD:
            self._achieved = (simulator.now() - self._measured[1]) / span
            self._measured, self._said = (now, simulator.now()), None
        self._report()
        while self._sleepers:
            self._sleepers.pop().set_result(None)

    async def until(self, condition: Callable[[], bool]) -> None:
        """Let the node go on until a condition holds. It is tried at once, and after each tick."""
        while not condition():
            self._sleepers.append(woken := Future(executor=self._node.executor))
            await woken

    def _run(self, seconds: float) -> None:
        deadline = time.monotonic() + _BUDGET
        while seconds > 1e-9 and time.monotonic() < deadline:
            self._simulator.advance(part := min(seconds, _MAX_CATCH_UP), self._follower)
            seconds -= part

    def _report(self) -> None:
        simulator = self._simulator
        paused, torqued = simulator.paused or bool(simulator.fault), simulator.joints.by_torque
        facts = paused, simulator.fault, simulator.pace, torqued, paused and simulator.now()
        if facts != self._said:
            self._said = facts
            message = SimState(
                header=self._outputs.header(),
                time=simulator.now(),
                paused=paused,
                fault=simulator.fault,
                real_time_factor=simulator.pace,
                achieved_factor=0.0 if paused else self._achieved,
                torque_joints=torqued,
            )
            self._states.publish(message)
            if simulator.fault and not simulator.has_arm:  # Otherwise sim/status logs it.
                self._node.get_logger().error(simulator.fault, throttle_duration_sec=60.0)

    def _check(self, parameters: Sequence[Parameter]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name == _FACTOR:
                    _checked(parameter.value)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _use(self, parameters: Sequence[Parameter]) -> None:
        for parameter in parameters:
            if parameter.name == _FACTOR:
                self._simulator.pace = _checked(parameter.value)

    def _pause(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._simulator.paused = True
        self._report()
        response.success, response.message = True, f"paused at {self._simulator.now():.2f} s"
        return response

    def _resume(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._simulator.resume()
        self._report()
        response.success, response.message = True, f"running from {self._simulator.now():.2f} s"
        return response

    async def _step(
        self, request: StepSimulation.Request, response: StepSimulation.Response
    ) -> StepSimulation.Response:
        simulator = self._simulator
        if 0 <= request.seconds <= _LONGEST_STEP:
            simulator.paused = True
            left = max(math.ceil(request.seconds / PERIOD - 1e-6), 1)

            def over() -> bool:
                nonlocal left
                if simulator.paused:
                    began = simulator.now()
                    self._run(left * PERIOD)
                    left -= round((simulator.now() - began) / PERIOD)
                return left <= 0 or bool(simulator.fault) or not simulator.paused

            await self.until(over)
            self._outputs.publish()
            if simulator.fault:
                response.status = Status(code=Status.FAILED, message=simulator.fault)
            elif left > 0:
                response.status = Status(code=Status.CANCELED, message="it was resumed")
        else:
            problem = f"seconds is {request.seconds}; it must be 0 to {_LONGEST_STEP:g}"
            response.status = Status(code=Status.INVALID_REQUEST, message=problem)
        response.time = simulator.now()
        return response


def _checked(factor: object) -> float:
    if (
        isinstance(factor, bool)
        or not isinstance(factor, int | float)
        or not _SLOWEST <= factor <= _FASTEST
    ):
        raise InputError(f"{_FACTOR} is {factor!r}; it must be {_SLOWEST:g} to {_FASTEST:g}")
    return float(factor)
