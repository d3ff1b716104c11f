"""`convert`, both ways. What it writes for GraspIt! is also read here, by the rules alone."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.formats.export import write_files
from cyton_grasp_planner.formats.graspit.layout import lay_out
from cyton_grasp_planner.formats.graspit.robot_writer import graspit_robot_files
from cyton_grasp_planner.formats.load import load_body, load_robot, load_world
from cyton_grasp_planner.geometry.pose import from_rpy, transform_points
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.robot import Joint, Link, Mimic, Robot
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.traits import Traits


def convert(*words):
    assert main(["convert", *map(str, words)]) == 0
    return words[1]


def cloud(robot, posture, base=None):
    poses = link_poses(robot, posture, np.eye(4) if base is None else base)
    return np.vstack(
        [
            transform_points(pose, shape.mesh.vertices)
            for link, pose in zip(robot.links, poses, strict=True)
            for shape in link.collisions
        ]
    )


def assert_same_points(first, second, metres=1e-6):
    assert KDTree(first).query(second)[0].max() < metres
    assert KDTree(second).query(first)[0].max() < metres


def postures(robot, count=3):
    low, high = np.clip(robot.limits, -3, 3)
    return np.random.default_rng(0).uniform(low, high, (count, len(low)))


def step(axis, degrees=0.0, along=0.0):
    matrix, unit = np.eye(4), np.eye(3)[axis]
    matrix[:3, :3] = Rotation.from_rotvec(np.radians(degrees) * unit).as_matrix()
    matrix[:3, 3] = along * unit
    return matrix


def cloud_by_graspits_rules(path, dofs):
    """The vertices [m] of a robot file at DOF values [rad or mm], with no use of our outline."""
    root = ElementTree.parse(path).getroot()
    placed = [(root.find("palm"), np.eye(4))]
    for chain in root.findall("chain"):
        w, x, y, z, *at = map(float, re.findall(r"[-.\d]+", chain.findtext("*/fullTransform")))
        pose, joints = np.eye(4), iter(chain.findall("joint"))
        pose[:3, :3], pose[:3, 3] = Rotation.from_quat([x, y, z, w]).as_matrix(), at
        for link in chain.findall("link"):
            for _ in range({"Universal": 2, "Ball": 3}.get(link.get("dynamicJointType"), 1)):
                row = {part.tag: part.text for part in next(joints)}
                moving = "theta" if row["theta"][0] == "d" else "d"
                formula, _, offset = row.pop(moving).partition("+")
                dof, _, ratio = formula[1:].partition("*")
                row = {k: float(v) for k, v in row.items()}
                row |= {k: 0 for k in ("theta", "alpha") if abs(np.radians(row.get(k, 0))) < 1e-3}
                value = float(ratio or 1) * dofs[int(dof)]
                value = np.degrees(value) if moving == "theta" else value
                assert row["minValue"] - 1e-6 <= value <= row["maxValue"] + 1e-6
                row[moving] = value + float(offset or 0)
                pose = pose @ step(2, row["theta"], row["d"]) @ step(0, row["alpha"], row["a"])
            placed.append((link, pose))
    return np.vstack(
        [
            transform_points(pose, 1000 * load_body(path.parent / "iv" / link.text).mesh.vertices)
            / 1000
            for link, pose in placed
            if link.get("collisionRule") != "Off"
        ]
    )


def assert_graspit_would_agree(path, robot, metres=1e-6):
    units = np.array([1000 if joint.kind == "prismatic" else 1 for joint in robot.driven])
    for posture in postures(robot, 2):
        theirs = cloud_by_graspits_rules(path, posture * units)
        assert_same_points(theirs, cloud(robot, posture), metres)


def assert_same_robot(first, second, metres=1e-6):
    assert [link.name for link in first.links] == [link.name for link in second.links]
    assert [(j.name, j.kind) for j in first.driven] == [(j.name, j.kind) for j in second.driven]
    assert np.allclose(first.limits, second.limits)
    assert np.allclose(first.rest, second.rest)
    for posture in postures(first):
        assert np.allclose(
            link_poses(first, posture), link_poses(second, posture), atol=20 * metres
        )
        assert_same_points(cloud(first, posture), cloud(second, posture), metres)


@pytest.mark.parametrize("name", ["cyton_alpha", "cyton_gripper", "three_finger_hand"])
def test_a_shipped_robot_survives_a_round_trip(name, tmp_path):
    robot, there = load_robot(name), convert(name, tmp_path / "there.xml")
    assert_graspit_would_agree(there, robot)
    back = load_robot(convert(there, tmp_path / "back.urdf"))
    assert_same_robot(robot, back)
    assert [link.material for link in back.links] == [link.material for link in robot.links]
    for key in ("effort", "velocity"):
        assert np.allclose(*([getattr(j, key) for j in r.moving] for r in (robot, back)))
    for old, new in zip(robot.links, back.links, strict=True):
        assert len(old.collisions) == len(new.collisions)
        for key in ("mass", "center", "inertia") if old.inertial else ():
            assert np.allclose(getattr(old.inertial, key), getattr(new.inertial, key), atol=1e-11)
    assert (robot.arm and robot.arm.tool) == (back.arm and back.arm.tool)


def test_a_converted_gripper_tells_graspit_how_to_grasp_and_still_plans(tmp_path, capsys):
    path = convert("cyton_alpha", tmp_path / "hand.xml", "--base-link", "gripper_palm")
    traits = load_robot(path).traits
    assert traits.is_hand
    assert traits.dofs[0].velocity < 0
    assert np.allclose(traits.palm_from_approach[:3, 2], [0, 0, 1])
    assert {contact.link for contact in traits.contacts} >= {"left_finger", "right_finger"}
    capsys.readouterr()
    assert main(["plan", "d6", "--hand", str(path), "--count", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["grasps"][0]["epsilon"] > 0


def test_an_edit_to_the_chains_counts(tmp_path):
    path = convert("cyton_gripper", tmp_path / "hand.xml")
    path.write_text(path.read_text().replace("<maxValue>14.2<", "<maxValue>10<"))
    assert load_robot(path).limits[1] == pytest.approx([0.02])


def random_robot(rng):
    """A tree with forks, mimics and fixed joints, whose axes are often nearly parallel."""
    links, joints = [Link("0", (Shape(Box((0.02, 0.03, 0.04))),))], []
    for index in range(1, 8):
        angles = rng.choice([0, 0, 0, 4e-4, 3e-3, 3e-6, np.pi / 2, 1.57, 3.1416, 0.7], 3)
        pose = from_rpy(rng.choice([0, 0.05, -0.11], 3), angles)
        kind = str(rng.choice(["revolute", "revolute", "prismatic", "fixed"]))
        axis = rng.normal(size=3) if rng.random() < 0.2 else np.eye(3)[rng.choice([0, 2, 2, 2])]
        axis = tuple((rng.choice([-1, 1]) * axis / np.linalg.norm(axis)).tolist())
        parent = str(max(index - rng.choice([1, 1, 1, 3]), 0))
        joint = Joint(f"j{index}", kind, parent, str(index), pose, axis, -0.3, 0.4)
        if (leaders := [j for j in joints if j.kind != "fixed"]) and rng.random() < 0.25:
            mimic = Mimic(leaders[-1].name, rng.choice([1, -1, 0.5]), rng.choice([0, 0.1]))
            joint = joint if kind == "fixed" else replace(joint, mimic=mimic)
        joints.append(joint)
        links.append(Link(str(index), links[0].collisions if rng.random() < 0.8 else ()))
    return Robot("random", tuple(links), tuple(joints))


def test_dh_chains_are_derived_from_any_tree(tmp_path):
    for seed in range(20):
        robot, path = random_robot(np.random.default_rng(seed)), tmp_path / f"r{seed}.xml"
        write_files(graspit_robot_files(lay_out(robot), Traits("Robot", (), ()), path))
        assert_graspit_would_agree(path, robot, 2e-5)
        assert_same_robot(robot, load_robot(path), 2e-5)


def assert_same_world(first, second):
    for old, new in zip(first.bodies, second.bodies, strict=True):
        assert (old.name, old.fixed, old.body.material) == (new.name, new.fixed, new.body.material)
        assert np.allclose(old.world_from_body, new.world_from_body, atol=1e-9)
        assert old.body.mass == pytest.approx(new.body.mass)
        assert np.allclose(old.body.center_of_mass, new.body.center_of_mass)
        assert_same_points(old.body.mesh.vertices, new.body.mesh.vertices)
    for old, new in zip(first.robots, second.robots, strict=True):
        assert (old.name, old.mount) == (new.name, new.mount)
        assert_same_points(
            cloud(old.robot, old.posture, base_pose(first, old.name)),
            cloud(new.robot, new.posture, base_pose(second, new.name)),
        )


def test_the_box_world_survives_a_round_trip(tmp_path):
    there = convert("box_world", tmp_path / "worlds" / "box.xml")
    assert (tmp_path / "models" / "robots" / "box_arm" / "arm.xml").is_file()
    back = load_world(convert(there, tmp_path / "elsewhere" / "back.yaml"))
    assert_same_world(load_world("box_world"), back)
    assert back.arm.name == "arm"


def test_a_world_of_shipped_models_and_primitives_is_one_file(tmp_path):
    source = tmp_path / "in.yaml"
    source.write_text(
        "version: 1\n"
        "robots: [{name: '007', model: cyton_alpha, joints: {gripper: 0.01}}]\nbodies:\n"
        "- {name: a, model: d6, mass: 1e-3, rpy: [1, 2, 3]}\n"
        "- {name: b, cylinder: {radius: 0.01, length: 0.1}, fixed: true, material: glass}\n"
    )
    assert_same_world(load_world(source), load_world(convert(source, tmp_path / "out.yaml")))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.yaml", "out.yaml"]


@pytest.mark.parametrize(
    "name",
    ["Barrett/Barrett", "fetch_gripper/fetch_gripper", "harvardHand/harvardHandTwist3", "DLR/DLR"],
)
def test_a_graspit_hand_keeps_its_traits_through_urdf(name, shared, tmp_path):
    source = shared / "graspit/models/robots" / f"{name}.xml"
    robot, urdf = load_robot(source), convert(source, tmp_path / "there.urdf")
    for other in map(load_robot, (urdf, convert(urdf, tmp_path / "back.xml"))):
        assert_same_robot(robot, other)
        assert other.rules == robot.rules
        assert [c.links for c in other.traits.chains] == [c.links for c in robot.traits.chains]
        for old, new in zip(robot.traits.dofs, other.traits.dofs, strict=True):
            assert (old.kind, old.velocity, old.springs) == (new.kind, new.velocity, new.springs)
            assert new.ratios == pytest.approx(old.ratios)
            gains = robot.joint(old.joint).gains, other.joint(new.joint).gains
            assert gains[0] == gains[1] or vars(gains[0]) == pytest.approx(vars(gains[1]))
        for old, new in zip(robot.traits.contacts, other.traits.contacts, strict=True):
            assert old.link == new.link
            assert np.allclose([old.point, old.normal], [new.point, new.normal])
        if space := robot.traits.eigengrasps:
            assert np.allclose(space.basis, other.traits.eigengrasps.basis)
            assert np.allclose(space.origin, other.traits.eigengrasps.origin)
    assert [k.auxiliary for k in other.links] == [k.auxiliary for k in robot.links]


def test_a_graspit_world_with_a_broken_away_finger_converts_both_ways(
    shared, tmp_path, monkeypatch
):
    monkeypatch.setenv("GRASPIT", str(shared / "graspit"))
    text = (shared / "graspit/worlds/barrettGlassDyn.xml").read_text()
    (source := tmp_path / "in.xml").write_text(text.replace("+0.9 +0 +0", "+0.9 1 0.5 +0", 1))
    world = load_world(source)
    assert_same_world(world, load_world(convert(source, tmp_path / "out.yaml")))
    again = load_world(convert(source, tmp_path / "out.xml"))
    assert_same_world(world, again)
    assert again.robots[1].stops == world.robots[1].stops == {"Barrett_chain0_joint1": 0.5}


@pytest.mark.parametrize("suffix", [".xml", ".urdf", ".stl"])
def test_a_body_converts(suffix, tmp_path):
    body, back = load_body("cup"), load_body(convert("cup", tmp_path / f"cup{suffix}"))
    assert_same_points(body.mesh.vertices, back.mesh.vertices)
    assert back.mass == pytest.approx(body.mass, rel=1e-5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["box_world", "out.urdf"], "a world is written as .yaml"),
        (["d6", "out.step"], "must end in one of"),
        (["d6"], "name one file"),
        (["d6", "out.xml", "--base-link", "a"], "--base-link is for a robot"),
        (["in.yaml", "in.yaml"], "would overwrite the input"),
    ],
)
def test_a_bad_request_writes_nothing(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.yaml").write_text("version: 1\n")
    assert main(["convert", *words]) == 2
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["version: 1\n"]
