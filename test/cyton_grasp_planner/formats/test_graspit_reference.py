"""GraspIt!'s own files, against what GraspIt! made of them."""

import json
from functools import cache

import numpy as np
import pytest

from cyton_grasp_planner.formats.load import load_body, load_model, load_robot, load_world
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import difference, from_quaternion
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses

robot_at = cache(load_robot)


@pytest.fixture
def data(shared):
    return shared / "graspit"


def reference(data, name, key):
    entries = json.loads((data / "reference" / f"{name}.json").read_text())[key]
    assert entries
    return entries


def assert_near(pose, given, what, metres=1e-4, radians=1e-3):
    expected = from_quaternion(np.divide(given["t"], 1000), np.roll(given["q"], -1))
    distance, angle = difference(pose, expected)
    assert distance < metres, what
    assert angle < radians, what


def assert_same_shape(shapes, given, what):
    if not given["triangles"]:
        assert not shapes, what
        return
    mesh = Mesh.join([shape.mesh for shape in shapes])
    bounds = np.array([given["bbox_min"], given["bbox_max"]])
    assert np.abs(1000 * mesh.bounds - bounds).max() < 1e-4 * np.ptp(bounds, axis=0).max(), what
    assert 1e6 * mesh.areas.sum() == pytest.approx(given["area"], rel=5e-3), what
    assert len(mesh.faces) == pytest.approx(given["triangles"], rel=0.02), what


def units(joints):
    return np.array([1000 if joint.kind == "prismatic" else 1 for joint in joints])


def test_links_and_joints_are_where_graspit_puts_them(data):
    for given in reference(data, "fk", "robots"):
        robot = robot_at(data / given["file"])
        scale, joints = units(robot.driven), [robot.joint(name) for name in robot.traits.joints]
        assert np.allclose(robot.limits * scale, [given["dof_min"], given["dof_max"]]), robot.name
        assert np.allclose(robot.rest * scale, given["dof_default"])
        for sample in given["samples"]:
            posture = robot.posture(sample["dofs"] / scale)
            values = [robot.joint_values(posture)[joint.name] for joint in joints]
            assert np.allclose(values * units(joints), sample["joints"], atol=1e-6), robot.name
            shown = [link for link in robot.links if not link.auxiliary]
            every = robot.joint_values(posture)
            every |= robot.traits.snapped(every)
            poses = link_poses(robot.released(every), list(every.values()))[1:]
            for link, pose, wanted in zip(shown[1:], poses, sample["links"], strict=False):
                assert link.name == f"{robot.name}_chain{wanted['chain']}_link{wanted['link']}"
                assert_near(pose, wanted["pose"], link.name, 1e-6, 1e-5)
            assert len(shown) == 1 + len(sample["links"])


def test_links_have_graspits_shapes_and_hints(data):
    for given in reference(data, "fk", "robots"):
        robot = robot_at(data / given["file"])
        wanted = [given["palm_geometry"], *given["link_geometry"]]
        for link, shape in zip(robot.links, wanted, strict=False):
            assert_same_shape(link.visuals, shape, link.name)
            assert link.material == shape["material"]
        traits = robot.traits
        frame = np.eye(4) if traits.palm_from_approach is None else traits.palm_from_approach
        assert_near(frame, given["approach"], robot.name, 1e-9, 1e-6)
        assert len(traits.contacts) == given["n_virtual_contacts"]
        count = len(traits.eigengrasps.basis if traits.eigengrasps else traits.dofs)
        assert count == given["n_eigengrasps"]


def test_bodies_have_graspits_shapes_and_masses(data):
    for given in reference(data, "bodies", "bodies"):
        body = load_model(data / given["file"])
        assert body.material == given["material"]
        assert_same_shape(body.shapes, given, given["file"])
        if "mass" in given:
            assert 1000 * body.mass == pytest.approx(given["mass"])
            assert np.allclose(1000 * body.center_of_mass, given["cog"], atol=0.01), given["file"]
            assert 1000 * body.torque_radius == pytest.approx(given["max_radius"], rel=1e-4)


def test_worlds_place_everything_as_graspit_does(data):
    for given in reference(data, "worlds", "worlds"):
        world = load_world(data / given["file"])
        for placed, body in zip(world.bodies, given["bodies"], strict=True):
            assert placed.name.startswith(body["name"])
            assert placed.fixed != body["graspable"]
            assert_near(placed.world_from_body, body["pose"], placed.name)
        for placed, robot in zip(world.robots, given["robots"], strict=True):
            carrier = world.robots[robot["parent"]].name if robot["parent"] >= 0 else None
            assert (placed.name, placed.mount and placed.mount[0]) == (robot["name"], carrier)
            poses = link_poses(placed.robot, placed.posture, base_pose(world, placed.name))
            for pose, link in zip(poses, [robot, *robot["links"]], strict=False):
                assert_near(pose, link["pose"], (given["file"], placed.name))


def test_files_that_graspit_refuses_load(data, caplog):
    assert len(load_body(data / "models/objects/soap.xml").mesh.faces) > 10
    assert "differs in case" in caplog.text
    full = load_robot(data / "models/robots/ShadowHand/ShadowHand.xml")
    simple = robot_at(data / "models/robots/ShadowHand/ShadowHandSimple.xml")
    assert len(full.driven) == 20
    # Its two Fixed links each sit on a locked joint, so the ring finger is the simple hand's.
    tips = [
        link_poses(hand, hand.rest)[hand.link_index(hand.traits.chains[1].links[-1])]
        for hand in (full, simple)
    ]
    assert difference(*tips)[0] < 0.01


def test_an_ignored_offset_is_warned_of(data, caplog):
    load_robot(data / "models/robots/BarrettBH8_280/BarrettBH8_280.xml")
    assert "we ignore the -2.46 in 'd1-2.46'" in caplog.text
