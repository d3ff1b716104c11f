"""GraspIt!'s XML, on small files made here: the parts that its own files do not show."""

import json
import re

import numpy as np
import pytest

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.collision.rules import ignored_pairs
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body, load_hand, load_robot, load_world
from cyton_grasp_planner.formats.sent_hand import parse_hand
from cyton_grasp_planner.formats.urdf import parse_urdf
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.hand import overrides_of


def joint(formula, extra=""):
    return (
        f'<joint type="Revolute"><theta>{formula}</theta><d>0</d><a>40</a><alpha>0</alpha>'
        f"<minValue>-30</minValue><maxValue>90</maxValue>{extra}</joint>\n"
    )


LINK = '<link dynamicJointType="Revolute">bone.xml</link>\n'
DOF = "<defaultVelocity>1</defaultVelocity><maxEffort>2e9</maxEffort><Kp>1e11</Kp><Kd>1e7</Kd>"
FILES = {
    "models/robots/claw/claw.xml": f"""<?xml version="1.0" ?>
<robot type="Hand"> <!-- a -- b -->
<palm>bone.xml</palm>
<dof type="b">{DOF}<breakAwayTorque>0.5</breakAwayTorque></dof>
<dof type="r">{DOF}<defaultValue>200</defaultValue></dof>
<chain><transform><translation>0 30 0</translation><rotation>180 x</rotation></transform>
{joint("d1")}{joint("d1*.5+-10")}{LINK}{LINK}</chain>
<chain><transform><translation>0 -30 0</translation></transform>
{joint("d0")}{joint("d0*0.5")}{LINK}{LINK}</chain>
<approachDirection><referenceLocation>0 0 0</referenceLocation><direction>2 0 0</direction>
</approachDirection><eigenGrasps>eigen.xml</eigenGrasps>
</robot>""",
    "models/robots/claw/eigen.xml": """<EigenGrasps dimensions="2">
<EG><DimVals d0="3" d1="-4"/></EG><NORM><DimVals d0="1" d1="0.5"/></NORM></EigenGrasps>""",
    "models/robots/claw/iv/bone.xml": """<root><youngs>1500</youngs><material>rubber</material>
<geometryFile>bone.iv</geometryFile></root>""",
    "models/robots/claw/iv/bone.iv": """#Inventor V2.0 ascii
Translation { translation -20 0 0 } Cube { width 36 height 10 depth 20 }""",
    "models/objects/wedge.off": "OFF\n4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n"
    "3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n",
    "models/objects/wedge.xml": """<root><geometryFile type="off">wedge.off</geometryFile>
<geometryScalingX>10</geometryScalingX><geometryScalingY>20</geometryScalingY>
<geometryScalingZ>30</geometryScalingZ><cog>1 2 3</cog>
<geometryOffset><transform><rotation>90 z</rotation></transform></geometryOffset></root>""",
    "worlds/deep/scene.xml": """<world>
<graspableBody><filename>models/objects/wedge.xml</filename></graspableBody>
<obstacle><body><geometryFile>models/robots/claw/iv/bone.iv</geometryFile></body></obstacle>
<robot><filename>models/robots/claw/claw.xml</filename><dofValues>1 1 0.25 0 0.5</dofValues></robot>
<robot><filename>models\\robots\\claw\\claw.xml</filename></robot>
<connection><parentRobot>1</parentRobot><parentChain>1</parentChain><childRobot>0</childRobot>
<mountFilename>models/objects/wedge.xml</mountFilename></connection>
</world>""",
}
CLAW, _, BONE, _, _, WEDGE, WORLD = FILES


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.delenv("GRASPIT", raising=False)
    for name, text in FILES.items():
        (path := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "data"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    return path


def test_show_takes_dof_values_and_lists_the_palm_and_then_the_chains(root, capsys):
    assert main(["show", str(root / CLAW), "--joints=0.6,0.2", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["joints"] == ["claw_chain1_joint0", "claw_chain0_joint0"]
    names = [f"claw_chain{chain}_link{link}" for chain in (0, 1) for link in (0, 1)]
    assert [link["name"] for link in report["links"]] == ["clawBase", *names]
    tip = 0.04 * (np.exp(0.6j) + np.exp(0.9j))
    assert report["links"][4]["position"] == pytest.approx([tip.real, tip.imag - 0.03, 0])


def test_show_takes_a_tiny_theta_as_zero_as_graspit_does(root, capsys):
    assert main(["show", str(root / CLAW), "--joints=0.0009,0.2", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["links"][4]["position"] == pytest.approx([0.08, -0.03, 0], abs=1e-12)
    assert "like GraspIt!" in err


def test_motors_and_hints_are_in_si_units_and_survive_as_urdf(root):
    text, meshes = write_urdf(read := load_robot(root / CLAW))
    for robot in (read, parse_urdf(text, meshes.get)):
        first = robot.driven[0]
        assert (first.effort, first.gains.kp, first.gains.kd) == pytest.approx((2, 100, 0.01))
        assert robot.rest == pytest.approx([0, np.pi / 2])
        assert [(d.kind, d.breakaway_torque) for d in robot.traits.dofs][0] == ("breakaway", 0.5)
        assert np.allclose(robot.traits.eigengrasps.basis, [[0.6, -0.4]])
        assert np.allclose(robot.traits.eigengrasps.origin, np.pi / 6)
        assert (robot.links[1].youngs, robot.links[1].inertial.mass) == (1500, 0.3)
        assert np.allclose(overrides_of(robot).approach, [1, 0, 0])


def test_a_hand_file_overrides_some_of_what_the_robot_states(root):
    (path := root / "hand.yaml").write_text(f"{{version: 1, model: {CLAW}, eigengrasps: []}}")
    given = overrides_of(load_hand(path))
    assert (given.eigengrasps, list(given.closing.values())) == ((), [1, 1])


def test_collision_rules(root):
    def across():
        pairs = ignored_pairs(load_robot(root / CLAW))
        assert ("claw_chain0_link0", "claw_chain0_link1") in pairs
        assert ("clawBase", "claw_chain1_link0") in pairs
        return {(a[-6:], b[-7:]) for a, b in pairs if "chain0" in a and "chain1" in b}

    edit(root / CLAW, "<defaultValue>200</defaultValue>", "")
    assert not across()
    edit(root / CLAW, "0 -30 0", "0 19.9 0")  # The first links are now 0.1 mm apart.
    assert ("_link0", "1_link0") in across()
    edit(root / CLAW, "0 19.9 0", "0 19.7 0")
    assert not across()
    edit(
        root / CLAW,
        "<link ",
        '<link collisionRule="OverlappingPair" targetChain="1" targetLink="1" ',
    )
    rule = '<disableCollision body1_chain="1" body1_link="0" body2_chain="0" body2_link="1"/>'
    edit(root / CLAW, "</robot>", f"{rule}</robot>")
    assert across() == {("_link0", "1_link1"), ("_link1", "1_link0")}
    link = load_robot(edit(root / CLAW, '"OverlappingPair"', '"Off"')).links[1]
    assert (len(link.collisions), len(link.visuals)) == (0, 1)


def test_a_body_is_scaled_and_then_offset_but_its_centre_is_not(root):
    body = load_body(root / WEDGE)
    assert np.allclose(body.mesh.bounds, [[-0.02, 0, 0], [0, 0.01, 0.03]])
    assert np.allclose(body.center_of_mass, [0.001, 0.002, 0.003])
    assert (body.material, body.mass, body.scale) == ("wood", 0.3, 0.001)


def test_a_world_mounts_robots_and_keeps_a_broken_away_finger(root):
    world = load_world(root / WORLD)
    assert world.order == ("wedge", "bone", "claw", "claw_2")
    assert [body.fixed for body in world.bodies] == [False, True]
    carrier, rider = world.robots
    assert (carrier.name, rider.mount) == ("claw_2", ("claw_2", "claw_chain1_link1"))
    assert rider.robot.link("claw_mount").collisions
    assert (rider.dofs, rider.stops) == ((1, 0.5), {"claw_chain1_joint0": 0.25})
    tip = 0.04 * (np.exp(0.25j) + np.exp(0.75j))
    position = link_pose(rider.robot, rider.posture, "claw_chain1_link1")[:3, 3]
    assert position == pytest.approx([tip.real, tip.imag - 0.03, 0])


def test_a_world_elsewhere_finds_its_models_by_the_environment(root, monkeypatch):
    (moved := root.parent / "scene.xml").write_text(FILES[WORLD])
    with pytest.raises(InputError, match="line 2: no such file 'models/objects/wedge.xml'"):
        load_world(moved)
    monkeypatch.setenv("GRASPIT", str(root))
    assert len(load_world(moved).robots) == 2


def test_grasps_planned_in_a_yaml_world_name_the_body_file(root, capsys):
    (path := root / "world.yaml").write_text(
        f"{{version: 1, bodies: [{{name: it, model: {BONE}}}],"
        f" robots: [{{name: r, model: {CLAW}, position: [1, 0, 0]}}]}}"
    )
    assert main(["plan", "it", "--world", str(path), "--count", "1", "--json"]) == 0
    named = json.loads(capsys.readouterr().out)["object"]
    assert (named["model"], named["scale"]) == (str(root / BONE), 0.001)


def test_a_misspelt_element_and_a_missing_hint_file_are_only_warned_of(root, caplog):
    path = edit(root / CLAW, "<Kp>1e11</Kp>", "<kp>1</kp>")
    for tag in ("eigenGrasps", "virtualContacts"):
        text = re.sub(f"<{tag}>.*?</{tag}>", "", path.read_text())
        path.write_text(text.replace("</robot>", f"<{tag}>gone.xml</{tag}></robot>"))
    traits = load_robot(path).traits
    assert not traits.eigengrasps and not traits.contacts
    assert "line 4: <kp> is unknown in <dof>, and is skipped; did you mean <Kp>?" in caplog.text
    assert caplog.text.count("there is no file 'gone.xml'") == 2


def test_autograsp_takes_a_hand_that_has_a_mount_piece(shared, capsys):
    world = shared / "graspit/worlds/barrettGlassDyn.xml"
    assert main(["autograsp", "glass", "--world", str(world), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["hand"]["model"].endswith("Barrett.xml")


def test_what_needs_a_urdf_says_to_convert(root):
    with pytest.raises(InputError, match="convert HAND.xml hand.urdf"):
        parse_hand((root / CLAW).read_text(), "", {})
    with pytest.raises(InputError, match="`cyton-grasp convert` the world to YAML"):
        _ = load_world(root / WORLD).arm


BOMB = '<!DOCTYPE r [\n<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n<robot '


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (CLAW, "<robot ", BOMB, "line 3: XML entities"),
        (
            CLAW,
            "</robot>",
            "",
            "line 20: not valid XML: no element found, in the <robot> of line 2",
        ),
        (CLAW, ">bone.xml</link>", ">gone.xml</link>", "line 9: no such file 'iv/gone.xml'"),
        (CLAW, "<theta>d1<", "<theta>d7<", "line 7: it follows d7"),
        (CLAW, "<theta>d1<", "<theta>90<", "line 7: <theta> moves, so it must read like d0"),
        (CLAW, "<a>40</a>", "<a>4,0</a>", "line 7: <a> must be a finite number"),
        (CLAW, "<a>40</a>", "", "line 7: <joint> has no <a>"),
        (CLAW, 'type="b"', 'type="x"', "line 4: unknown <dof> type 'x'"),
        (CLAW, '"Revolute">bone', '"Ball">bone', "line 6: its links use 4 joints, but it has 2"),
        (CLAW, "180 x", "180 w", "line 6: <rotation> must be degrees and x, y or z"),
        (CLAW, "2 0 0", "0 0 0", "line 18: <direction> is a direction"),
        (BONE, "rubber", "rubbr", "line 1: unknown material 'rubbr'"),
        (BONE, "bone.iv", "gone.iv", "line 2: no such file 'gone.iv'"),
        (WORLD, "1 1 0.25 0 0.5", "1 1 0.25", "line 4: <dofValues> has too few numbers"),
        (WORLD, "<childRobot>0", "<childRobot>2", "line 6: childRobot is 2"),
        (WORLD, "<childRobot>0", "<childRobot>1", "line 1: the mounts form a loop"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_line(root, name, old, new, message):
    path = edit(root / name, old, new)
    with pytest.raises(InputError, match=re.escape(f"{path}: {message}")):
        load_world(root / WORLD)


def test_a_file_of_the_wrong_kind_says_what_it_is(root):
    with pytest.raises(InputError, match="a GraspIt! world, not a robot"):
        load_robot(root / WORLD)
    with pytest.raises(InputError, match="a GraspIt! robot, not a body"):
        load_body(root / CLAW)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_seeded_damage_to_any_file_loads_or_raises_an_input_error(root):
    rng, loaded = np.random.default_rng(0), 0
    assert main(["convert", str(root / CLAW), str(ours := root / "ours/claw.xml")]) == 0
    odd = ["", "0", "-1", "1e25", "1e-300", "nan", "7", "x", "d0*0", "base", "."]
    for trial in range(200):
        path = [root / CLAW, root / WORLD, root / WEDGE, ours][trial % 4]
        text = path.read_text()
        values = list(re.finditer(r'(?<=>)[^<>\n]+(?=<)|(?<==")[^"]*', text))
        at = values[rng.integers(len(values))]
        path.write_text(text[: at.start()] + rng.choice(odd) + text[at.end() :])
        try:
            loaded += bool(load_robot(ours) if path == ours else load_world(root / WORLD))
        except InputError as error:
            assert re.search(r"\.(xml|iv|off): line \d", str(error)), error
        path.write_text(text)
    assert 10 < loaded < 190
