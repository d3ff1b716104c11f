import itertools
from dataclasses import replace

import numpy as np
import pytest

from cyton_grasp_planner.collision.queries import collides
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.motion.base import Course, with_base_at, wrapped
from cyton_grasp_planner.motion.base_path import plan_drive
from cyton_grasp_planner.motion.base_spot import stands_for
from cyton_grasp_planner.motion.pick import plan_pick
from support.arms import box_world, with_box

FAR_SIDE = (1.0, 0.0, np.pi)


def course_in(world):
    return Course(world, world.arm.posture)


def assert_clear(world, path):
    """Pose the real robots along the path, and ask the general collision query."""
    links = {
        link: Body(link.name, link.collisions)
        for placed in world.robots
        for link in placed.robot.links
        if link.collisions
    }
    for stand in np.vstack([np.linspace(a, b, 5) for a, b in itertools.pairwise(path)]):
        there = with_base_at(world, stand)
        for placed in there.robots:
            poses = link_poses(placed.robot, placed.posture, base_pose(there, placed.name))
            for link, pose in zip(placed.robot.links, poses, strict=True):
                for other in (b for b in world.bodies if b.fixed and link in links):
                    at = other.world_from_body
                    assert not collides(links[link], pose, other.body, at, clearance=0.03)


def test_it_drives_round_the_table_as_two_wheels_can():
    world = with_box(box_world(), "crate", (0.4, 0.4, 0.2), (0.5, 0.8, 0.1))
    world = with_box(world, "beam", (0.1, 0.8, 0.05), (0.5, -0.75, 0.8))  # Only the arm is so tall.
    path = plan_drive(course_in(world), FAR_SIDE)
    assert path[0].tolist() == [0, 0, 0] and path[-1, :2].tolist() == [1, 0]
    assert wrapped(path[-1, 2] - np.pi) == pytest.approx(0, abs=1e-9)
    for (x, y, turn), yaw in zip(np.diff(path, axis=0), path[:, 2], strict=False):
        assert np.hypot(x, y) < 1e-6 or abs(turn) + abs(y * np.cos(yaw) - x * np.sin(yaw)) < 1e-6
    assert_clear(world, path)
    assert np.array_equal(path, plan_drive(course_in(world), FAR_SIDE))


def test_a_thin_wall_blocks_it_but_a_floor_does_not():
    world = with_box(box_world(), "floor", (9, 9, 0.1), (0, 0, -0.05))
    assert len(plan_drive(course_in(world), (-1, 0, 0))) == 2
    walled = with_box(world, "wall", (0.001, 3, 0.1), (-0.5, 0, 0.05))
    assert course_in(walled).obstacle([(0, 0, 0), (-1, 0, 0)]) == "wall"
    with pytest.raises(NoSolutionError, match="would end too close to table"):
        plan_drive(course_in(world), (0.3, 0, 0))


def test_a_shut_room_has_no_way_out():
    world = replace(box_world(), bodies=())
    for index, (x, y) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)]):
        size = 0.02 + abs(y), 0.02 + abs(x), 0.3
        world = with_box(world, f"wall{index}", size, (0.5 * x, 0.5 * y, 0.15))
    with pytest.raises(NoSolutionError, match="No way was found for base around wall0"):
        plan_drive(course_in(world), (2, 0, 0))


def test_the_best_stand_puts_a_far_die_in_the_ring():
    pose = box_world().body("d6").world_from_body.copy()
    pose[:2, 3] = 0.68, -0.2
    world = box_world().with_body_at("d6", pose)
    there = with_base_at(world, next(stands_for(world, course_in(world), [pose[None, :3, 3]])))
    assert 0.31 < np.linalg.norm((base_pose(there, "arm") - pose)[:2, 3]) < 0.39
    assert plan_pick(there, "d6", world.arm.posture).grasp.epsilon > 0.1
    assert not list(stands_for(world, course_in(world), [np.array([[0.5, 0, 2.0]])]))


def test_an_arm_on_the_floor_has_no_base():
    world = box_world()
    with pytest.raises(InputError, match="not mounted"):
        course_in(replace(world, robots=(replace(world.arm, mount=None),)))
