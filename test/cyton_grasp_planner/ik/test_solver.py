from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.spatial.distance import pdist

from cyton_grasp_planner.bench.ik import other_arm
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import difference, from_position, from_rpy
from cyton_grasp_planner.ik.solver import IkSolver
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.kinematics.jacobian import jacobian
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from support.arms import box_world, odd_arm, panda, random_postures

BASE = from_rpy((0.4, -1, 0.2), (0.2, 0.1, 2))
BENT = np.array([0.2, 0.8, -0.3, 0.8, 0.2, 0.4, -0.1, 0.01])


@pytest.fixture
def alpha():
    return box_world().arm.robot


@pytest.fixture(params=["alpha", "panda", "odd", "UR-like", "SCARA", "telescopic"])
def robot(request, alpha):
    if request.param not in ("alpha", "panda", "odd"):
        return other_arm(request.param)
    if request.param == "panda":
        return panda(request.getfixturevalue("shared"))
    return alpha if request.param == "alpha" else odd_arm(1)


def assert_solves(solver, postures, poses):
    lower, upper = solver.robot.limits
    assert ((postures >= lower) & (postures <= upper)).all()
    reached = link_pose(solver.robot, postures, solver.tip, BASE)
    assert np.max([difference(*pair) for pair in zip(reached, poses, strict=True)]) < 1.001e-6


def test_finds_poses_that_forward_kinematics_made(robot):
    solver = IkSolver(robot, frame_from_base=BASE)
    poses = link_pose(robot, random_postures(robot, 1000), solver.tip, BASE)
    postures, solved = solver.solve_many(poses)
    assert solved.all()
    assert_solves(solver, postures, poses)


@pytest.mark.parametrize("tip", ["base_link", "link1", "link4", "link6", "left_finger"])
def test_solves_for_any_link(alpha, tip):
    solver = IkSolver(alpha, tip, BASE)
    poses = link_pose(alpha, random_postures(alpha, 100), tip, BASE)
    assert_solves(solver, solver.solve_many(poses)[0], poses)


def test_solves_the_stretched_arm_and_joints_on_their_limits(alpha):
    postures = random_postures(alpha, 60)
    postures[0], postures[1:30, 3], postures[30:, 5] = 0, alpha.limits[1, 3], alpha.limits[0, 5]
    solver, poses = IkSolver(alpha, frame_from_base=BASE), link_pose(alpha, postures, "tool", BASE)
    assert_solves(solver, solver.solve_many(poses)[0], poses)


def test_half_a_turn_is_not_mistaken_for_none():
    hinge = Joint("hinge", "revolute", "a", "b", axis=(0, 0, 1))
    solver = IkSolver(Robot("hinge", (Link("a"), Link("b")), (hinge,)), attempts=1)
    assert abs(solver.solve(np.diag([-1.0, -1, 1, 1]))[0]) == pytest.approx(np.pi)
    assert solver.solve(from_rpy((0, 0, 0), (0, 0, 0.3)), [20.0]) == pytest.approx(0.3 + 6 * np.pi)


def test_unreachable_poses_have_no_solution(alpha):
    solver = IkSolver(alpha)
    far, folded = from_position((0, 0, 0.6)), from_position((0, 0, 0.1))
    postures, solved = solver.solve_many([far, link_pose(alpha, BENT, "tool"), folded])
    assert solved.tolist() == [False, True, False]
    assert np.isnan(postures[[0, 2]]).all()
    assert solver.solve(far) is solver.nearest(folded) is None
    assert solver.solutions(far).shape == solver.solve_many([])[0].shape == (0, 8)


def test_joints_off_the_chain_keep_their_start(alpha):
    assert IkSolver(alpha).solve(link_pose(alpha, alpha.rest, "tool"), BENT)[7] == BENT[7]


def test_nearest_is_no_farther_than_a_known_solution(robot):
    solver = IkSolver(robot, frame_from_base=BASE)
    known = random_postures(robot, 40)
    starts = np.clip(known + np.random.default_rng(1).normal(0, 0.1, known.shape), *robot.limits)
    poses = link_pose(robot, known, solver.tip, BASE)
    found = np.array([solver.nearest(*pair) for pair in zip(poses, starts, strict=True)])
    assert_solves(solver, found, poses)
    excess = np.linalg.norm(found - starts, axis=1) - np.linalg.norm(known - starts, axis=1)
    assert excess.max() < 1e-3


def test_nearest_cannot_be_improved_along_the_self_motion(alpha):
    start = BENT + [0.2, -0.2, 0.3, 0.1, -0.2, 0.1, 0.2, 0]
    found = IkSolver(alpha).nearest(link_pose(alpha, BENT, "tool"), start)
    assert np.abs((found - start) @ null_space(jacobian(alpha, found, "tool"))).max() < 5e-3


def test_solutions_are_distinct_and_ordered(alpha):
    solver, pose = IkSolver(alpha, frame_from_base=BASE), link_pose(alpha, BENT, "tool", BASE)
    found = solver.solutions(pose, alpha.rest, count=6)
    assert_solves(solver, found, [pose] * 6)
    assert pdist(found).min() > 0.15
    assert (np.diff(np.linalg.norm(found - alpha.rest, axis=1)) >= 0).all()


@pytest.mark.parametrize(("name", "branches"), [("UR-like", 8), ("SCARA", 2)])
def test_diverse_solutions_are_all_the_branches_of_an_arm_with_none_to_spare(name, branches):
    robot = other_arm(name)
    posture = np.array([0.3, -1.2, 1.4 if branches == 8 else 0.1, -1.0, 1.0, 0.5])[
        : len(robot.driven)
    ]
    solver = IkSolver(robot, frame_from_base=BASE)
    pose = link_pose(robot, posture, solver.tip, BASE)
    found = solver.diverse(pose, posture, count=20)
    assert_solves(solver, found, [pose] * branches)
    np.testing.assert_allclose(found[0], posture, atol=1e-5)


def test_diverse_solutions_are_spread_and_pass_the_callers_test(shared):
    robot = panda(shared)
    solver, pose = IkSolver(robot), link_pose(robot, robot.rest, "panda_hand")
    assert pdist(solver.diverse(pose)).min() > 2 * pdist(solver.solutions(pose)).min()
    found = solver.diverse(pose, count=5, accept=lambda posture: posture[0] > 0.5)
    assert len(found) == 5 and (found[:, 0] > 0.5).all()
    assert solver.diverse(pose, accept=lambda _: False).shape == (0, 8)


def test_a_result_depends_on_neither_batch_nor_thread(alpha):
    solver, poses = IkSolver(alpha), link_pose(alpha, random_postures(alpha, 200), "tool")
    with ThreadPoolExecutor(3) as pool:
        singly = list(pool.map(lambda pose: solver.solve(pose, seed=-5), poses))
    np.testing.assert_array_equal(singly, solver.solve_many(poses, seed=-5)[0])
    assert not np.array_equal(singly, solver.solve_many(poses, seed=6)[0])


@pytest.mark.parametrize("keep", [True, False])
def test_a_line_is_straight_between_its_postures_too(alpha, keep):
    offset = BASE[:3, :3] @ [-0.01, 0.0, 0.02]
    path = IkSolver(alpha, frame_from_base=BASE).line(BENT, offset, keep_orientation=keep)
    dense = np.linspace(path[:-1], path[1:], 4, endpoint=False, axis=1).reshape(-1, 8)
    poses = link_pose(alpha, np.vstack([dense, path[-1]]), "tool", BASE)
    moved = poses[:, :3, 3] - poses[0, :3, 3]
    np.testing.assert_allclose(moved, np.linspace(0, offset, len(poses)), atol=5e-5)
    assert (difference(poses[0], poses[-1])[1] < 2e-6) == keep


def test_a_line_that_leaves_the_workspace_is_refused(alpha):
    assert IkSolver(alpha).line(BENT, (0.3, 0, 0), keep_orientation=False) is None


def test_default_tip_is_the_tool_or_where_the_fingers_fork(alpha, shared):
    assert IkSolver(alpha).tip == IkSolver(replace(alpha, arm=None)).tip == "tool"
    assert IkSolver(replace(panda(shared), arm=None)).tip == "panda_hand"
    assert IkSolver(replace(odd_arm(0), arm=None)).tip == "l9"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda robot: IkSolver(robot, "tol"), "Did you mean 'tool'"),
        (lambda robot: IkSolver(robot, tolerance=np.nan), "tolerance"),
        (lambda robot: IkSolver(robot, attempts=0), "attempts"),
        (lambda robot: IkSolver(robot).solve(np.full((4, 4), np.nan)), "finite"),
        (lambda robot: IkSolver(robot).solve([0.3, 0, 0]), "4x4"),
        (lambda robot: IkSolver(robot).solve(np.diag([2, 1, 1, 1])), "rotation"),
        (lambda robot: IkSolver(robot).solve(np.eye(4), [0, 0]), "8 finite joint values"),
        (lambda robot: IkSolver(robot).solve(np.eye(4), BENT * np.nan), "8 finite joint values"),
        (lambda robot: IkSolver(robot).solutions(np.eye(4), count=0), "count"),
        (lambda robot: IkSolver(robot).line(BENT, [np.inf, 0, 0]), "offset"),
    ],
)
def test_bad_input_is_named(alpha, call, message):
    with pytest.raises(InputError, match=message):
        call(alpha)
