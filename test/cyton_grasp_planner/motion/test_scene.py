from dataclasses import replace

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.robot import ArmRoles, Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.cell import measure
from cyton_grasp_planner.motion.scene import ArmScene, Held
from support.arms import Oracle, box_world, odd_arm, random_postures, with_box


def test_agrees_with_fcl_on_which_postures_collide():
    world, held = box_world(), Held("d20", from_position((0, 0, 0.02)))
    scene, oracle = ArmScene(world, held), Oracle(world, held)
    postures = random_postures(scene.robot, 200)
    postures[:, 1], postures[:, 3] = np.linspace(0.9, 1.48, 200), np.abs(postures[:, 3]) * 0.7
    named = set()
    for posture in postures:
        if pair := scene.collision(posture):
            named.add(pair)
            assert oracle.distance([posture], [pair]) < 0.01  # It may lie wholly inside.
        assert bool(pair) == bool(oracle.collisions([posture]))
    assert len(named) >= 3


def test_names_the_carrier_the_held_body_and_the_arm_itself():
    world = box_world()
    arm = replace(world.arm, parent_from_base=from_position((0, 0, -0.1)))
    sunk = ArmScene(replace(world, robots=(world.robots[0], arm)))
    assert sunk.collision(np.zeros(8))[1].startswith("base/")
    swallowed = ArmScene(world, Held("d6", from_position((0.008, 0.005, -0.24))))
    assert swallowed.collision(np.zeros(8))[0] == "d6"
    assert ArmScene(world, Held("d6", np.eye(4))).collision(np.zeros(8)) is None


def test_only_the_touched_body_is_forgiven():
    world = box_world()
    tool = link_pose(world.arm.robot, np.zeros(8), "tool", base_pose(world, "arm"))
    world = world.with_body_at("d6", tool)
    assert "finger" in ArmScene(world).collision(np.zeros(8))[0]
    assert ArmScene(world, touching="d6").collision(np.zeros(8)) is None
    assert ArmScene(world, touching="d8").collision(np.zeros(8))[1] == "d6"


@pytest.mark.parametrize("seed", range(4))
def test_no_distance_changes_faster_than_its_bound(seed):
    world = with_box(World((PlacedRobot("arm", odd_arm(seed)),)), "box", (0.1,) * 3, (0.3, 0, 0))
    world = with_box(world, "rod", (0.01, 0.01, 0.5), (0, 0, 0))
    cell = ArmScene(world, Held("rod", from_position((0.1, 0, 0.3)))).cell
    postures = random_postures(world.arm.robot, 300, seed)
    before = measure(cell, postures, 9.0)
    for joint, nudge in enumerate(1e-3 * np.eye(postures.shape[1])):
        change = np.abs(measure(cell, postures + nudge, 9.0) - before)
        assert (change <= 1e-3 * cell.levers[:, joint] + 1e-8).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_needle_never_passes_through_a_thin_plate(seed):
    needle = Shape(Box((0.01, 0.001, 0.001)), from_position((1, 0, 0)))
    hinge = Joint("hinge", "revolute", "base", "needle", axis=(0, 0, 1), lower=-3, upper=3)
    links = Link("base"), Link("needle", (needle,))
    world = World((PlacedRobot("arm", Robot("r", links, (hinge,), ArmRoles(*["needle"] * 2, {}))),))
    ends = np.random.default_rng(seed).uniform(0.01, 3, (2, 1)) * [[-1], [1]]
    assert ArmScene(with_box(world, "plate", (0.1, 0.001, 0.1), (1, 0, 0))).obstruction(ends) == (
        "needle",
        "plate",
    )
    for gap, clear in ((0.0014, False), (0.002, True)):
        grazed = with_box(world, "plate", (0.1, 0.001, 0.1), (1, 0, 0.0505 + gap))
        assert (ArmScene(grazed).obstruction(ends) is None) == clear


def test_bad_input_is_named():
    with pytest.raises(InputError, match="Did you mean 'd20'"):
        ArmScene(box_world(), Held("d200", np.eye(4)))
    with pytest.raises(InputError, match="pose of 'd6'"):
        ArmScene(box_world().with_body_at("d6", np.full((4, 4), np.nan)))
    with pytest.raises(InputError, match="8 finite joint values"):
        ArmScene(box_world()).collision(np.zeros(7))
