import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body, load_robot, load_world, shipped_models
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.shapes import Box, Cylinder, Sphere

WORLD = """\
version: 1
robots:
  - {name: arm, model: cyton_alpha, mount: base/laser_top, joints: {gripper: 1e-2}}
  - {name: base, model: pioneer, position: [1, 0, 0], rpy_degrees: [0, 0, 90]}
bodies:
  - {name: wall, box: [0.1, 0.01, 0.2], fixed: yes, color: [1, 0, 0]}
  - &ball {name: 007, sphere: 5, units: mm, quaternion_xyzw: [0, 0, 1, 1]}
  - {<<: *ball, name: no, rpy: null, center_of_mass: [0, 0, 1e-3]}
  - {name: can, cylinder: {radius: 0.03, length: 0.1}, rpy: [0.5, 0, 0]}
  - {name: pièce, model: my parts/clip.stl, units: mm, mass: 2e-2, material: wood}
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "my parts").mkdir()
    trimesh.creation.box([20, 20, 20]).export(tmp_path / "my parts/clip.stl")

    def load(text=WORLD):
        (tmp_path / "lab.yaml").write_text(text, encoding="utf-8")
        return load_world(tmp_path / "lab.yaml", visuals=False)

    return load


def test_robots_follow_their_carriers(load):
    world = load()
    assert [placed.name for placed in world.robots] == ["base", "arm"]
    assert_allclose(base_pose(world, "arm")[:3, 3], [1, 0.03, 0.43])
    assert_allclose(world.arm.posture, [*world.arm.robot.rest[:7], 0.01])


def test_bodies(load):
    wall, ball, copy, can, part = bodies = load().bodies
    assert [placed.name for placed in bodies] == ["wall", "007", "no", "can", "pièce"]
    assert [placed.fixed for placed in bodies] == [True] + [False] * 4
    geometries = [placed.body.shapes[0].geometry for placed in bodies[:4]]
    assert geometries == [Box((0.1, 0.01, 0.2)), Sphere(0.005), Sphere(0.005), Cylinder(0.03, 0.1)]
    assert wall.body.shapes[0].color == (1, 0, 0, 1)
    assert_allclose(ball.world_from_body[:3, 0], [0, 1, 0], atol=1e-12)
    assert_allclose(can.world_from_body[:3, 1], [0, np.cos(0.5), np.sin(0.5)])
    assert copy.body.center_of_mass.tolist() == [0, 0, 0.001]
    assert (part.body.mass, part.body.material, part.body.scale) == (0.02, "wood", 0.001)
    assert_allclose(part.body.mesh.bounds[1], 0.01)


def test_sections_may_be_left_empty(load):
    world = load("version: 1\nbodies:\n")
    assert world.robots == world.bodies == ()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1\n", "", "'version' is missing"),
        ("version: 1", "version: 2\nlights: []", "version 2 is unknown"),
        ("bodies:", "bodys:", "unknown key 'bodys'. Did you mean 'bodies'"),
        ("position:", "postion:", r"robots\[1\]: unknown key 'postion'. Did you mean 'position'"),
        ("bodies:", "robots:", "line 5: .*'robots' appears twice"),
        ("name: can", "name: arm", r"bodies\[3\]: the name 'arm' is used twice"),
        ("name: can", "name: a/b", "must not be blank or hold '/'"),
        ("name: can, ", "", r"bodies\[3\]: 'name' is missing"),
        ("[1, 0, 0], rpy", "[1, .nan, 0], rpy", r"\(base\): position\[1\] must be a finite"),
        ("[1, 0, 0], rpy", "[1,5, 0, 0], rpy", "position must be a list of 3 numbers"),
        ("rpy_degrees", "rpy", "did you mean rpy_degrees"),
        ("rpy: null", "rpy: [0, 0, 0]", "give only one of rpy and quaternion_xyzw"),
        ("[0, 0, 1, 1]", "[0, 0, 0, 0]", r"\(007\): quaternion_xyzw is zero"),
        ("fixed: yes", "fixed: maybe", "fixed must be true or false"),
        ("0.01, 0.2]", "0, 0.2]", "each side of a box must be above zero"),
        ("sphere: 5, ", "", "give one of model, box, sphere, cylinder"),
        ("color: [1,", "color: [255,", "color must run from 0 to 1"),
        ("mass: 2e-2", "mass: 0", "mass must be above zero"),
        ("mass: 2e-2", "mass: 20 g", "mass must be a finite number, not '20 g'"),
        ("wood", "wod", "unknown material 'wod'. Did you mean 'wood'"),
        ("units: mm, mass", "mass", r"\(pièce\): .*clip.stl: .*`units:`"),
        ("clip.stl", "lost.stl", "lost.stl: no such file"),
        ("model: pioneer", "model: pioner", "unknown robot 'pioner'. Did you mean 'pioneer'"),
        ("base/laser_top", "base", "mount must be ROBOT/LINK"),
        ("base/laser_top", "bass/laser_top", "unknown robot 'bass'"),
        ("laser_top", "lazer_top", "unknown link 'lazer_top'"),
        ("model: pioneer", "model: pioneer, mount: arm/tool", "the mounts form a loop"),
        ("gripper: 1e-2", "wrist_yaw: 45", "'wrist_yaw' is 45.*degrees"),
        ("gripper: 1e-2", "left_finger_slide: 0", "follows another"),
        ("  - {name: can", "\t- {name: can", "line 9: .*not tabs"),
        ("mass: 2e-2", "mass: !!python/name:os.getcwd ''", "not valid YAML"),
        ("version: 1", "version:\xa01", "line 1 has a no-break space"),
        (WORLD, "- just a list", "expected keys with values"),
    ],
)
def test_faults_name_the_file_the_field_and_the_cause(load, old, new, message):
    assert old in WORLD
    with pytest.raises(InputError, match=f"lab.yaml: .*{message}"):
        load(WORLD.replace(old, new))


@pytest.mark.parametrize("level", ["&a{} [*a{n}, *a{n}]", "&a{} {{<<: [*a{n}, *a{n}]}}"])
def test_aliases_that_double_sixty_times_are_not_expanded(load, level):
    levels = ", ".join(level.format(n + 1, n=n) for n in range(60))
    with pytest.raises(InputError, match="version must be a finite number"):
        load(f"version: [&a0 {{x: 1}}, {levels}]")


def test_a_name_is_looked_up_among_models_of_its_kind(tmp_path):
    assert {"cyton_alpha", "cyton_gripper", "pioneer", "table", "d20"} < set(shipped_models())
    with pytest.raises(InputError, match="unknown body 'd200'. Did you mean 'd20'"):
        load_body("d200")
    with pytest.raises(InputError, match="unknown world 'd20'.*box_world"):
        load_world("d20")
    with pytest.raises(InputError, match="it is a folder"):
        load_robot(tmp_path)
    (tmp_path / "part.step").write_text("ISO-10303-21;")
    with pytest.raises(InputError, match=r"part.step: .*must end in one of \.stl"):
        load_body(tmp_path / "part.step")
