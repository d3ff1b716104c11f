import threading
from itertools import pairwise

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.pose import difference, from_position, invert, transform_points
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.planner import plan_motion, solve_clear
from cyton_grasp_planner.motion.scene import ArmScene, Held
from support.arms import (
    Oracle,
    assert_within_limits,
    box_world,
    followed,
    odd_arm,
    panda,
    random_postures,
    with_box,
)

LEFT = np.array([0.8, 0.9, 0, 0.6, 0, 0.4, 0, 0.02])
RIGHT = LEFT * [-1, 1, 1, 1, 1, 1, 1, 1]


def tool_at(world, posture):
    return link_pose(world.arm.robot, posture, "tool", base_pose(world, "arm"))


def walled():
    return with_box(box_world(), "plate", (0.4, 0.001, 0.35), (0.45, 0, 0.575))


def cluttered(robot, size, seed):
    world, rng = World((PlacedRobot("arm", robot),)), np.random.default_rng(seed)
    for index in range(6):
        direction = rng.normal(size=3)
        sides = tuple(size * rng.permutation([0.002, 0.4, 0.4]))
        world = with_box(
            world, f"plate{index}", sides, size * direction / np.linalg.norm(direction)
        )
    return world


def assert_clear(world, start, goal, held=None, **options):
    trajectory = plan_motion(world, start, goal, held=held, time_limit=60, **options)
    postures = followed(world.arm.robot, trajectory, start)
    np.testing.assert_allclose(postures[-1], goal, atol=1e-12)
    assert_within_limits(world.arm.robot, trajectory)
    assert not Oracle(world, held).collisions(postures)
    return postures


@pytest.mark.parametrize("seed", range(3))
def test_goes_around_a_1_mm_plate_with_room_to_spare(seed):
    world, held = walled(), Held("d20", from_position((0, 0, 0.03)))
    oracle = Oracle(world, held)
    assert oracle.collisions(np.linspace(LEFT, RIGHT, 100))
    postures = assert_clear(world, LEFT, RIGHT, held, seed=seed)
    assert oracle.distance(postures[::3], [p for p in oracle.pairs if "plate" in p]) > 0.007


@pytest.mark.parametrize("name", ["alpha", "panda", "odd"])
def test_random_problems_that_need_a_detour(name, request):
    if name == "panda":
        world = cluttered(panda(request.getfixturevalue("shared")), 0.7, 0)
    else:
        world = walled() if name == "alpha" else cluttered(odd_arm(2), 0.45, 0)
    scene = ArmScene(world)
    free = [q for q in random_postures(scene.robot, 400) if not scene.obstruction([q])]
    problems = [ends for ends in pairwise(free) if scene.obstruction(ends)][:4]
    assert len(problems) == 4
    for start, goal in problems:
        assert_clear(world, start, goal)


def test_the_seed_decides_the_path():
    first, again, other = (plan_motion(walled(), LEFT, RIGHT, seed=s).positions for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_commands_only_the_joints_that_it_should():
    world, closed = box_world(), np.append(LEFT[:7], 0.0)
    assert plan_motion(world, LEFT, closed).final == {"gripper": 0.0}
    assert "gripper" not in plan_motion(world, LEFT, RIGHT).joint_names
    assert len(plan_motion(world, RIGHT, closed).joint_names) == 8
    assert plan_motion(world, LEFT, LEFT).times.tolist() == [0]


@pytest.mark.parametrize("depth", [-5e-4, 0.0, 5e-4, 3e-3])
def test_a_held_body_may_leave_a_contact_but_not_a_collision(depth):
    world = with_box(box_world(), "cube", (0.01,) * 3, (0, 0, 0), fixed=False)
    spot = tool_at(world, LEFT)[:3, 3] - [0, 0, 0.05]
    world = with_box(world, "shelf", (0.04, 0.04, 0.002), spot - [0, 0, 0.006 - depth])
    held = Held("cube", invert(tool_at(world, LEFT)) @ from_position(spot))
    rest = world.arm.robot.rest
    if depth > 1e-3:
        with pytest.raises(NoSolutionError, match="starts in collision: cube is inside shelf"):
            plan_motion(world, LEFT, rest, held=held)
        return
    postures = followed(world.arm.robot, plan_motion(world, LEFT, rest, held=held), LEFT)
    away = np.linalg.norm(postures - LEFT, axis=1) > 0.05
    assert not Oracle(world, held).collisions(postures[away])


def test_a_blocked_goal_is_named():
    with pytest.raises(NoSolutionError, match=r"goal is in collision: \w+ touches plate"):
        plan_motion(walled(), LEFT, (LEFT + RIGHT) / 2)


def test_a_sealed_way_is_named_and_can_be_cancelled():
    world = with_box(box_world(), "wall", (1, 0.001, 2), (0.66, 0, 0.5))
    for side in (-1, 1):
        world = with_box(world, f"lid{side}", (2, 2, 0.001), (0, side * 1.1, 0.72))
    world = with_box(world, "back", (1, 0.001, 2), (-0.6, 0, 0.5))
    low = np.array([0.8, 1.3, 0, 0.3, 0, 0, 0, 0.02])
    ends = low, low * np.sign(RIGHT)
    world = with_box(world, "roof", (2, 0.2, 0.001), (0, 0, 0.72))
    with pytest.raises(NoSolutionError, match=r"within 0.2 s: \w+ is blocked by (wall|lid|roof)"):
        plan_motion(world, *ends, time_limit=0.2)
    (cancel := threading.Event()).set()
    with pytest.raises(NoSolutionError, match="cancelled"):
        plan_motion(world, *ends, time_limit=1e6, cancel=cancel)


def test_solve_clear_moves_the_elbow_out_of_the_way():
    world, start = box_world(), np.array([0.3, 0.6, -1.0, 0.9, 0.3, 0.4, 0, 0.02])
    elbow = link_pose(world.arm.robot, start, "link4", base_pose(world, "arm"))
    shapes = world.arm.robot.link("link4").collisions
    corners = transform_points(elbow, np.vstack([shape.mesh.vertices for shape in shapes]))
    world = with_box(world, "pin", (0.01,) * 3, corners[corners[:, 1].argmax()])
    assert Oracle(world).collisions([start])
    found = solve_clear(world, tool_at(world, start), start)
    assert max(difference(tool_at(world, found), tool_at(world, start))) < 1e-5
    assert not Oracle(world).collisions([found])


def test_solve_clear_says_why_it_cannot():
    with pytest.raises(NoSolutionError, match="joint limits"):
        solve_clear(walled(), from_position((2, 0, 0)), LEFT)
    with pytest.raises(NoSolutionError, match="touches plate"):
        solve_clear(walled(), tool_at(walled(), (LEFT + RIGHT) / 2), LEFT)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": np.degrees(RIGHT)}, "shoulder_roll.*degrees"),
        ({"start": LEFT * np.nan}, "not a finite number"),
        ({"start": LEFT[:7]}, "takes 8 joint values"),
        ({"speed": 2.0}, "speed"),
        ({"time_limit": np.nan}, "time_limit"),
        ({"world": World()}, "no arm"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        plan_motion(**{"world": box_world(), "start": LEFT, "goal": RIGHT, **options})
