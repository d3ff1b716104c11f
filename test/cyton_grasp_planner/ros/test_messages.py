"""Geometry and scenes, through messages that have really been serialised."""

import math
from dataclasses import replace

import numpy as np
import pytest
from cyton_grasp_msgs import msg
from geometry_msgs.msg import Point, Pose, Quaternion
from rclpy.serialization import deserialize_message, serialize_message
from scipy.spatial.transform import Rotation
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from cyton_grasp_planner.dataset.content_cache import ContentCache
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.geometry.pose import from_position, from_rotation, from_rpy
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere, Surface
from cyton_grasp_planner.model.world import PlacedBody
from cyton_grasp_planner.motion.scene import Held
from cyton_grasp_planner.ros.geometry import (
    body_from_message,
    body_from_shapes,
    body_to_message,
    mesh_to_message,
    pose_from_message,
    pose_to_message,
)
from cyton_grasp_planner.ros.scene import scene_from_message, scene_to_message

POSE = from_rpy([0.1, -0.2, 0.3], [0.4, -0.5, 2.6])
GEOMETRIES = Box((0.1, 0.2, 0.3)), Sphere(0.1), Cylinder(0.1, 0.5), Surface(Box((1, 2, 3)).mesh)
BODY = Body("thing", tuple(Shape(g, POSE) for g in GEOMETRIES), "wood", 0.5, np.array([1.0, 2, 3]))


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.fixture(scope="module")
def world():
    return load_world("box_world")


def test_a_pose_is_x_y_z_w_and_need_not_be_unit():
    message = Pose(position=Point(x=1.0), orientation=Quaternion(z=3.0, w=3.0))
    assert pose_from_message(message, "pose") @ [1, 0, 0, 1] == pytest.approx([1, 1, 0, 1])


def test_a_pose_message_has_scipys_quaternion():
    half_turns = Rotation.from_rotvec(np.pi * np.vstack([np.eye(3), [0.6, 0, -0.8]]))
    for rotation in (
        *half_turns,
        *Rotation.from_quat(np.random.default_rng(0).normal(size=(99, 4))),
    ):
        q = pose_to_message(from_rotation([0, 0, 0], rotation.as_matrix())).orientation
        assert q.w >= 0
        assert abs(rotation.as_quat() @ [q.x, q.y, q.z, q.w]) == pytest.approx(1, abs=1e-12)


def test_a_body_comes_back_whole():
    message = sent(body_to_message(PlacedBody("thing", BODY, POSE, fixed=True)))
    sizes = message.shapes[2].primitive.dimensions
    assert sizes[SolidPrimitive.CYLINDER_HEIGHT] == 0.5
    placed = body_from_message(message, "body")
    body = placed.body
    assert placed.fixed and placed.world_from_body == pytest.approx(POSE)
    assert (body.material, body.mass, list(body.center_of_mass)) == ("wood", 0.5, [1, 2, 3])
    assert tuple(shape.geometry for shape in body.shapes[:3]) == GEOMETRIES[:3]
    assert body.shapes[3].mesh.volume == pytest.approx(6)
    assert body.mesh.bounds == pytest.approx(BODY.mesh.bounds)


def test_a_body_keeps_its_inertia_and_its_softness():
    inertia = np.array([[3, 0.1, 0], [0.1, 4, 0], [0, 0, 5]]) * 1e-4
    soft = replace(BODY, given_inertia=inertia, youngs=1.5e6)
    plain, back = (
        body_from_message(sent(body_to_message(PlacedBody("thing", body))), "body").body
        for body in (BODY, soft)
    )
    assert (plain.given_inertia, plain.youngs) == (None, None)
    assert back.youngs == 1.5e6 and back.unit_inertia == pytest.approx(inertia)


@pytest.mark.parametrize(
    "spoil, words",
    [
        (lambda m: setattr(m, "unit_inertia", [1.0]), "b.unit_inertia"),
        (lambda m: setattr(m, "youngs_modulus", math.nan), "b.youngs_modulus"),
        (lambda m: setattr(m.pose.position, "y", math.nan), "b.pose.position is"),
        (lambda m: setattr(m.pose, "orientation", Quaternion(w=0.0)), "b.pose.orientation.*zero"),
        (lambda m: m.shapes[3].mesh.faces.__setitem__(4, 99), r"b.shapes\[3\].mesh: face 1"),
        (lambda m: m.shapes[3].mesh.vertices.__setitem__(3, math.nan), "mesh: vertex 1"),
        (lambda m: m.shapes[3].mesh.vertices.pop(), "threes"),
        (lambda m: m.shapes[0].primitive.dimensions.pop(), "a BOX takes 3"),
        (lambda m: setattr(m.shapes[1].primitive, "dimensions", [-1.0]), "each above 0"),
        (lambda m: setattr(m.shapes[0].primitive, "type", SolidPrimitive.PRISM), "type is 5"),
        (lambda m: setattr(m.shapes[0].color, "r", 255.0), "color"),
        (lambda m: m.shapes.clear(), "b.shapes is empty"),
        (lambda m: setattr(m, "mass", -1.0), "b.mass"),
        (lambda m: m.center_of_mass.pop(), "b.center_of_mass"),
        (lambda m: setattr(m, "material", "wod"), "b.material.*'wood'"),
    ],
)
def test_a_bad_field_is_named(spoil, words):
    message = sent(body_to_message(PlacedBody("thing", BODY)))
    body_from_message(message, "b")
    spoil(message)
    with pytest.raises(InputError, match=words):
        body_from_message(message, "b")


def test_a_bare_mesh_is_the_same_body_until_it_changes():
    message = mesh_to_message(Box((1, 1, 1)).mesh)
    first = body_from_shapes([msg.Shape(mesh=message)], [""])
    assert body_from_shapes([msg.Shape(mesh=sent(message))], [""]) is first
    message.vertices[0] -= 0.5
    assert body_from_shapes([msg.Shape(mesh=message)], [""]) is not first


def test_a_scene_comes_back_whole(world):
    arm = replace(world.arm, joints={"wrist_yaw": 0.3})
    world = replace(world, robots=(world.robots[0], arm))
    message = sent(scene_to_message(world, Held("d6", POSE), Header(frame_id="world")))
    assert [robot.model for robot in message.robots] == ["pioneer", "cyton_alpha"]
    back, held = scene_from_message(message)
    assert held.body == "d6" and held.tool_from_body == pytest.approx(POSE)
    assert back.arm.robot.arm.tool == "tool"
    for old, new in zip(world.robots, back.robots, strict=True):
        expected = link_poses(old.robot, old.posture, base_pose(world, old.name))
        assert link_poses(new.robot, new.posture, base_pose(back, new.name)) == pytest.approx(
            expected
        )
    for old, new in zip(world.bodies, back.bodies, strict=True):
        assert (new.name, new.fixed, new.body.material) == (old.name, old.fixed, old.body.material)
        assert new.body.mass == pytest.approx(old.body.mass)
        assert old.name == "d6" or new.world_from_body == pytest.approx(old.world_from_body)


def test_unchanged_content_gives_the_same_objects(world):
    moved = world.with_body_at("d8", from_position([0.4, 0, 0.5]))
    first, second = (
        scene_from_message(sent(scene_to_message(each, None, Header())))[0]
        for each in (world, moved)
    )
    assert all(a.robot is b.robot for a, b in zip(first.robots, second.robots, strict=True))
    assert all(a.body is b.body for a, b in zip(first.bodies, second.bodies, strict=True))
    assert second.body("d8").world_from_body[2, 3] == 0.5


def test_no_path_in_a_message_is_opened(world):
    path = world.arm.robot.source
    with pytest.raises(InputError, match=r"robots\[0\]: unknown model"):
        scene_from_message(msg.Scene(robots=[msg.Robot(name="arm", model=str(path))]))
    mesh = f'<geometry><mesh filename="{path.with_name("d6.obj")}"/></geometry>'
    urdf = f'<robot name="r"><link name="a"><collision>{mesh}</collision></link></robot>'
    with pytest.raises(InputError, match="not in mesh_names"):
        scene_from_message(msg.Scene(robots=[msg.Robot(name="arm", urdf=urdf)]))
    named, _ = scene_from_message(msg.Scene(robots=[msg.Robot(name="arm", model="cyton_alpha")]))
    assert named.arm.robot.source == path


@pytest.mark.parametrize(
    "spoil, words",
    [
        (lambda m: setattr(m.robots[1], "mount", "base/roof"), r"robots\[1\].*'roof'"),
        (lambda m: m.robots.reverse(), "unknown robot 'base'"),
        (lambda m: setattr(m.bodies[2], "name", "d4"), r"bodies\[2\].name"),
        (lambda m: setattr(m.bodies[2], "held_by", "link3"), "only 'tool' can hold"),
    ],
)
def test_a_bad_scene_is_named(world, spoil, words):
    message = sent(scene_to_message(world, None, Header()))
    spoil(message)
    with pytest.raises(InputError, match=words):
        scene_from_message(message)


def test_the_cache_drops_what_was_used_longest_ago():
    cache = ContentCache(max_bytes=2500)
    a, b = (cache.get(name, [bytes(1000)], object) for name in "ab")
    assert cache.get("a", [bytes(1000)], object) is a
    cache.get("c", [bytes(1000)], object)
    assert cache.get("a", [bytes(1000)], object) is a
    assert cache.get("b", [bytes(1000)], object) is not b
