import json

import pytest

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.formats.urdf import parse_urdf

ROBOT = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
MACRO = """<xacro:macro name="jaw" params="name sign reach">
  <link name="${name}"><collision><geometry><box size=".01 .02 .05"/></geometry></collision></link>
  <joint name="${name}" type="prismatic"><parent link="palm"/><child link="${name}"/>
    <origin xyz="${sign * 0.005} 0 0.04"/><axis xyz="${sign} 0 0"/><limit upper="${reach / 2}"/>
  </joint></xacro:macro>"""
HAND = """<xacro:arg name="reach" default="0.08"/>
  <xacro:include filename="$(find jaw_parts)/jaw.xacro"/>
  <link name="palm"><collision><geometry><box size=".1 .04 .02"/></geometry></collision></link>
  <xacro:jaw name="left" sign="1" reach="$(arg reach)"/>
  <xacro:jaw name="right" sign="-1" reach="$(arg reach)"/>"""


@pytest.fixture
def hand(tmp_path):
    for name, text in (("jaw_parts/jaw.xacro", MACRO), ("my hand/hand.xacro", HAND)):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(ROBOT.format(text))
    return tmp_path / "my hand/hand.xacro"


def test_macros_packages_and_arguments(hand):
    assert load_robot(hand).joint("right").upper == 0.04
    assert load_robot(f"{hand} reach:=0.1").joint("right").upper == 0.05
    assert load_robot(hand.rename(hand.with_suffix(".urdf"))).joint("right").upper == 0.04


def test_arguments_travel_through_commands_and_files(hand, tmp_path, capsys):
    file, world = tmp_path / "hand.yaml", tmp_path / "world.yaml"
    assert main(["show", str(hand), "reach:=0.1", "--json", "--write-hand", str(file)]) == 0
    assert json.loads(capsys.readouterr().out)["hand"]["open"] == {"left": 0.05, "right": 0.05}
    assert load_robot(file).joint("left").upper == 0.05
    world.write_text("version: 1\nrobots: [{name: a, model: 'my hand/hand.xacro reach:=0.02'}]")
    assert load_world(world).robots[0].robot.joint("left").upper == 0.01
    assert main(["plan", "d20", "--hand", str(hand), "reach:=0.1", "--steps=9000", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["hand"]["model"] == f"{hand} reach:=0.1"


@pytest.mark.parametrize(
    ("old", "new", "arguments", "message"),
    [
        ("", "", " raech:=1", "Did you mean 'reach'"),
        (
            '<xacro:arg name="reach" default="0.08"/>',
            "",
            "",
            "needs the xacro argument reach:=VALUE",
        ),
        ("jaw_parts", "absent_parts", "", r"\$\(find absent_parts\): no such package"),
        ("jaw.xacro", "gone.xacro", "", "gone.xacro"),
        ('sign="1"', 'sign="${one}"', "", "'one' is not defined"),
        ("", "", " reach:=wide", "macro 'jaw'.*reach / 2"),
        ("</link>", "", "", "not valid XML.*line"),
    ],
)
def test_errors_name_the_file_and_the_cause(hand, old, new, arguments, message):
    hand.write_text(hand.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"hand.xacro: .*{message}"):
        load_robot(f"{hand}{arguments}")


def test_a_file_of_macros_alone(hand):
    with pytest.raises(InputError, match="only defines macros"):
        load_robot(hand.parents[1] / "jaw_parts/jaw.xacro")


def test_text_is_never_expanded(hand):
    with pytest.raises(InputError, match="xacro macros"):
        parse_urdf(hand.read_text(), {}.__getitem__)
    robot = parse_urdf(ROBOT.format('<link name="${1 + 1}"/>'), {}.__getitem__)
    assert robot.base_link == "${1 + 1}"
