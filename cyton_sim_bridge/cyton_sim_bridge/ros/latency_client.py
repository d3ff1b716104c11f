"""The latency benchmark's side of the ROS graph."""

import time
from typing import Any

from cyton_grasp_msgs.msg import MirrorState
from cyton_grasp_msgs.srv import PlanGrasps
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger

from cyton_sim_bridge.ros.connection import Connection

_PATIENCE = 120.0  # [s]
_STATE = "mirror/state"


class LatencyClient(Connection):
    """Its requests return the steady time [s] at which they set off."""

    def __init__(self) -> None:
        super().__init__("latency", _PATIENCE)
        self.follow(MirrorState, _STATE)
        self._joints = self.node.create_publisher(JointState, "command/joints", 10)
        self._poses = self.node.create_publisher(PoseStamped, "command/pose", 10)
        self._stop = self.node.create_client(Trigger, "stop")
        self._resume = self.service(Trigger, "resume")
        self._plan = self.node.create_client(PlanGrasps, "plan_grasps")
        self._planning: Any = None
        self._stopping: Any = None

    def wait_until_ready(self) -> None:
        """Enable the real arm, and wait for all four nodes."""
        self.service(SetBool, "real/enable")(data=True)
        self.wait_for_target()
        self.wait(self._plan.service_is_ready, "the planner")
        self.wait(self._plan.call_async(_search(0.1)).done, "a first plan")

    def wait_for_target(self) -> None:
        """Wait until no move is under way."""
        self.wait(lambda: self.next(_STATE).at_target, "the arms to reach the target")

    def rate(self, seconds: float) -> float:
        """How often [Hz] `mirror/state` arrives, over that long."""
        times: list[float] = []
        subscription = self.node.create_subscription(
            MirrorState, _STATE, lambda _data: times.append(time.monotonic()), 10, raw=True
        )
        self.wait(lambda: bool(times) and times[-1] > times[0] + seconds, _STATE)
        self.node.destroy_subscription(subscription)
        return (len(times) - 1) / (times[-1] - times[0])

    def command(self, joint: str, position: float) -> float:
        """Publish on `command/joints`."""
        message, now = JointState(name=[joint], position=[position]), time.monotonic()
        self._joints.publish(message)
        return now

    def stop(self) -> float:
        """Call `stop`, without waiting for its reply."""
        now = time.monotonic()
        self._stopping = self._stop.call_async(Trigger.Request())
        return now

    def resume(self) -> None:
        """Wait for the reply to `stop`, and call `resume`."""
        self.wait(self._stopping.done, "a reply from stop")
        self._resume()

    def keep_planners_busy(self, seconds: float) -> None:
        """Have the planner node search, and the mirror look in vain for a way to a pose."""
        if self._planning is None or self._planning.done():
            self._planning = self._plan.call_async(_search(seconds))
        in_the_shoulder = PoseStamped()
        in_the_shoulder.pose.position.x, in_the_shoulder.pose.position.z = 0.03, 0.45
        self._poses.publish(in_the_shoulder)


def _search(seconds: float) -> PlanGrasps.Request:
    return PlanGrasps.Request(body="d20", time_limit=seconds)
