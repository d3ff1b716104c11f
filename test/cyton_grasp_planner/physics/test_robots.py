"""Robots against forward kinematics and statics."""

import math
from dataclasses import replace

import numpy as np
import pytest

from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.geometry import pose
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.body import DEFAULT_DENSITY, Body
from cyton_grasp_planner.model.robot import Inertial, Joint, Link, Mimic, Robot
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.physics.engine import Physics
from cyton_grasp_planner.physics.servo import stiff_servo

G = 9.81
BAR = (Shape(Box((0.2, 0.02, 0.02)), pose.from_position((0.1, 0, 0))),)
BAR_MASS = DEFAULT_DENSITY * 0.2 * 0.02 * 0.02


def hulls(mesh):
    return [mesh.hull.vertices]


def hinge(name, parent, child, x=0.0, **fields):
    return Joint(
        name, "revolute", parent, child, pose.from_position((x, 0, 0)), (0, 1, 0), **fields
    )


def lever(inertial=None, **fields):
    """A level bar that gravity turns toward positive angles."""
    links = (Link("post"), Link("bar", BAR, inertial=inertial))
    robot = Robot("lever", links, (hinge("pivot", "post", "bar", **fields),))
    physics = Physics(World((PlacedRobot("lever", robot),)), floor=False)
    return physics, physics.servos("lever")


def assert_matches_kinematics(physics, name, tolerance):
    robot = physics.world.robot(name).robot
    expected = link_poses(robot, physics.servos(name).position, base_pose(physics.world, name))
    for link, world_from_link in zip(robot.links, expected, strict=True):
        assert physics.link_pose(name, link.name) == pytest.approx(world_from_link, abs=tolerance)


@pytest.mark.parametrize("seed", range(3))
def test_links_of_a_mounted_arm_are_where_kinematics_puts_them(seed):
    world, rng = load_world("box_world"), np.random.default_rng(seed)
    base, arm = world.robots
    posture = rng.uniform(*arm.robot.limits)
    joints = {joint.name: value for joint, value in zip(arm.robot.driven, posture, strict=True)}
    base = replace(base, parent_from_base=pose.from_rpy(rng.normal(size=3), rng.normal(size=3)))
    physics = Physics(World((base, replace(arm, joints=joints))))
    assert physics.servos("arm").position == pytest.approx(posture)
    assert_matches_kinematics(physics, "arm", 1e-9)


@pytest.mark.parametrize(
    ("inertial", "load"),
    [
        (None, BAR_MASS * G * 0.1),
        (Inertial(0.5, np.array([0.15, 0, 0]), 1e-3 * np.eye(3)), 0.5 * G * 0.15),
        (Inertial(0.5, np.array([0.15, 0, 0]), np.zeros((3, 3))), 0.5 * G * 0.15),
        (Inertial(50.0, np.array([0.15, 0, 0]), np.diag([1.0, 1.0, 9.0])), 50 * G * 0.15),
    ],
)
def test_a_servo_with_no_stated_limit_holds_its_link(inertial, load):
    physics, servos = lever(inertial)
    physics.step(500)
    assert servos.effort[0] == pytest.approx(-load, rel=1e-3)
    assert abs(servos.position[0]) < 0.002


def test_an_overloaded_servo_never_passes_its_limit_and_hangs_where_it_balances():
    limit = BAR_MASS * G * 0.1 * math.cos(0.5)
    physics, servos = lever(effort=limit)
    physics.model.dof_damping[:] = 0.01
    for _ in range(2000):
        physics.step()
        assert abs(servos.effort[0]) <= limit
    assert servos.position[0] == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("limits", [{"upper": 0.3}, {"lower": 0.3, "upper": 0.3}])
def test_a_joint_stops_at_its_limit(limits):
    physics, servos = lever(effort=2.0, **limits)
    physics.step(250, {servos: np.array([0.5])})
    assert servos.position[0] == pytest.approx(0.3, abs=1e-3)


def test_a_chain_of_mimics_follows_and_loads_the_one_servo():
    joints = (
        hinge("lead", "post", "a", effort=5.0),
        hinge("second", "a", "b", 0.2, mimic=Mimic("lead", -2.0, 0.1)),
        hinge("third", "b", "c", 0.2, mimic=Mimic("second", 0.25, -0.2)),
    )
    robot = Robot("chain", (Link("post"), *(Link(name, BAR) for name in "abc")), joints)
    physics = Physics(World((PlacedRobot("chain", robot),)), floor=False)
    servos = physics.servos("chain")
    physics.step(200, {servos: np.array([0.4])})
    physics.step(200)
    assert_matches_kinematics(physics, "chain", 1e-4)

    def energy(angle):
        return BAR_MASS * G * (link_poses(robot, [angle])[1:] @ [0.1, 0, 0, 1])[:, 2].sum()

    assert servos.effort[0] == pytest.approx((energy(0.401) - energy(0.399)) / 0.002, rel=0.01)


def test_a_robot_collides_with_itself_but_not_with_neighbours():
    """Three bars fold into a triangle. The first two meet through a bare link."""
    links = (Link("a", BAR), Link("bare"), Link("b", BAR), Link("c", BAR))
    joints = (
        hinge("idle", "a", "bare", 0.205, effort=1.0),
        hinge("ab", "bare", "b", effort=1.0),
        hinge("bc", "b", "c", 0.205, effort=1.0),
    )
    physics = Physics(World((PlacedRobot("r", Robot("fold", links, joints)),)), floor=False)
    servos = physics.servos("r")
    physics.step(1000, {servos: np.array([0, -2.3, 0])})
    physics.step(100)
    assert servos.position[1] == pytest.approx(-2.3, abs=0.003)
    assert not physics.contacts()
    physics.step(1000, {servos: np.array([0, -2.3, -2.6])})
    assert {frozenset((c.first, c.second)) for c in physics.contacts()} == {
        frozenset(("r/a", "r/c"))
    }
    assert servos.position[2] > -2.3


def test_the_robotiq_followers_track_the_driver_as_it_stalls_on_a_cube(shared):
    (urdf,) = (shared / "data/robots/robotiq_arg85_description/robots").glob("*.[uU][rR][dD][fF]")
    hand = load_robot(urdf)
    assert len(hand.moving) == 6
    cube = Body("cube", (Shape(Box((0.04, 0.04, 0.04))),))
    bodies = (PlacedBody("cube", cube, pose.from_position((0, 0, 0.13))),)
    physics = Physics(
        World((PlacedRobot("hand", hand),), bodies),
        floor=False,
        split=hulls,
        servo=lambda robot, joint: stiff_servo(robot, replace(joint, effort=5.0)),  # Not 1000.
    )
    physics.model.opt.gravity = (0, 0, 0)
    servos = physics.servos("hand")
    physics.step(500, {servos: hand.limits[1]})
    gripped = physics.body_pose("cube")
    physics.model.opt.gravity = (0, G, 0)
    physics.step(500)
    assert 0.2 < servos.position[0] < hand.limits[1, 0] - 0.2
    assert pose.difference(physics.body_pose("cube"), gripped)[0] < 5e-4
    assert_matches_kinematics(physics, "hand", 1e-3)
