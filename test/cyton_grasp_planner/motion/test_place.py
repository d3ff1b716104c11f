from functools import cache

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.geometry.pose import difference, from_position, from_rpy
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.motion.base import with_base_at
from cyton_grasp_planner.motion.destination import Destination, rests_on, spots_for
from cyton_grasp_planner.motion.pick import move_arm, plan_pick
from cyton_grasp_planner.motion.place import plan_pick_and_place, plan_place, release_pose
from cyton_grasp_planner.motion.scene import Held
from support.arms import Oracle, assert_within_limits, followed, with_box

SPOT = (0.37, 0.02, 0.408)


@cache
def world():
    return load_world("sort_world", visuals=False)


@cache
def plain_pick():
    return plan_pick(world(), "d6", world().arm.posture)


def let_go_at(scene, pick, steps, held=None):
    """Check each step with FCL, and return the body's pose at the release."""
    robot, posture, held = scene.arm.robot, pick.route.lift[-1].copy(), held or pick.held
    posture[7] = pick.steps[3].trajectory.final["gripper"]
    for step in steps:
        if step.release:
            pose = link_pose(robot, posture, "tool", base_pose(scene, "arm")) @ held.tool_from_body
            scene, held = scene.with_body_at(pick.body, pose), None
            continue
        assert_within_limits(robot, step.trajectory)
        postures = followed(robot, step.trajectory, posture, rate=10)
        posture = postures[-1].copy()
        postures[:, 7] = np.maximum(postures[:, 7], pick.grasp.joints["gripper"] + 1e-3)
        assert not Oracle(scene, held).collisions(postures), step.stage
    assert max(difference(pose, release_pose(steps))) < 1e-5
    return pose


@pytest.mark.parametrize(("support", "top"), [("tray", 0.404), ("pillar", 0.44)])
def test_a_die_is_set_on_another_body_with_the_same_side_up(support, top):
    scene = with_box(world(), "pillar", (0.02, 0.02, 0.04), (0.375, 0.02, 0.42))
    pick, steps = plan_pick_and_place(scene, "d6", scene.arm.posture, Destination(on=support))
    assert [step.stage for step in steps] == ["travel", "lower", "release", "open", "withdraw"]
    pose = let_go_at(scene, pick, steps)
    assert 0 < pose[2, 3] - 0.008 - top < 0.0031 and pose[2, 2] == pytest.approx(1)
    half = np.ptp(scene.body(support).body.mesh.bounds, axis=0)[:2] / 2
    assert (np.abs(pose - scene.body(support).world_from_body)[:2, 3] < half - 0.004).all()


def test_the_grasp_is_chosen_to_suit_both_ends():
    for yaw in (0.8, -0.8, 1.4, -1.4, 2.0):
        destination = Destination(pose=from_rpy(SPOT, (0, 0, yaw)))
        try:
            plan_place(world(), plain_pick(), plain_pick().route.lift[-1], destination)
        except NoSolutionError:
            break
    else:
        pytest.fail("the grasp of a plain pick suits every yaw")
    pick, steps = plan_pick_and_place(world(), "d6", world().arm.posture, destination, home=True)
    shift, turn = difference(let_go_at(world(), pick, steps), destination.pose)
    assert shift < 0.0031 and turn < 1e-4


def test_a_body_that_shifted_in_the_hand_still_lands_where_it_should():
    pick, wanted = plain_pick(), from_position(SPOT)
    held = Held("d6", pick.held.tool_from_body @ from_rpy((0.002, 0.001, 0), (0, 0, 0.05)))
    destination = Destination(pose=wanted, any_yaw=True)
    steps = plan_place(world(), pick, pick.route.lift[-1], destination, held=held)
    assert release_pose(steps)[:2, 3] == pytest.approx(SPOT[:2], abs=1e-5)
    posture = pick.route.lift[0].copy()
    posture[:7] = list(steps[1].trajectory.final.values())
    tool = link_pose(world().arm.robot, posture, "tool", base_pose(world(), "arm"))
    assert (tool @ held.tool_from_body)[:2, 3] == pytest.approx(SPOT[:2], abs=1e-5)


def test_it_goes_back_to_its_own_place_after_the_base_has_moved():
    moved, pick = with_base_at(world(), (0.0, -0.02, 0.03)), plain_pick()
    pose = let_go_at(moved, pick, plan_place(moved, pick, pick.route.lift[-1]))
    assert difference(pose, world().body("d6").world_from_body)[0] < 0.0031


def test_spots_in_a_tray_are_on_its_floor_and_roomier_away_from_its_contents():
    scene = world().with_body_at("d20", from_position((0.36, 0.17, 0.414)))
    points, room = spots_for(scene, "d6", Destination(on="tray"), np.eye(3))
    offsets = np.abs(points - (0.36, 0.17, 0.412))
    assert len(points) > 200 and (offsets.max(axis=0) < (0.0681, 0.0981, 1e-9)).all()
    apart = np.linalg.norm(offsets, axis=1)
    assert apart.min() > 0.016 and apart[room > 0.95 * room.max()].min() > 0.04
    assert rests_on(scene, "d20", "tray") and not rests_on(scene, "d20", "table")
    beside = scene.with_body_at("d6", from_position((0.2715, 0.17, 0.408)))
    assert rests_on(beside, "d6", "table") and not rests_on(beside, "d6", "tray")


@pytest.mark.parametrize(
    ("fields", "error", "words"),
    [
        ({}, InputError, "give one"),
        ({"on": "tray", "pose": np.eye(4)}, InputError, "give one"),
        ({"pose": 2 * np.eye(4)}, InputError, "destination's pose"),
        ({"on": "trey"}, InputError, "Did you mean 'tray'"),
        ({"on": "d6"}, InputError, "on itself"),
        ({"on": "d4"}, NoSolutionError, "no level surface"),
        ({"on": "crate"}, NoSolutionError, "out of the arm's reach"),
        ({"pose": from_position((0.37, 0, 0.39))}, NoSolutionError, "inside table"),
        ({"pose": from_position((0.37, 0, 0.55))}, NoSolutionError, "would fall"),
    ],
)
def test_a_bad_destination_is_refused_with_its_cause(fields, error, words):
    with pytest.raises(error, match=words):
        plan_pick(world(), "d6", world().arm.posture, destination=Destination(**fields))


def test_a_line_that_meets_a_joint_limit_is_timed_without_passing_it():
    robot = world().arm.robot
    path = np.tile(robot.rest, (6, 1))
    path[:, 0] += np.linspace(0, 0.5, 6)
    path[:, 3] = robot.limits[1, 3] - np.array([0, 0, 0.14, 0.28, 0.42, 0.56])
    trajectory = move_arm(robot, path, 1.0)
    assert trajectory.sweep(50)[0][..., 3].max() <= robot.limits[1, 3] + 1e-9
    assert_within_limits(robot, trajectory)
