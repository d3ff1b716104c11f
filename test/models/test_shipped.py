import itertools
import json

import fcl
import numpy as np
import pytest
import yourdfpy
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from cyton_grasp_planner.formats.load import load_body, load_robot, load_world
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_quaternion, transform_points
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose, link_poses
from cyton_grasp_planner.resources import models_dir
from cyton_hw_driver.config.arm import load_arm

MAKERS_BOXES = {  # Size and centre [mm].
    "base_link": ((170, 170, 84), (0, 0, 42)),
    "link1": ((131, 160, 56), (0, 0, 28)),
    "link2": ((67, 112, 152), (0, -21.5, 48.6)),
    "link3": ((41, 73, 77), (0, -6, 38.5)),
    "link4": ((56, 73, 131), (2.8, -6.2, 38.2)),
    "link5": ((32, 50, 84), (0, -8.5, 42)),
    "link6": ((50, 57, 97), (-8.5, -7.2, 36.3)),
    "link7": ((59, 49, 65), (-5.9, -9.8, 19.5)),
    "gripper_palm": ((59, 49, 65), (2.3, -11.3, -32.5)),  # The box of link 7, in this frame.
}
DICE = {  # Height [mm], greatest extent [mm], mass [g].
    "d4": (20, 24.5, 2.1),
    "d6": (16, 27.7, 4.9),
    "d8": (15, 26.0, 3.5),
    "d10": (16, 23.9, 4.0),
    "d12": (18, 22.7, 4.9),
    "d20": (20, 25.2, 6.1),
}


@pytest.fixture(scope="module")
def arm():
    return load_robot("cyton_alpha")


def solid(shape):
    mesh = shape.mesh
    faces = np.column_stack([np.full(len(mesh.faces), 3), mesh.faces]).ravel()
    return fcl.Convex(np.array(mesh.vertices), len(mesh.faces), faces)


def placed(solids, pose):
    return [fcl.CollisionObject(s, fcl.Transform(pose[:3, :3], pose[:3, 3])) for s in solids]


def touch(first, second):
    return any(fcl.collide(a, b) for a in first for b in second)


def test_forward_kinematics_matches_the_reference(arm, shared):
    reference = json.loads((shared / "data/cyton_fk.json").read_text())["models"]["cyton_alpha"]
    assert len(reference["cases"]) == 20
    for case in [*reference["cases"], *reference["named"].values()]:
        for link, key in (("link7", "flange"), ("tool", "tool")):
            pose = link_pose(arm, arm.posture([*case["q"], 0]), link)
            assert_allclose(pose, from_quaternion(**case[key]), atol=1e-6, rtol=0)
    limits = [[joint[key] for joint in reference["joints"]] for key in ("lower", "upper")]
    assert_allclose(arm.limits[:, :7], limits, atol=1e-6)
    assert_allclose(arm.rest[:7], reference["named"]["home"]["q"], atol=1e-6)


def test_the_model_and_the_driver_agree(arm):
    for ours, rest, theirs in zip(arm.driven, arm.rest, load_arm().joints, strict=True):
        assert (ours.name, ours.lower, ours.upper) == (theirs.name, theirs.lower, theirs.upper)
        assert (ours.velocity, rest) == (theirs.max_speed, theirs.rest)


def test_links_fill_much_of_the_makers_boxes_and_stay_inside(arm):
    for name, (size, center) in MAKERS_BOXES.items():
        link = arm.link(name)
        bounds = 1000 * Mesh.join([s.mesh for s in link.visuals + link.collisions]).bounds
        assert (np.abs(bounds - center) <= np.divide(size, 2) + 1e-6).all(), name
        assert (np.ptp(bounds, axis=0) > 0.4 * np.array(size)).all(), name


@pytest.mark.parametrize("name", ["cyton_alpha", "pioneer", "table"])
def test_collision_shapes_are_convex_and_cover_the_visuals(name):
    for link in (link for link in load_robot(name).links if link.visuals):
        points = np.vstack([shape.mesh.sample(200)[0] for shape in link.visuals])
        outside = np.full(len(points), np.inf)
        for shape in link.collisions:
            hull = ConvexHull(shape.mesh.vertices)
            assert hull.volume == pytest.approx(shape.mesh.volume)
            planes = hull.equations
            outside = np.minimum(outside, (points @ planes[:, :3].T + planes[:, 3]).max(axis=1))
        assert outside.max() < 1e-6, link.name


def test_masses_and_inertias_are_physical(arm):
    inertials = [link.inertial for link in arm.links if link.collisions]
    assert sum(inertial.mass for inertial in inertials) == pytest.approx(1.4, abs=0.03)
    for inertial in inertials:
        low, middle, high = np.linalg.eigvalsh(inertial.inertia)
        assert low > 0 and low + middle > high


def test_links_that_share_no_joint_stay_apart_through_each_joints_range(arm):
    chain = ["base_link", *(f"link{i}" for i in range(1, 8))]
    rank = {link.name: chain.index(link.name) if link.name in chain else 7 for link in arm.links}
    solids = {link.name: list(map(solid, link.collisions)) for link in arm.links}
    pairs = [(a, b) for a, b in itertools.combinations(solids, 2) if abs(rank[a] - rank[b]) > 1]
    pairs += [("link6", name) for name in arm.descendants("gripper_palm")]
    postures = [arm.rest, np.zeros(8)]
    postures += [limit * unit for limit in arm.limits for unit in np.eye(8)]
    for posture in postures:
        parts = dict(
            zip(solids, map(placed, solids.values(), link_poses(arm, posture)), strict=True)
        )
        assert not [(a, b) for a, b in pairs if touch(parts[a], parts[b])], posture


def test_the_gripper_is_the_arms_own(arm):
    gripper, part = load_robot("cyton_gripper"), arm.subtree("gripper_palm")
    assert write_urdf(gripper)[0].replace("cyton_gripper", "cyton_alpha") == write_urdf(part)[0]
    other = yourdfpy.URDF.load(models_dir() / "cyton_gripper.urdf", load_meshes=False)
    assert (other.base_link, other.actuated_joint_names) == ("gripper_palm", ["gripper"])


@pytest.mark.parametrize("gap", [0, 0.01, 0.0284])
def test_the_gripper_value_is_the_gap_between_flat_pads(gap):
    hand = load_robot("cyton_gripper")
    for name, side in (("left_finger", 1), ("right_finger", -1)):
        (shape,) = hand.link(name).collisions
        points = transform_points(link_pose(hand, [gap], name), shape.mesh.vertices)
        pad = points[side * points[:, 0] < gap / 2 + 1e-9]
        assert_allclose(pad.mean(axis=0), [side * gap / 2, 0, 0.0145], atol=1e-9)
        assert_allclose(np.ptp(pad, axis=0), [0, 0.019, 0.029], atol=1e-9)
        assert hand.link(name).material == "pad"


@pytest.mark.parametrize("name", DICE)
def test_a_die_is_fair_true_to_size_and_lies_on_a_face(name):
    die, (height, extent, mass) = load_body(name), DICE[name]
    planes = np.unique(ConvexHull(die.mesh.vertices).equations.round(7) + 0.0, axis=0)
    assert len(planes) == int(name[1:]) and die.mesh.is_solid
    assert_allclose(-planes[:, 3], -die.mesh.bounds[0, 2], atol=1e-7)
    assert [0, 0, -1] in planes[:, :3].tolist()
    assert_allclose(die.center_of_mass, 0, atol=1e-11)
    assert np.ptp(die.mesh.bounds[:, 2]) * 1000 == pytest.approx(height)
    assert pdist(die.mesh.vertices).max() * 1000 == pytest.approx(extent, abs=0.1)
    assert die.mass * 1000 == pytest.approx(mass, abs=0.05)


def test_the_dice_rest_on_the_table_in_the_arms_ring():
    world = load_world("box_world")
    table, *dice = world.bodies
    low, high = table.body.mesh.transformed(table.world_from_body).bounds
    base = base_pose(world, "arm")[:3, 3]
    assert base[2] - high[2] == pytest.approx(0.03)
    assert [die.name for die in dice] == list(DICE)
    assert len({die.body.shapes[0].color for die in dice}) == 6
    assert pdist([die.world_from_body[:3, 3] for die in dice]).min() > 0.07
    for die in dice:
        bounds = die.body.mesh.transformed(die.world_from_body).bounds
        assert bounds[0, 2] == pytest.approx(high[2], abs=1e-9)
        assert (bounds[0, :2] > low[:2] + 0.05).all() and (bounds[1, :2] < high[:2] - 0.05).all()
        assert np.hypot(*(die.world_from_body[:2, 3] - base[:2])) == pytest.approx(0.35, abs=1e-3)
    furniture = placed(map(solid, table.body.shapes), table.world_from_body)
    for each in world.robots:
        poses = link_poses(each.robot, each.posture, base_pose(world, each.name))
        for link, pose in zip(each.robot.links, poses, strict=True):
            assert not touch(furniture, placed(map(solid, link.collisions), pose)), link.name
