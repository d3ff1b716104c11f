from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import null_space
from scipy.optimize import minimize, nnls

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.pose import difference, from_position
from cyton_grasp_planner.ik.hierarchy import Constraints, solve_levels
from cyton_grasp_planner.ik.projection import project
from cyton_grasp_planner.ik.settle import settle
from cyton_grasp_planner.ik.stack import TaskStack
from cyton_grasp_planner.ik.tasks import (
    Direction,
    Gaze,
    Manipulability,
    Pose,
    Position,
    Posture,
    Twist,
)
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.kinematics.jacobian import jacobian
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.scene import Held
from support.arms import Oracle, box_world, odd_arm, panda, random_postures, with_box

PERIOD = 0.02
BENT = np.array([0.1, 0.4, 0.1, 0.7, 0.1, 0.6, 0.1, 0.02])


@pytest.fixture
def arm(shared):
    return panda(shared)


def hand(robot, posture):
    return link_pose(robot, posture, robot.arm.tool)


def run(stack, tasks, posture, seconds):
    """The postures passed, which are checked against the limits."""
    robot, path = stack.linkage.robot, [np.array(posture)]
    for _ in range(round(seconds / PERIOD)):
        path.append(stack.step(tasks, path[-1], PERIOD).posture)
    assert ((path >= robot.limits[0]) & (path <= robot.limits[1])).all()
    speeds = np.array([joint.velocity for joint in robot.driven])
    assert (np.abs(np.diff(path, axis=0)) <= speeds * PERIOD * (1 + 1e-9)).all()
    return np.array(path)


def test_a_projection_meets_the_conditions_for_an_optimum():
    rng = np.random.default_rng(0)
    for _ in range(300):
        rows, goal = rng.normal(size=(16, 5)), rng.normal(0, 3, 5)
        rows[1], rows[2] = -rows[0], 2 * rows[3]
        floors = -rng.random(16) * (rng.random(16) < 0.7)
        point = project(rows, floors, goal, np.zeros(5))
        room = rows @ point - floors
        assert room.min() > -1e-9
        pushing = np.vstack([rows[room < 1e-8], np.zeros(5)])
        assert nnls(pushing.T, point - goal)[1] < 1e-7


def test_each_level_is_optimal_and_no_lower_one_changes_it():
    rng, caps = np.random.default_rng(0), np.full(6, np.inf)
    for _ in range(30):
        levels = [(rng.normal(size=(k, 6)), rng.normal(size=k)) for k in (2, 3, 4)]
        limits = Constraints.between(rng.normal(size=(7, 6)), -rng.random(7), 2 * rng.random(7))
        found = [
            solve_levels(levels[:n], limits, np.zeros(6), caps, 1e-4, 0)[-1] for n in (1, 2, 3)
        ]
        assert min((limits.rows @ x - limits.floors).min() for x in found) > -1e-9
        for k in (0, 1):
            assert_allclose(levels[k][0] @ found[2], levels[k][0] @ found[k], atol=1e-9)
        (above, _), (matrix, wanted) = levels[:2]
        best = minimize(
            lambda x, a=matrix, b=wanted: ((a @ x - b) ** 2).sum(),
            found[0],
            constraints=[
                {"type": "ineq", "fun": lambda x, c=limits: c.rows @ x - c.floors + 1e-9},
                {"type": "eq", "fun": lambda x, a=above, x0=found[0]: a @ (x - x0)},
            ],
        )
        assert ((matrix @ found[1] - wanted) ** 2).sum() < best.fun + 1e-4


@pytest.mark.parametrize("robot", [box_world().arm.robot, odd_arm(1)], ids=["alpha", "odd"])
def test_each_tasks_rows_are_the_slope_of_its_error(robot):
    stack, posture = TaskStack(robot, margin=None), random_postures(robot, 1)[0]
    pose, state = hand(robot, posture), stack.state(posture)
    motion = np.random.default_rng(0).normal(0, 1e-6, len(stack.speeds))
    axis = np.array([1.0, 2.0, -1.0])
    ahead = pose[:3, :3] @ axis
    aims = Direction(ahead, axis=axis), Gaze(pose[:3, 3] + 0.1 * ahead, axis=axis)
    for task in (Pose(pose), Position(pose[:3, 3]), Posture(posture), *aims):
        later = task.equations(stack.state(state.moved(motion)))
        assert_allclose(-later.error, task.equations(state).jacobian @ motion, atol=1e-9)


def test_lower_tasks_move_the_joints_but_not_the_tool(arm):
    stack, rng, spent = TaskStack(arm, margin=None), np.random.default_rng(0), []
    for posture, wish in random_postures(arm, 60).reshape(30, 2, -1):
        top = Position(hand(arm, posture)[:3, 3] + rng.normal(0, 0.02, 3))
        lower = [Gaze(rng.normal(size=3)), Manipulability(), Posture(wish)]
        alone, all_ = (stack.step([top, *rest], posture, 0.002).posture for rest in ([], lower))
        assert difference(hand(arm, alone), hand(arm, all_))[0] < 1e-6
        spent.append(np.abs(alone - all_).max())
    assert np.median(spent) > 2e-3


@pytest.mark.parametrize("order", [1, -1])
def test_the_first_of_two_rivals_wins(arm, order):
    goals = np.array([[0.4, 0.2, 0.4], [0.3, -0.3, 0.6]])[::order]
    tasks = [*map(Position, goals), Gaze((1, 0, 0))]
    pose = hand(arm, run(TaskStack(arm), tasks, arm.rest, 4.0)[-1])
    assert_allclose(pose[:3, 3], goals[0], atol=1e-5)
    sight = (1, 0, 0) - pose[:3, 3]
    assert_allclose(pose[:3, 2], sight / np.linalg.norm(sight), atol=1e-4)


def test_a_posture_takes_up_the_self_motion_and_comes_to_rest(arm):
    pose, wish = hand(arm, arm.rest), arm.posture({"panda_joint1": 1.2})
    path = run(TaskStack(arm), [Pose(pose), Posture(wish)], arm.rest, 4.0)
    assert max(difference(each, pose)[0] for each in hand(arm, path)) < 5e-5
    assert np.abs(path[-1] - path[0]).max() > 0.2
    assert (
        np.abs((path[-1] - wish) @ null_space(jacobian(arm, path[-1], "panda_hand"))).max() < 5e-3
    )


def test_manipulability_rises_under_a_position(arm):
    start = arm.posture({"panda_joint1": 1.0, "panda_joint3": -1.2, "panda_joint5": 1.4})
    path = run(TaskStack(arm), [Position(hand(arm, start)[:3, 3]), Manipulability()], start, 5.0)
    measures = [np.linalg.svd(jacobian(arm, q, "panda_hand"))[1].prod() for q in path[::25]]
    assert measures[-1] > 1.3 * measures[0]
    assert np.diff(measures).min() > -1e-5
    assert_allclose(hand(arm, path[-1])[:3, 3], hand(arm, start)[:3, 3], atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_an_arm_that_is_stretched_out_of_reach_does_not_shake(arm, seed):
    goal = np.random.default_rng(seed).normal((1, 0, 1), 0.3)
    path = run(TaskStack(arm), [Position(goal), Direction((0, 0, -1)), Posture({})], arm.rest, 5.0)
    assert np.diff(np.linalg.norm(hand(arm, path)[:, :3, 3] - goal, axis=1)).max() < 1e-4
    assert np.abs(np.diff(path[-50:], 2, axis=0)).max() < 1e-4


def test_a_speed_limit_slows_a_twist_without_turning_it(arm):
    twist = np.array([1.0, 2.0, -1.0, 0.0, 3.0, 0.0])
    velocity = TaskStack(arm, speed=0.1).step([Twist(twist)], arm.rest, 0.001).velocity
    made = jacobian(arm, arm.rest, "panda_hand") @ velocity
    assert 0.01 < made[0] < 0.2
    assert_allclose(made, made[0] * twist, atol=2e-4)


def test_the_hand_slides_along_a_thin_plate_that_it_may_not_near(arm):
    world = with_box(World((PlacedRobot("arm", arm),)), "plate", (0.5, 1, 0.001), (0.5, 0, 0.3))
    stack, oracle = TaskStack(world, margin=0.01), Oracle(world)
    tasks = [Position((0.5, 0.2, 0.1)), Posture(arm.rest)]
    path = run(stack, tasks, arm.rest, 3.0)
    pairs = [pair for pair in oracle.pairs if pair[1] == "plate"]
    assert 0.01 - 1e-6 < oracle.distance(path[::3], pairs) < 0.0105
    assert_allclose(hand(arm, path[-1])[:2, 3], (0.5, 0.2), atol=0.03)
    assert stack.step(tasks, path[-1], PERIOD).blocked[1] == "plate"


def test_the_arm_does_not_fold_into_itself(arm):
    oracle, tasks = Oracle(World((PlacedRobot("arm", arm),))), [Position((0, 0, 0.2))]
    assert oracle.collisions(run(TaskStack(arm, margin=None), tasks, arm.rest, 2.0)[::10])
    assert oracle.distance(run(TaskStack(arm), tasks, arm.rest, 2.0)[::10], oracle.pairs) > 0.00499


def test_a_held_body_keeps_its_distance_too():
    world, held = box_world(), ("d20", from_position((0, 0, 0.03)))
    path = run(TaskStack(world, held=held), [Position((0.3, 0, 0))], BENT, 4.0)
    assert 0.00499 < Oracle(world, Held(*held)).distance(path[::4], [("d20", "table")]) < 0.006


def test_an_arm_that_starts_in_a_body_leaves_it_with_its_hand_in_place(arm):
    elbow = link_pose(arm, arm.rest, "panda_link4")[:3, 3]
    world = with_box(World((PlacedRobot("arm", arm),)), "post", (0.1,) * 3, elbow + (0, 0.11, 0))
    oracle, pose = Oracle(world), hand(arm, arm.rest)
    assert oracle.collisions([arm.rest])
    path = run(TaskStack(world, retreat=0.05), [Pose(pose)], arm.rest, 2.0)
    assert oracle.distance(path[-1:], [p for p in oracle.pairs if p[1] == "post"]) > 0.00499
    assert max(difference(each, pose)[0] for each in hand(arm, path)) < 1e-3
    assert not TaskStack(world, retreat=0).step([Pose(pose)], arm.rest, PERIOD).velocity.any()


def test_a_joint_past_its_limit_comes_back_at_its_speed():
    robot = box_world().arm.robot
    past = BENT + np.eye(8)[6] * (robot.limits[1, 6] + 0.1)
    assert_allclose(TaskStack(robot).step([], past, PERIOD).velocity, -np.eye(8)[6], atol=1e-9)


@pytest.mark.parametrize("name", ["alpha", "panda", "odd"])
def test_settling_finds_what_some_posture_meets(request, name):
    robot = odd_arm(1) if name == "odd" else box_world().arm.robot
    robot = request.getfixturevalue("arm") if name == "panda" else robot
    stack = TaskStack(robot, margin=None)
    for pose in hand(robot, random_postures(robot, 6)):
        tasks = [Position(pose[:3, 3]), Gaze(pose[:3, 3] + pose[:3, 2]), Posture(robot.rest)]
        found = settle(stack, tasks)
        assert found.met
        assert_allclose(hand(robot, found.posture)[:3, 2:], pose[:3, 2:], atol=3e-6)


def test_settling_gives_up_the_lower_task_and_names_what_blocks_it():
    world = box_world()
    robot, base = world.arm.robot, base_pose(world, world.arm.name)
    goal = link_pose(robot, BENT, "tool", base)[:3, 3]
    found = settle(TaskStack(world), [Position(goal), Direction((-1, 0, 0))], attempts=3)
    assert not found.met
    assert found.misses[0] < 1e-6 < 0.5 < found.misses[1]
    with pytest.raises(NoSolutionError, match="too near crate"):
        settle(TaskStack(with_box(world, "crate", (3, 3, 3), goal)), [], attempts=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda robot: TaskStack(robot, joints=["knee"]), "'knee'"),
        (lambda robot: TaskStack(robot, margin=-1), "margin"),
        (lambda robot: TaskStack(robot, speed=np.nan), "speed"),
        (lambda robot: TaskStack(replace(box_world(), bodies=()), touching=["d6"]), "'d6'"),
        (lambda robot: TaskStack(robot).step([], BENT, 0), "period"),
        (lambda robot: TaskStack(robot).step([], BENT[:3], PERIOD), "8 finite"),
        (lambda robot: TaskStack(robot).step([Gaze((0, 0, 1), "eye")], BENT, PERIOD), "'eye'"),
        (lambda robot: TaskStack(robot).step([Posture({"gripper": 9})], BENT, PERIOD), "limits"),
        (lambda robot: Direction((0, 0, 0)), "no direction"),
        (lambda robot: Position((0, np.inf, 0)), "finite"),
        (lambda robot: Pose(np.eye(3)), "4x4"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(box_world().arm.robot)
