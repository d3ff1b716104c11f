import threading
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.pose import difference, from_position
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.motion.pick import plan_pick
from cyton_grasp_planner.motion.place import plan_place
from cyton_grasp_planner.motion.placement import random_placement
from cyton_grasp_planner.motion.reach import ArmReach
from support.arms import Oracle, assert_within_limits, box_world, followed, with_box

DICE = ["d6", "d8", "d10", "d12", "d20"]


def rest():
    return box_world().arm.robot.rest


def link_at(world, posture, link="tool"):
    return link_pose(world.arm.robot, posture, link, base_pose(world, "arm"))


@cache
def default_pick(die):
    return plan_pick(box_world(), die, rest())


def play(world, pick, steps, posture, held=None):
    """Follow the steps, check each with FCL, and return the postures by stage."""
    robot, stages, gap = world.arm.robot, {}, pick.grasp.joints["gripper"]
    for step in steps:
        held = pick.held if step.hold else None if step.release else held
        if step.trajectory is None:
            continue
        assert_within_limits(robot, step.trajectory)
        postures = stages[step.stage] = followed(robot, step.trajectory, posture, rate=50)
        posture, actual = postures[-1], postures.copy()
        if held or step.stage in ("close", "open"):
            actual[:, 7] = np.maximum(actual[:, 7], gap)  # The fingers stall on the body.
        oracle = Oracle(world, held)
        allowed = {(pick.body, "table")} if step.stage in ("lift", "lower") else set()
        assert oracle.collisions(actual) <= allowed, step.stage
        near_table = [(a, b) for a, b in oracle.pairs if b == "table" and a != pick.body]
        assert oracle.distance(actual[::-8], near_table) > 0.0015
    return stages


@pytest.mark.parametrize("die", DICE)
@pytest.mark.parametrize("seed", [None, 1])
def test_picks_a_die_and_puts_it_back(die, seed):
    world = box_world()
    if seed is not None:
        world = world.with_body_at(die, random_placement(world, die, seed))
    pick = default_pick(die) if seed is None else plan_pick(world, die, rest(), seed=seed)
    pose = world.body(die).world_from_body
    assert [s.stage for s in pick.steps] == ["open", "travel", "approach", "close", "hold", "lift"]
    stages = play(world, pick, pick.steps, rest())

    hand = link_at(world, stages["close"][0], "gripper_palm")
    assert max(difference(hand, pose @ pick.grasp.object_from_hand)) < 1e-5
    assert 0 <= stages["close"][-1, 7] < pick.grasp.joints["gripper"]
    assert "gripper" not in pick.steps[-1].trajectory.joint_names
    carried = link_at(world, stages["lift"]) @ pick.held.tool_from_body
    assert max(difference(carried[0], pose)) < 1e-9
    assert carried[-1, 2, 3] - pose[2, 3] >= 0.06
    assert np.diff(carried[:, 2, 3]).min() > -1e-6
    tips = link_at(world, stages["approach"])[:, :3, 3]
    assert np.linalg.svd(tips - tips[0])[1][1] < 1e-3  # A straight line.

    steps = plan_place(world, pick, stages["lift"][-1], home=True)
    assert [s.stage for s in steps] == ["lower", "release", "open", "withdraw", "home"]
    stages = play(world, pick, steps, stages["lift"][-1], pick.held)
    assert (
        max(difference(link_at(world, stages["lower"][-1]) @ pick.held.tool_from_body, pose)) < 1e-9
    )
    np.testing.assert_allclose(stages["home"][-1, :7], rest()[:7], atol=1e-12)


def test_place_first_returns_from_wherever_the_arm_has_gone():
    pick = default_pick("d6")
    away = np.append(rest()[:7], pick.steps[3].trajectory.final["gripper"])
    steps = plan_place(box_world(), pick, away)
    assert [s.stage for s in steps] == ["travel", "lower", "release", "open", "withdraw"]
    assert "gripper" not in steps[0].trajectory.joint_names
    play(box_world(), pick, steps, away, pick.held)


def test_place_refuses_a_spot_that_is_now_taken():
    world, pick = box_world(), default_pick("d6")
    taken = world.with_body_at(
        "d20", world.body("d6").world_from_body @ from_position((0, 0, 0.002))
    )
    with pytest.raises(NoSolutionError, match="'d6' cannot go back: .* d20"):
        plan_place(taken, pick, pick.route.lift[-1])


def test_the_same_seed_gives_the_same_plan():
    again = plan_pick(box_world(), "d20", rest())
    for first, second in zip(default_pick("d20").steps, again.steps, strict=True):
        if first.trajectory:
            assert np.array_equal(first.trajectory.positions, second.trajectory.positions)


def test_reach_gives_its_reasons():
    world, grasp = box_world(), default_pick("d6").grasp
    pose = world.body("d6").world_from_body
    far = world.with_body_at("d6", from_position((0.3, 0, 0)) @ pose)
    wrist = link_at(world, default_pick("d6").route.lift[0], "link7")[:3, 3]
    crowded = with_box(world, "box", (0.01,) * 3, wrist)
    reasons = [ArmReach(each, "d6", rest()).refusal(grasp) for each in (world, far, crowded)]
    assert reasons == [None, "out of reach", "with the arm in collision"]
    assert ArmReach(world, "d6", rest(), lift=1.0).refusal(grasp) == "too hard to lift"
    poses = np.array([grasp.object_from_hand, from_position((1, 0, 0))])
    assert ArmReach(world, "d6", rest()).attains(poses).tolist() == [True, False]


def test_what_cannot_be_picked_is_counted_by_reason():
    world = box_world()
    with pytest.raises(NoSolutionError, match="'table' is fixed"):
        plan_pick(world, "table", rest())
    with pytest.raises(NoSolutionError, match=r"\d+ out of reach"):
        plan_pick(world.with_body_at("d6", from_position((0.7, 0, 0.408))), "d6", rest())
    bare = replace(world, bodies=(world.body("table"),))
    with pytest.raises(NoSolutionError) as refusal:
        plan_pick(with_box(bare, "brick", (0.06,) * 3, (0.38, 0, 0.43), False), "brick", rest())
    assert sum(refusal.value.rejections.values()) > 0


def test_a_pick_can_be_cancelled():
    (cancel := threading.Event()).set()
    with pytest.raises(NoSolutionError, match="cancel"):
        plan_pick(box_world(), "d6", rest(), cancel=cancel)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"body": "d7"}, "unknown body"), ({"lift": np.nan}, "lift"), ({"speed": 0}, "speed")],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        plan_pick(**{"world": box_world(), "body": "d6", "start": rest(), **options})
