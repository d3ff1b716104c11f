"""The planner node as a process, with no mirror."""

import math
import signal

import numpy as np
import psutil
import pytest
from cyton_grasp_msgs.action import Pick, Place
from cyton_grasp_msgs.msg import GraspAttempt, Mesh, Status
from cyton_grasp_msgs.srv import EvaluateGrasp, PlanGrasps, SolveIk
from geometry_msgs.msg import Pose, PoseStamped, Quaternion
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from visualization_msgs.msg import Marker, MarkerArray

from support.planner import (
    FIRST_START,
    assert_status,
    block,
    cube,
    matrix,
    stamped,
    start_planner,
    xyz,
)
from support.ros import Client

POSE = stamped("camera", (0.3, -0.2, 1.1), (0.4, -0.9, 2.0))
UNTURNED = PoseStamped(pose=Pose(orientation=Quaternion(w=0.0)))


@pytest.fixture(scope="module")
def ros():
    with start_planner("alone", tf_timeout=0.1) as planner, Client("alone") as client:
        planner.wait_for_output("Ready to plan", FIRST_START)
        yield client


def plan(ros, **fields):
    return ros.call(PlanGrasps, "plan_grasps", **{"mesh": cube(), "pose": POSE} | fields)


def evaluate(ros, **fields):
    return ros.call(EvaluateGrasp, "evaluate_grasp", **{"mesh": cube(), "pose": POSE} | fields)


def test_contacts_lie_on_the_posed_mesh_in_the_requests_frame(ros):
    reply = plan(ros, friction=0.7)
    assert_status(reply, Status.OK)
    assert len(reply.grasps) == 10
    cube_from_camera = np.linalg.inv(matrix(POSE.pose))
    for grasp in reply.grasps:
        assert grasp.pose.header.frame_id == grasp.pregrasp_pose.header.frame_id == "camera"
        assert grasp.epsilon > 0
        assert np.linalg.norm(xyz(grasp.pose.pose.position) - xyz(POSE.pose.position)) < 0.05
        for contact in grasp.contacts:
            point = (cube_from_camera @ [*xyz(contact.position), 1])[:3]
            normal = cube_from_camera[:3, :3] @ xyz(contact.normal)
            assert np.abs(point).max() == pytest.approx(0.008, abs=3e-4)
            assert normal @ point < -0.007
            assert contact.friction == 0.7


def test_a_seed_repeats_its_grasps(ros):
    first, again, other = (plan(ros, count=2, seed=seed).grasps for seed in (1, 1, 2))
    assert len(first) == 2
    assert [g.pose.pose for g in first] == [g.pose.pose for g in again]
    assert [g.pose.pose for g in first] != [g.pose.pose for g in other]


def test_obstacles_count_for_their_own_request_only(ros):
    place, floor = stamped("bench", (1, 2, 3)), block([1.0, 1.0, 0.2], (1, 2, 3 - 0.108))
    heights = [
        [g.pose.pose.position.z - 3 for g in plan(ros, pose=place, count=30, obstacles=o).grasps]
        for o in ([floor], [])
    ]
    assert min(heights[0]) > -0.008 > min(heights[1])


def test_evaluating_a_planned_grasp_finds_it_again(ros):
    grasp = plan(ros).grasps[0]
    reply = evaluate(ros, hand_pose=grasp.pose, joints=grasp.pregrasp_joints)
    assert_status(reply, Status.OK)
    assert reply.force_closure
    assert reply.grasp.epsilon == pytest.approx(grasp.epsilon, rel=0.05)
    assert matrix(reply.grasp.pose.pose) == pytest.approx(matrix(grasp.pose.pose))


def test_evaluating_a_miss_and_a_collision(ros):
    miss = evaluate(ros, hand_pose=stamped("camera"))
    assert_status(miss, Status.OK, "no force closure")
    assert not miss.force_closure
    assert not miss.grasp.contacts
    assert_status(evaluate(ros, hand_pose=POSE), Status.NO_SOLUTION, "inside")


def test_a_late_joiner_gets_markers_of_the_best_grasp(ros):
    contacts = [contact.position for contact in plan(ros, count=3, seed=9).grasps[0].contacts]

    def shows_them(array):
        return any(m.ns == "contacts" and m.points == contacts for m in array.markers)

    markers = ros.receive(MarkerArray, "grasp_markers", shows_them, latched=True).markers
    assert markers[0].action == Marker.DELETEALL
    assert {m.header.frame_id for m in markers} == {"camera"}
    assert {m.ns for m in markers[1:]} == {"approaches", "hand", "contacts", "normals"}


def altered(field, index, value):
    mesh = cube()
    getattr(mesh, field)[index] = value
    return mesh


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"mesh": Mesh()}, "all are empty"),
        ({"mesh": altered("vertices", 4, math.nan)}, "vertex 1"),
        ({"mesh": altered("vertices", 4, 1e200)}, "1e+200"),
        ({"mesh": altered("faces", 7, 99)}, "face 2"),
        ({"mesh": cube(16.0)}, "metres"),
        ({"pose": UNTURNED}, "zero quaternion"),
        ({"pose": stamped("a", (math.nan, 0, 0))}, "pose.pose.position"),
        ({"hand": "claw"}, "unknown hand 'claw'"),
        ({"hand": "table"}, "Known: cyton_gripper"),
        ({"hand": "models/cyton_gripper.urdf"}, "unknown hand"),
        ({"frame_id": "moon"}, "'moon'"),
        ({"count": 2**32 - 1}, "count"),
        ({"time_limit": 1e9}, "time_limit"),
        ({"time_limit": -1.0}, "time_limit"),
        ({"friction": math.nan}, "friction"),
        ({"obstacles": [block([1.0, -1.0, 1.0], (0, 0, 0))]}, "obstacles[0].shapes[0]"),
    ],
)
def test_a_bad_plan_request_is_told_its_cause(ros, fields, cause):
    reply = plan(ros, **fields)
    assert_status(reply, Status.INVALID_REQUEST, cause)
    assert not reply.grasps


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"joints": JointState(name=["thumb"], position=[0.0])}, "unknown joint 'thumb'"),
        ({"joints": JointState(name=["gripper"], position=[20.0])}, "limits"),
        ({"joints": JointState(name=["gripper"], position=[math.nan])}, "nan"),
        ({"joints": JointState(name=["gripper"])}, "0 positions"),
        ({"joints": JointState(name=["gripper"] * 2, position=[0.01] * 2)}, "twice"),
        ({"hand_pose": UNTURNED}, "hand_pose.pose.orientation"),
        ({"hand_pose": stamped("moon")}, "'moon'"),
    ],
)
def test_a_bad_evaluate_request_is_told_its_cause(ros, fields, cause):
    assert_status(evaluate(ros, **fields), Status.INVALID_REQUEST, cause)


def test_an_object_too_big_gets_counts_by_reason(ros):
    assert_status(plan(ros, mesh=cube(0.3)), Status.NO_SOLUTION, "Rejected: ")
    assert_status(plan(ros), Status.OK)


def test_whatever_needs_the_scene_says_that_there_is_no_mirror(ros):
    attempts = ros.record(GraspAttempt, "grasp_attempt")
    goal = ros.send_goal(Pick, "pick", body="d6", seed=4)
    assert_status(ros.call(SolveIk, "solve_ik"), Status.UNAVAILABLE, "mirror")
    assert_status(ros.result(goal).result, Status.UNAVAILABLE, "mirror")
    goal = ros.send_goal(Place, "place")
    assert_status(plan(ros, reachable_only=True), Status.UNAVAILABLE, "mirror")
    assert_status(ros.result(goal).result, Status.UNAVAILABLE, "mirror")
    assert [(a.body, a.seed, a.status.code) for a in attempts] == [("d6", 4, Status.UNAVAILABLE)]


def test_long_searches_block_nothing_and_end_with_the_node():
    with start_planner("busy", max_running=2, max_waiting=30) as planner, Client("busy") as ros:
        planner.wait_for_output("Ready to plan", FIRST_START)
        assert_status(plan(ros), Status.OK)
        client = ros.node.create_client(PlanGrasps, "plan_grasps", qos_profile=QoSProfile(depth=64))
        ros.wait_until(client.service_is_ready)
        request = PlanGrasps.Request(mesh=cube(), time_limit=60.0)
        searches = [client.call_async(request) for _ in range(33)]
        ros.wait_until(searches[-1].done)
        assert_status(searches.pop().result(), Status.BUSY)
        assert_status(evaluate(ros, hand_pose=stamped("camera")), Status.OK)
        assert not any(search.done() for search in searches)

        planner.popen.send_signal(signal.SIGINT)
        ros.wait_until(lambda: any(search.done() for search in searches))
        assert planner.stop(signal.SIGINT) == 0
        ros.wait_until(lambda: all(search.done() for search in searches))
        for search in searches:
            assert_status(search.result(), Status.UNAVAILABLE, "shutting down")
        assert "Traceback" not in planner.output


def test_a_signal_during_start_up_ends_it_quietly(ros):
    with start_planner("early") as planner:
        ros.wait_until(lambda: psutil.Process(planner.pid).net_connections("udp"))
        assert planner.stop(signal.SIGINT) == 0
        assert "Traceback" not in planner.output


@pytest.mark.parametrize(("name", "value"), [("frame_prefix", 3), ("max_running", 0)])
def test_a_bad_parameter_is_named(name, value):
    with start_planner("wrong", **{name: value}) as planner:
        assert planner.wait(FIRST_START) == 2
        assert name in planner.output
