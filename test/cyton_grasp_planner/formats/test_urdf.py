import math
from dataclasses import astuple

import numpy as np
import pytest
import trimesh
import yourdfpy
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body, load_model, load_robot
from cyton_grasp_planner.formats.urdf import parse_urdf
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Mimic
from cyton_grasp_planner.model.shapes import Box, Cylinder, Sphere

URDF = """<?xml version="1.0"?>
<robot name="toy &amp; co">
  <link name="base">
    <inertial><origin xyz="0 0 0.1" rpy="0 0 1.5707963267948966"/><mass value="2"/>
      <inertia ixx="1" iyy="2" izz="3" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><sphere radius="0.2"/></geometry><material name="red"/></visual>
    <collision><origin xyz="0 0 1"/><geometry><box size="1 2 3"/></geometry></collision>
  </link>
  <link name="wheel">
    <visual><geometry><mesh filename="lost.dae"/></geometry></visual>
    <collision><geometry><cylinder radius="0.1" length="0.2"/></geometry></collision>
  </link>
  <link name="slide"/>
  <link name="jaw">
    <collision><geometry><mesh filename="meshes/a cube.STL" scale="1 -2 3"/></geometry></collision>
  </link>
  <joint name="spin" type="continuous"><parent link="base"/><child link="wheel"/></joint>
  <joint name="push" type="prismatic"><parent link="base"/><child link="slide"/>
    <origin xyz="1 0 0" rpy="0.1 0.2 0.3"/><axis xyz="0 0 2"/>
    <limit lower="-0.1" upper="0.2" effort="0" velocity="3"/></joint>
  <joint name="bite" type="revolute"><parent link="slide"/><child link="jaw"/>
    <limit lower="-1" upper="1" effort="5" velocity="0"/>
    <mimic joint="push" multiplier="-2" offset="0.1"/></joint>
  <material name="red"><color rgba="1 0 0 1"/></material>
  <cyton_grasp version="1">
    <arm hand_base="slide" tool="jaw"><rest joint="push" value="0.05"/></arm>
    <surface link="jaw" material="rubber"/>
  </cyton_grasp>
</robot>
"""
REAL = [
    "allegro_hand/allegro_hand_right.urdf",
    "barrett_hand/bhand_model.urdf",
    "moveit_resources_panda_description/urdf/panda.urdf",
    "robotiq_arg85_description/robots/robotiq_arg85_description.URDF",
]


@pytest.fixture
def save(tmp_path):
    package = tmp_path / "toy-main"
    for folder in ("meshes", "urdf"):
        (package / folder).mkdir(parents=True)
    (package / "package.xml").write_text("<package><name>toy</name></package>")
    trimesh.creation.box([0.1] * 3).export(package / "meshes/a cube.STL")

    def save(text=URDF):
        (package / "urdf/toy.urdf").write_text(text)
        return package / "urdf/toy.urdf"

    return save


def test_joints(save):
    robot = load_robot(save())
    spin, push, bite = robot.joints
    assert robot.driven == (spin, push)
    assert (spin.kind, spin.axis, spin.upper) == ("revolute", (1, 0, 0), math.inf)
    assert (push.axis, push.lower, push.velocity, push.effort) == ((0, 0, 1), -0.1, 3, math.inf)
    assert (bite.mimic, bite.effort, bite.velocity) == (Mimic("push", -2, 0.1), 5, math.inf)
    assert astuple(robot.arm) == ("slide", "jaw", {"push": 0.05})


def test_links(save):
    base, wheel, slide, jaw = load_robot(save()).links
    assert (base.visuals[0].geometry, base.visuals[0].color) == (Sphere(0.2), (1, 0, 0, 1))
    assert base.collisions[0].geometry == Box((1, 2, 3))
    assert base.collisions[0].mesh.bounds[:, 2].tolist() == [-0.5, 2.5]
    assert_allclose(base.inertial.inertia, np.diag([2, 1, 3]), atol=1e-12)
    assert [shape.geometry for shape in wheel.visuals] == [Cylinder(0.1, 0.2)]
    assert (slide.inertial, slide.material, jaw.material) == (None, None, "rubber")
    mirrored = jaw.collisions[0].mesh
    assert_allclose(mirrored.bounds[1], [0.05, 0.1, 0.15], rtol=1e-6)
    assert (np.sum(mirrored.normals * mirrored.vertices[mirrored.faces[:, 0]], axis=1) > 0).all()


def test_without_visuals_their_meshes_are_never_asked_for():
    asked = []
    robot = parse_urdf(URDF, lambda name: asked.append(name) or Box((1, 1, 1)).mesh, visuals=False)
    assert asked == ["meshes/a cube.STL"]
    assert not any(link.visuals for link in robot.links)


@pytest.mark.parametrize(
    "filename",
    [
        "../meshes/a cube.STL",
        "..\\meshes\\a cube.STL",
        "package://toy/meshes/a cube.STL",
        "package://toy-main/meshes/a%20cube.STL",
        "package://installed/cube.stl",
        "file://{root}/toy-main/meshes/a%20cube.STL",
        "{root}/toy-main/meshes/a cube.STL",
    ],
)
def test_mesh_paths(save, tmp_path, monkeypatch, filename):
    (share := tmp_path / "install/share/installed").mkdir(parents=True)
    (share / "cube.stl").symlink_to(cube := tmp_path / "toy-main/meshes/a cube.STL")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    robot = load_robot(save(URDF.replace("meshes/a cube.STL", filename.format(root=tmp_path))))
    assert robot.link("jaw").collisions[0].geometry.source == cube


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("continuous", "floating", "joint 'spin': floating joints are not supported"),
        ("continuous", "planar", "joint 'spin': planar joints"),
        ("continuous", "revolut", "joint 'spin': unknown joint type 'revolut'.*'revolute'"),
        ("continuous", "revolute", "joint 'spin': .*needs a <limit>"),
        ('xyz="0 0 2"', 'xyz="0 0 0"', "joint 'push': <axis xyz> is zero"),
        ('xyz="1 0 0"', 'xyz="1 nan 0"', "joint 'push': <origin xyz> must be a finite number"),
        ('xyz="1 0 0"', 'xyz="1,0,0"', "joint 'push': <origin xyz> must be 3"),
        ('xyz="1 0 0"', 'xzy="1 0 0"', "joint 'push': <origin>: unknown attribute 'xzy'"),
        ('<axis xyz="0 0 2"/>', '<axes xyz="0 0 2"/>', "joint 'push': .*'axes'.*'axis'"),
        ('upper="0.2"', 'uper="0.2"', "joint 'push': .*'uper'.*'upper'"),
        ('lower="-0.1"', 'lower="0.3"', "joint 'push': .*lower 0.3 above upper 0.2"),
        ('child link="wheel"', 'child link="whel"', "joint 'spin': unknown link 'whel'.*'wheel'"),
        ('mimic joint="push"', 'mimic joint="bite"', "joint 'bite' mimics no driven joint"),
        ('<link name="slide"/>', '<link name="slide"/>' * 2, "two links are named 'slide'"),
        ('size="1 2 3"', 'size="1 -2 3"', "link 'base': <collision>: .*above zero"),
        ("<box", "<bocks", "link 'base': <collision>: unknown shape 'bocks'"),
        ("meshes/a cube", "meshes/none", "link 'jaw': <collision>: no such mesh.*meshes/none.STL"),
        ("meshes/a cube", "package://other/meshes/a cube", "no such mesh.*AMENT_PREFIX_PATH"),
        ('value="2"', 'value="-2"', "link 'base': <mass value> must not be negative"),
        ('value="0.05"', 'value="50"', "<cyton_grasp>: joint 'push' is 50, outside"),
        ("rubber", "ruber", "unknown material 'ruber'.*'rubber'"),
        ('version="1">', 'version="2">', "version 2 is unknown"),
        ("</robot>", "", "not valid XML: .*line"),
        ("robot", "sdf", "root element is <sdf>"),
        ("</robot>", '<x:macro xmlns:x="http://ros.org/wiki/xacro"/></robot>', "xacro FILE"),
        ("<robot ", '<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><robot ', "entities"),
    ],
)
def test_faults_name_the_file_the_element_and_the_cause(save, old, new, message):
    assert old in URDF
    with pytest.raises(InputError, match=f"toy.urdf: .*{message}"):
        load_robot(save(URDF.replace(old, new)))


def assert_round_trip(robot):
    text, meshes = write_urdf(robot)
    copy = parse_urdf(text, meshes.__getitem__)
    again, meshes = write_urdf(copy)  # By now the meshes have no file.
    for other in (copy, parse_urdf(again, meshes.__getitem__)):
        assert other.name == robot.name
        assert (other.arm and astuple(other.arm)) == (robot.arm and astuple(robot.arm))
        for a, b in zip(robot.joints, other.joints, strict=True):
            assert astuple(a)[:4] + astuple(a)[6:] == astuple(b)[:4] + astuple(b)[6:]
            assert_allclose(a.parent_from_joint, b.parent_from_joint, atol=1e-8)
            assert_allclose(a.axis, b.axis)
        for a, b in zip(robot.links, other.links, strict=True):
            assert (a.name, a.material, a.inertial is None) == (b.name, b.material, not b.inertial)
            for x, y in zip(*(astuple(k.inertial) for k in (a, b) if k.inertial), strict=True):
                assert_allclose(x, y, atol=1e-15)
            for x, y in zip(a.visuals + a.collisions, b.visuals + b.collisions, strict=True):
                assert (type(x.geometry), x.color) == (type(y.geometry), y.color)
                assert_allclose(x.mesh.vertices, y.mesh.vertices, atol=1e-8)
                assert (x.mesh.faces == y.mesh.faces).all()


def test_writing_and_reading_gives_the_robot_back(save):
    assert_round_trip(load_robot(save()))
    assert_round_trip(load_robot("cyton_alpha"))


def test_written_text_finds_its_meshes_from_anywhere(save, tmp_path):
    (path := tmp_path / "copy.urdf").write_text(write_urdf(load_robot(save()))[0])
    mesh = load_robot(path).link("jaw").collisions[0].mesh
    assert_allclose(mesh.bounds[1], [0.05, 0.1, 0.15], rtol=1e-6)
    assert yourdfpy.URDF.load(path, load_meshes=False).actuated_joint_names == ["spin", "push"]


@pytest.mark.parametrize("name", REAL)
def test_real_robots_move_as_yourdfpy_says(shared, name):
    robot = load_robot(path := shared / "data/robots" / name)
    other = yourdfpy.URDF.load(path, load_meshes=False)
    assert [joint.name for joint in robot.driven] == other.actuated_joint_names
    for posture in np.random.default_rng(0).uniform(*robot.limits, (3, len(robot.driven))):
        other.update_cfg(posture)
        expected = [other.get_transform(link.name) for link in robot.links]
        assert_allclose(link_poses(robot, posture), expected, atol=1e-9)
    for link in robot.links:
        assert len(link.collisions) == len(other.link_map[link.name].collisions)
    assert_round_trip(robot)


def test_a_urdf_in_which_nothing_moves_is_a_body(save):
    with pytest.raises(InputError, match="toy.urdf: it is a robot.*'spin' moves"):
        load_body(save())
    link = """<link name="{}"><inertial><mass value="{}"/></inertial>
        <collision><geometry><box size="1 1 1"/></geometry></collision></link>"""
    weld = '<joint name="j" type="fixed"><parent link="a"/><child link="b"/><origin xyz="4 0 0"/>'
    body = load_body(
        save(f"<robot>{link.format('a', 3)}{link.format('b', 1)}{weld}</joint></robot>")
    )
    assert (body.mass, body.center_of_mass.tolist()) == (4, [1, 0, 0])
    assert body.mesh.bounds[:, 0].tolist() == [-0.5, 4.5]
    assert body.given_inertia is None
    assert isinstance(load_model(save(f"<robot>{link.format('a', 3)}</robot>")), Body)


def test_the_links_of_a_body_add_up_their_stated_inertias(save):
    link = """<link name="{}"><inertial><mass value="{}"/><inertia ixx="2" iyy="3" izz="4"/>
        </inertial><collision><geometry><box size="1 1 1"/></geometry></collision></link>"""
    weld = f"""<joint name="j" type="fixed"><parent link="a"/><child link="b"/>
        <origin xyz="4 0 0" rpy="0 0 {math.pi / 2}"/></joint>"""
    body = load_body(save(f"<robot>{link.format('a', 3)}{link.format('b', 1)}{weld}</robot>"))
    apart = 3 * 1**2 + 1 * 3**2
    expected = np.diag([2 + 3, 3 + 2 + apart, 4 + 4 + apart])
    assert_allclose(body.mass * body.unit_inertia, expected, atol=1e-12)
