"""`plan_motion` and the `move` command, with the real planner, mirror and simulator."""

import contextlib
import json

import numpy as np
import pytest
from cyton_grasp_msgs.msg import MirrorState, Status
from cyton_grasp_msgs.srv import PlanMotion
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import JointState

from support.planner import FIRST_START, assert_status, start_planner
from support.processes import CYTON_GRASP, Process, start_node
from support.ros import Client

_PATIENT = {"time_limit": 50.0}


@pytest.fixture(scope="module")
def ros():
    with contextlib.ExitStack() as stack:
        start = stack.enter_context
        planner = start(start_planner(namespace="moves"))
        start(start_node("cyton_sim_bridge", "mirror", namespace="moves", drive_real=False))
        start(start_node("cyton_sim_bridge", "simulator", namespace="moves"))
        client = start(Client("moves"))
        planner.wait_for_output("Ready to plan", FIRST_START)
        client.receive(MirrorState, "mirror/state", lambda state: state.at_target)
        yield client


def plan(ros, **fields):
    return ros.call(PlanMotion, "plan_motion", timeout=120, **fields)


def test_bad_requests_are_named(ros):
    goal = JointState(name=["shoulder_roll"], position=[0.5])
    for fields, code, text in (
        ({}, Status.INVALID_REQUEST, "give one of goal_joints"),
        (
            {"goal_joints": goal, "limits": "joints: {}"},
            Status.INVALID_REQUEST,
            "limits: 'version'",
        ),
        ({"goal_joints": goal, "speed": 3.0}, Status.INVALID_REQUEST, "speed"),
        ({"goal_joints": goal, "duration": 0.1, **_PATIENT}, Status.NO_SOLUTION, "shoulder_roll"),
    ):
        assert_status(plan(ros, **fields), code, text)


def test_the_command_moves_the_arm_and_the_service_plans_a_line_from_there(ros):
    goal = [0.8, 0.9, 0, 0.6, 0, 0.4, 0]
    words = "move", "--namespace=moves", "--time=50", f"--joints={','.join(map(str, goal))}"
    with Process(CYTON_GRASP, *words, "--json") as command:
        assert command.wait(180) == 0
        printed = next(line for line in command.output.splitlines() if line.startswith("{"))
    assert json.loads(printed)["limit_shares"]["speed"] > 0.99
    state = ros.receive(MirrorState, "mirror/state", lambda state: state.at_target)
    np.testing.assert_allclose(state.simulated[:7], goal, atol=0.01)

    lower = PoseStamped(pose=state.target_tool)
    lower.pose.position.z -= 0.01
    reply = plan(ros, goal_pose=lower, straight=True, **_PATIENT)
    assert reply.status.code == Status.OK, reply.status.message
    line = np.array([[p.position.x, p.position.y, p.position.z] for p in reply.tool_path.poses])
    np.testing.assert_allclose(np.ptp(line, axis=0), [0, 0, 0.01], atol=1e-5)
    assert len(reply.trajectory.points) == len(line)
