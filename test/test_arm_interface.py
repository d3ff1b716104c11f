"""What every arm offers under its prefix. The same tests run against each node that is an arm."""

import math

import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance
from cyton_grasp_msgs.msg import ArmStatus
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger

from support.processes import start_node
from support.ros import Client
from support.trajectories import move

ALPHA_REST = {
    "shoulder_roll": math.radians(45),
    "shoulder_pitch": math.radians(-9),
    "elbow_roll": math.radians(-32.4),
    "elbow_pitch": math.radians(-23.4),
    "wrist_roll": math.radians(5.4),
    "wrist_pitch": math.radians(-45),
    "wrist_yaw": 0.0,
    "gripper": 0.0284,
}
GAMMA_JOINTS = (
    "shoulder_roll shoulder_pitch elbow_roll elbow_pitch elbow_yaw wrist_pitch wrist_roll"
)
GAMMA_REST = dict.fromkeys(GAMMA_JOINTS.split(), 0.0) | {"gripper": 0.032}
DRIVER, SIMULATOR = ("cyton_hw_driver", "driver"), ("cyton_sim_bridge", "simulator")
# The prefix, the node and its parameters, whether its positions are measured, and its rest pose.
ARMS = {
    "alpha": ("real", DRIVER, {}, False, ALPHA_REST),
    "gamma": ("real", DRIVER, {"arm": "cyton_gamma_300"}, True, GAMMA_REST),
    "sim": ("sim", SIMULATOR, {}, True, ALPHA_REST),
}
Result = FollowJointTrajectory.Result


class ArmClient:
    def __init__(self, ros, prefix, process, measured, rest):
        self.measured, self.rest = measured, rest
        self.ros, self.prefix, self.process = ros, prefix, process
        self._states = ros.record(JointState, f"{prefix}/joint_states")
        self.first_positions = self.positions()

    def positions(self):
        """The joints' positions, from a message stamped after this call began."""
        began = self.ros.node.get_clock().now().to_msg()

        def fresh():
            stamp = self._states and self._states[-1].header.stamp
            return stamp and (stamp.sec, stamp.nanosec) > (began.sec, began.nanosec)

        self.ros.wait_until(fresh, "joint states")
        return dict(zip(self._states[-1].name, self._states[-1].position, strict=True))

    def status(self, accept=lambda _: True):
        return self.ros.receive(ArmStatus, f"{self.prefix}/status", accept, latched=True)

    def send(self, trajectory, **fields):
        action = f"{self.prefix}/follow_joint_trajectory"
        return self.ros.send_goal(FollowJointTrajectory, action, trajectory=trajectory, **fields)

    def run(self, trajectory, **fields):
        return self.ros.result(self.send(trajectory, **fields)).result

    def enable(self, enabled):
        return self.ros.call(SetBool, f"{self.prefix}/enable", data=enabled)

    def start_long_move(self):
        """Return the handle of a goal for wrist_roll that is under way, and far from over."""
        start = self.positions()["wrist_roll"]
        handle = self.send(move(10, wrist_roll=-math.copysign(1.5, start)))
        self.ros.wait_until(lambda: abs(self.positions()["wrist_roll"] - start) > 0.03)
        return handle

    def assert_holds(self):
        self.ros.spin(0.15)
        before = self.positions()
        self.ros.spin(0.25)
        assert self.positions() == pytest.approx(before, abs=0.012)


@pytest.fixture(scope="module", params=ARMS)
def arm(request):
    prefix, program, parameters, *expected = ARMS[request.param]
    namespace = f"interface_{request.param}"
    with start_node(*program, namespace=namespace, **parameters) as node, Client(namespace) as ros:
        yield ArmClient(ros, prefix, node, *expected)


def test_it_starts_enabled_at_rest_and_says_whether_it_measures(arm):
    assert list(arm.first_positions) == list(arm.rest)
    assert arm.first_positions == pytest.approx(arm.rest, abs=0.01)
    assert arm.first_positions["gripper"] == pytest.approx(arm.rest["gripper"], abs=0.0005)
    status = arm.status()
    assert (status.enabled, status.measured, status.fault) == (True, arm.measured, "")


def test_a_goal_moves_the_joints_that_it_names_and_no_others(arm):
    before = arm.positions()
    target = {name: before[name] + 0.2 for name in ("wrist_pitch", "shoulder_roll")}
    feedback = []
    reply = arm.ros.result(arm.send(move(0.4, **target), feedback=feedback))
    assert (reply.status, reply.result.error_code) == (GoalStatus.STATUS_SUCCEEDED, 0)
    assert arm.positions() == pytest.approx(before | target, abs=0.012)
    assert feedback[0].joint_names == list(target)
    assert len(feedback[0].actual.positions) == len(feedback[0].desired.positions) == 2


def test_the_topic_moves_the_arm_and_logs_what_it_refuses(arm):
    topic = f"{arm.prefix}/joint_trajectory"
    arm.ros.publish(topic, move(1, elbow_roll=77))
    arm.process.wait_for_output("elbow_roll is 77 rad")
    target = arm.positions()["elbow_roll"] + 0.1
    arm.ros.publish(topic, move(0.2, elbow_roll=target))
    arm.ros.wait_until(lambda: abs(arm.positions()["elbow_roll"] - target) < 0.01)


def test_the_gripper_moves_beside_a_goal_for_the_arm(arm):
    handle = arm.start_long_move()
    assert arm.run(move(0.6, gripper=0.016)).error_code == 0
    assert arm.positions()["gripper"] == pytest.approx(0.016, abs=0.0006)
    arm.ros.cancel(handle)
    assert arm.ros.result(handle).status == GoalStatus.STATUS_CANCELED


def test_bad_goals_are_answered_with_their_cause_and_move_nothing(arm):
    before = arm.positions()
    old = move(1, wrist_pitch=0.5)
    old.header.stamp.sec = 1
    pushing = move(1, wrist_pitch=0.5)
    pushing.points[0].effort = [1.0]
    for trajectory, code, words in [
        (move(1, wrist_pich=0.1), Result.INVALID_JOINTS, "Did you mean 'wrist_pitch'"),
        (move(1, wrist_pitch=math.nan), Result.INVALID_GOAL, "wrist_pitch is nan"),
        (move(60, elbow_pitch=45), Result.INVALID_GOAL, "degrees"),
        (move(0.1, shoulder_roll=-1.5), Result.INVALID_GOAL, "speed limit"),
        (old, Result.OLD_HEADER_TIMESTAMP, "old"),
        (pushing, Result.INVALID_GOAL, "effort"),
    ]:
        reply = arm.ros.result(arm.send(trajectory))
        assert (reply.status, reply.result.error_code) == (GoalStatus.STATUS_ABORTED, code)
        assert words in reply.result.error_string
    assert arm.positions() == pytest.approx(before, abs=0.012)


def test_a_path_tolerance_that_no_arm_can_keep_aborts_the_goal(arm):
    tight = [JointTolerance(name="wrist_pitch", position=1e-7)]
    result = arm.run(move(10, wrist_pitch=0.5), path_tolerance=tight)
    assert result.error_code == Result.PATH_TOLERANCE_VIOLATED
    assert "wrist_pitch" in result.error_string


def test_a_newer_goal_preempts(arm):
    first = arm.start_long_move()
    target = arm.positions()["wrist_roll"]
    assert arm.run(move(0.5, wrist_roll=target)).error_code == 0
    reply = arm.ros.result(first)
    assert reply.status == GoalStatus.STATUS_ABORTED
    assert "preempted" in reply.result.error_string
    assert arm.positions()["wrist_roll"] == pytest.approx(target, abs=0.012)


def test_cancel_holds_the_arm(arm):
    handle = arm.start_long_move()
    arm.ros.cancel(handle)
    assert arm.ros.result(handle).status == GoalStatus.STATUS_CANCELED
    arm.assert_holds()


def test_stop_aborts_the_goal_and_holds_the_arm(arm):
    handle = arm.start_long_move()
    assert arm.ros.call(Trigger, f"{arm.prefix}/stop").success
    reply = arm.ros.result(handle)
    assert (reply.status, reply.result.error_string) == (GoalStatus.STATUS_ABORTED, "stopped")
    arm.assert_holds()


def test_a_disabled_arm_holds_and_refuses_goals_until_it_is_enabled(arm):
    handle = arm.start_long_move()
    assert arm.enable(False).success
    assert arm.ros.result(handle).status == GoalStatus.STATUS_ABORTED
    arm.status(lambda status: not status.enabled)
    goal = move(0.2, wrist_pitch=arm.positions()["wrist_pitch"] - 0.1)
    assert "disabled" in arm.run(goal).error_string
    arm.assert_holds()
    assert arm.enable(True).success
    assert arm.run(goal).error_code == 0
