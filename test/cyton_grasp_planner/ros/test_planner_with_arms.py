"""The planner node with the real mirror, driver and simulator, each in its own process."""

import contextlib
import math
import signal

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from cyton_grasp_msgs.action import GoToTarget, Pick, Place
from cyton_grasp_msgs.msg import BodyPoses, GraspAttempt, MirrorState, Scene, Status
from cyton_grasp_msgs.srv import EditScene, EvaluateGrasp, PlanGrasps, SolveIk
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState, PointCloud2, PointField
from std_srvs.srv import SetBool, Trigger

from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.perception.camera import Camera
from cyton_grasp_planner.perception.clouds import depth_to_points
from cyton_grasp_planner.perception.images import fill_cloud
from cyton_grasp_planner.perception.rendering import Renderer, look_at, world_items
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
from support.processes import start_node
from support.ros import Client

BASE = np.array([0.03, 0.0, 0.43])  # Of the arm, in the box world.
D6 = np.array([0.357, -0.125, 0.408])


@contextlib.contextmanager
def graph(namespace, *, simulator):
    where = {"namespace": namespace, "frame_prefix": "a/"}
    with contextlib.ExitStack() as stack:
        start = stack.enter_context
        planner = start(start_planner(**where))
        start(start_node("cyton_hw_driver", "driver", namespace=namespace))
        mirror = start(start_node("cyton_sim_bridge", "mirror", drive_sim=simulator, **where))
        if simulator:
            start(start_node("cyton_sim_bridge", "simulator", **where))
        ros = start(Client(namespace))
        planner.wait_for_output("Ready to plan", FIRST_START)
        ros.receive(MirrorState, "mirror/state", lambda state: state.at_target)
        yield ros, planner, mirror


@pytest.fixture(scope="module")
def ros():
    with graph("arms", simulator=True) as (client, _, _):
        yield client


def state(ros):
    return ros.receive(MirrorState, "mirror/state")


def true_position(ros, body):
    poses = ros.receive(BodyPoses, "sim/scene")
    return xyz(poses.poses[poses.names.index(body)].position)


def held(ros):
    return [b.name for b in ros.receive(Scene, "scene", latched=True).bodies if b.held_by]


def a_grasp_in_reach(ros):
    reply = ros.call(PlanGrasps, "plan_grasps", body="d6", reachable_only=True, count=1)
    return reply.grasps[0].pose


def pick_until_moving(ros, body):
    """Send a pick, and return its handle once the arm has left where it stood."""
    before = np.array(state(ros).real[:7])
    goal = ros.send_goal(Pick, "pick", body=body)
    moving = ros.receive(
        MirrorState, "mirror/state", lambda s: s.stopped or np.abs(s.real[:7] - before).max() > 0.05
    )
    assert not moving.stop_reason
    return goal


def assert_arm_halts_short_of(ros, goal):
    def still():
        before = state(ros).real
        ros.spin(0.5)
        return state(ros).real == before

    ros.wait_until(still)
    assert state(ros).target == pytest.approx(state(ros).real, abs=0.02)
    assert np.linalg.norm(xyz(state(ros).real_tool.position) - goal) > 0.04
    assert not held(ros)


def test_grasps_on_a_body_keep_off_the_table_in_any_fixed_frame(ros):
    world, base = (
        ros.call(PlanGrasps, "plan_grasps", body="d6", frame_id=frame).grasps
        for frame in ("", "a/base_link")
    )
    assert len(world) == 10
    for grasp in world:
        assert grasp.pose.header.frame_id == "a/world"
        assert grasp.pose.pose.position.z > 0.4
        assert all(np.linalg.norm(xyz(c.position) - D6) < 0.015 for c in grasp.contacts)
    assert base[0].pose.header.frame_id == "a/base_link"
    for contact in base[0].contacts:
        assert np.linalg.norm(xyz(contact.position) + BASE - D6) < 0.015
    again = ros.call(EvaluateGrasp, "evaluate_grasp", body="d6", hand_pose=base[0].pose)
    assert again.force_closure
    assert again.grasp.pose.header.frame_id == "a/base_link"


def test_a_requests_obstacle_joins_the_scene_for_that_request(ros):
    lid = block([0.2, 0.2, 0.01], D6 + [0, 0, 0.014])
    reply = ros.call(PlanGrasps, "plan_grasps", body="d6", obstacles=[lid])
    assert_status(reply, Status.NO_SOLUTION, "Rejected: ")
    assert_status(ros.call(PlanGrasps, "plan_grasps", body="d6"), Status.OK)


def test_reachable_grasps_on_a_mesh_have_joints_that_reach_them(ros):
    pose, robot = stamped("a/base_link", (0.35, 0.0, 0.03)), load_robot("cyton_alpha")
    reply = ros.call(PlanGrasps, "plan_grasps", mesh=cube(), pose=pose, reachable_only=True)
    assert_status(reply, Status.OK)
    for grasp in reply.grasps:
        solved = ros.call(SolveIk, "solve_ik", pose=grasp.pose, tip="gripper_palm")
        assert_status(solved, Status.OK)
        assert "gripper" not in solved.joints.name
        posture = robot.posture(dict(zip(solved.joints.name, solved.joints.position, strict=True)))
        reached = link_pose(robot, posture, "gripper_palm")
        assert reached == pytest.approx(matrix(grasp.pose.pose), abs=1e-5)

    far = stamped("", (2.0, 0.0, 0.5))
    reply = ros.call(PlanGrasps, "plan_grasps", mesh=cube(), pose=far, reachable_only=True)
    assert_status(reply, Status.NO_SOLUTION, "out of reach")


def test_reachable_grasps_on_a_cloud_of_a_die_that_the_scene_has_too(ros):
    _, items, poses = world_items(load_world("box_world"))
    camera, eye = Camera.from_fov(160, 120, 0.5), look_at(np.add(D6, (0.05, 0.02, 0.25)), D6)
    depth = Renderer(items).render(camera, eye, poses, color=False).depth
    cloud = fill_cloud(
        PointCloud2(), transform_points(eye, depth_to_points(camera, depth)), PointField
    )
    cloud.header.frame_id = "a/world"
    point = PointStamped(point=stamped("", np.subtract(D6, BASE)).pose.position)
    point.header.frame_id = "a/base_link"
    fields = {"cloud": cloud, "target": point, "reachable_only": True, "count": 1}
    reply = ros.call(PlanGrasps, "plan_grasps", **fields)
    assert_status(reply, Status.OK, "on a table")
    assert all(np.linalg.norm(xyz(c.position) - D6) < 0.016 for c in reply.grasps[0].contacts)


def test_ik_gives_as_many_diverse_solutions_as_asked(ros):
    pose = a_grasp_in_reach(ros)
    pose.pose.position.z += 0.03
    fields = {"pose": pose, "tip": "gripper_palm", "avoid_collisions": True}
    one, many = (ros.call(SolveIk, "solve_ik", count=count, **fields) for count in (0, 2))
    assert (len(one.solutions), len(many.solutions)) == (1, 2)
    assert many.joints == many.solutions[0]
    assert list(many.joints.position) == pytest.approx(list(one.joints.position), abs=0.02)
    assert math.dist(many.solutions[1].position, many.joints.position) > 0.15
    assert_status(ros.call(SolveIk, "solve_ik", count=5000), Status.INVALID_REQUEST, "count")


def test_ik_avoids_collisions_only_when_asked(ros):
    pose = a_grasp_in_reach(ros)
    shut = JointState(name=["gripper"], position=[0.008])
    fields = {"pose": pose, "tip": "gripper_palm", "start": shut}
    assert_status(ros.call(SolveIk, "solve_ik", **fields), Status.OK)
    reply = ros.call(SolveIk, "solve_ik", avoid_collisions=True, **fields)
    assert_status(reply, Status.NO_SOLUTION, "d6")


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"pose": stamped("", (5, 0, 0))}, Status.NO_SOLUTION, "Out of reach"),
        ({"pose": stamped("world")}, Status.INVALID_REQUEST, "Did you mean 'a/world'"),
        ({"pose": stamped("a/tool", (5, 0, 0))}, Status.NO_SOLUTION, "Out of reach"),
        ({"tip": "nose"}, Status.INVALID_REQUEST, "unknown link 'nose'"),
        ({"start": JointState(name=["knee"], position=[0.0])}, Status.INVALID_REQUEST, "'knee'"),
    ],
)
def test_a_bad_ik_request_is_told_its_cause(ros, fields, code, cause):
    assert_status(ros.call(SolveIk, "solve_ik", **fields), code, cause)


def test_refused_goals_move_nothing_and_each_pick_is_recorded(ros):
    attempts, before = ros.record(GraspAttempt, "grasp_attempt"), state(ros).target
    reply = ros.call(PlanGrasps, "plan_grasps", body="d6", mesh=cube())
    assert_status(reply, Status.INVALID_REQUEST, "body and mesh are given")
    assert_status(ros.run_action(Place, "place"), Status.INVALID_REQUEST, "holds nothing")
    cases = [
        ({"body": "d7"}, Status.INVALID_REQUEST, "unknown body 'd7'"),
        ({"body": "d6", "lift": math.nan}, Status.INVALID_REQUEST, "lift"),
        ({"body": "d6", "lift": 80.0}, Status.INVALID_REQUEST, "lift"),
        ({"body": "d6", "friction": -1.0}, Status.INVALID_REQUEST, "friction"),
        ({"body": "table"}, Status.NO_SOLUTION, "fixed"),
    ]
    for fields, code, cause in cases:
        assert_status(ros.run_action(Pick, "pick", **fields), code, cause)
    ros.wait_until(lambda: len(attempts) == len(cases))
    assert [(a.body, a.status.code) for a in attempts] == [(c[0]["body"], c[1]) for c in cases]
    assert state(ros).target == before


@pytest.mark.parametrize(
    ("side", "position", "cause"),
    [(0.016, (2.0, 0.0, 0.5), "out of reach"), (0.08, (0.45, 0.0, 0.44), "Rejected: ")],
)
def test_a_body_out_of_reach_or_too_big_gets_counts(ros, side, position, cause):
    before = state(ros).target
    assert_status(ros.call(EditScene, "edit_scene", add=[block([side] * 3, position)]), Status.OK)
    result = ros.run_action(Pick, "pick", body="block")
    ros.call(EditScene, "edit_scene", remove=["block"])
    assert_status(result, Status.NO_SOLUTION, cause)
    assert state(ros).target == before


def test_a_stopped_mirror_or_a_disabled_arm_is_unavailable(ros):
    ros.call(Trigger, "stop")
    assert_status(ros.run_action(Pick, "pick", body="d6"), Status.UNAVAILABLE, "stopped")
    ros.call(Trigger, "resume")
    ros.call(SetBool, "real/enable", data=False)
    assert_status(ros.run_action(Pick, "pick", body="d6"), Status.UNAVAILABLE, "real")
    ros.call(SetBool, "real/enable", data=True)
    ros.receive(MirrorState, "mirror/state", lambda s: s.at_target)


def test_pick_lifts_the_die_and_place_puts_it_back(ros):
    attempts, feedback = ros.record(GraspAttempt, "grasp_attempt"), []
    home, start = state(ros).target[:7], true_position(ros, "d6")
    goal = ros.send_goal(Pick, "pick", feedback, body="d6", seed=3, lift=0.06)
    assert_status(ros.run_action(Pick, "pick", body="d8"), Status.BUSY, "pick")
    assert_status(ros.run_action(Place, "place"), Status.BUSY)
    assert_status(ros.call(PlanGrasps, "plan_grasps", body="d20"), Status.OK)
    ended = ros.result(goal)
    assert_status(ended.result, Status.OK)
    assert ended.status == GoalStatus.STATUS_SUCCEEDED
    stages = [message.stage for message in feedback]
    assert stages[-6:] == ["open", "travel", "approach", "close", "hold", "lift"]
    assert 0.04 < true_position(ros, "d6")[2] - start[2] < 0.075
    assert held(ros) == ["d6"]

    ros.wait_until(lambda: len(attempts) == 2)
    busy, attempt = attempts
    assert (busy.body, busy.status.code) == ("d8", Status.BUSY)
    assert (attempt.body, attempt.hand, attempt.seed) == ("d6", "cyton_gripper", 3)
    assert (attempt.lift, attempt.header.frame_id) == (0.06, "a/world")
    assert attempt.grasp == ended.result.grasp
    assert xyz(attempt.body_pose.position) == pytest.approx(start, abs=1e-3)

    assert_status(ros.run_action(Pick, "pick", body="d8"), Status.INVALID_REQUEST, "holds 'd6'")
    assert_status(ros.run_action(Place, "place", go_home=True), Status.OK)
    assert not held(ros)
    assert true_position(ros, "d6") == pytest.approx(start, abs=0.004)
    assert state(ros).target[:7] == pytest.approx(home, abs=0.005)


def test_cancel_stops_the_arm_and_the_next_pick_works(ros):
    goal = pick_until_moving(ros, "d8")
    ros.cancel(goal)
    ended = ros.result(goal)
    assert ended.status == GoalStatus.STATUS_CANCELED
    assert_status(ended.result, Status.CANCELED, "travel")
    assert_arm_halts_short_of(ros, true_position(ros, "d8"))

    goal = pick_until_moving(ros, "d8")
    ros.call(Trigger, "stop")
    assert_status(ros.result(goal).result, Status.FAILED, "stopped")
    ros.call(Trigger, "resume")

    assert_status(ros.run_action(Pick, "pick", body="d8"), Status.OK)
    assert true_position(ros, "d8")[2] > 0.455
    assert_status(ros.run_action(GoToTarget, "go_to_target", home=True), Status.OK)
    assert_status(ros.run_action(Place, "place"), Status.OK)
    assert true_position(ros, "d8")[2] < 0.41


def test_ten_rounds_of_clear_load_and_plan_all_answer(ros):
    names = [body.name for body in ros.receive(Scene, "scene", latched=True).bodies]
    for index in range(10):
        assert_status(ros.call(EditScene, "edit_scene", remove=names), Status.OK)
        cleared = ros.call(PlanGrasps, "plan_grasps", body=names[0])
        assert_status(cleared, Status.INVALID_REQUEST, "unknown body")
        side, center = 0.010 + 0.001 * index, (0.35, 0.02 * index, 0.5)
        part = block([side] * 3, center)
        assert_status(ros.call(EditScene, "edit_scene", add=[part]), Status.OK)
        names, reply = [part.name], ros.call(PlanGrasps, "plan_grasps", body=part.name, count=2)
        assert_status(reply, Status.OK)
        for contact in reply.grasps[0].contacts:
            assert np.abs(xyz(contact.position) - center).max() == pytest.approx(side / 2, abs=2e-4)


def test_a_pick_ends_when_the_planner_or_the_mirror_does():
    with graph("ends", simulator=False) as (ros, planner, mirror):
        goal = pick_until_moving(ros, "d6")
        result = goal.get_result_async()
        ros.spin(0.1)
        assert planner.stop(signal.SIGINT) == 0
        ros.wait_until(result.done)
        assert_status(result.result().result, Status.UNAVAILABLE, "shutting down")
        assert_arm_halts_short_of(ros, D6)
        assert_status(ros.run_action(GoToTarget, "go_to_target", home=True), Status.OK)

        with start_planner("ends", frame_prefix="a/") as second:
            second.wait_for_output("Ready to plan")
            goal = pick_until_moving(ros, "d6")
            mirror.stop(signal.SIGKILL)
            assert_status(ros.result(goal).result, Status.UNAVAILABLE, "mirror")
            assert_status(ros.call(PlanGrasps, "plan_grasps", mesh=cube()), Status.OK)
