import json

import pytest
import trimesh
from numpy.testing import assert_allclose

from cyton_grasp_planner.cli.main import main


@pytest.fixture
def show(capsys):
    def show(*words):
        assert main(["show", *map(str, words)]) == 0
        table = capsys.readouterr().out
        assert main(["show", *map(str, words), "--json"]) == 0
        out, err = capsys.readouterr()
        return json.loads(out), table, err

    return show


@pytest.mark.parametrize("joints", ["0,0,0,0,0,0,0,0.0284", "0, 0, 0, 0, 0, 0, 0"])
def test_a_robot(show, joints):
    report, table, _ = show("cyton_alpha", f"--joints={joints}", "--dh")
    assert report["joints"][-2:] == ["wrist_yaw", "gripper"]
    assert report["values"] == [0] * 7 + [0.0284]
    tool = next(link for link in report["links"] if link["name"] == "tool")
    assert_allclose(tool["position"], [-0.0082, -0.0052, 0.5575])
    assert tool["quaternion_xyzw"] == [0, 0, 0, 1]
    assert report["dh"]["rows"][2]["d"] == pytest.approx(0.1533)
    assert "-0.0082 -0.0052  0.5575" in table and "0.1533" in table


def test_part_of_a_robot_with_joints_by_name(show):
    report, _, _ = show("cyton_alpha", "--base-link", "gripper_palm", "--joints=gripper=0.02")
    positions = {link["name"]: link["position"] for link in report["links"]}
    assert report["joints"] == ["gripper"]
    assert_allclose(positions["right_finger"], [-0.01, 0, 0.0145])


def test_a_joint_without_limits_is_still_json(show, tmp_path):
    (path := tmp_path / "wheel.urdf").write_text(
        '<robot name="r"><link name="a"/><link name="b"/><joint name="spin" type="continuous">'
        '<parent link="a"/><child link="b"/></joint></robot>'
    )
    report, _, _ = show(path, "--joints=-7")
    assert (report["values"], report["limits"]) == ([-7], [[None, None]])


def test_a_body_with_and_without_its_units(show, tmp_path):
    trimesh.creation.box([20, 20, 20]).export(path := tmp_path / "cube.stl")
    report, table, warning = show(path, "--units", "mm")
    assert (report["triangles"], warning) == (12, "") and "0.0200" in table
    assert_allclose(report["bounds"], [[-0.01] * 3, [0.01] * 3])
    report, _, warning = show(path)
    assert report["size"] == [20] * 3 and "--units" in warning


def test_a_world(show):
    report, table, _ = show("box_world")
    assert [robot["name"] for robot in report["robots"]] == ["base", "arm"]
    assert_allclose(report["robots"][1]["position"], [0.03, 0, 0.43])
    assert report["bodies"][0]["position"] == [0.5, 0, 0] and report["bodies"][0]["fixed"]
    assert "base/laser_top" in table and "d20" in table


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cyton_alfa", "Did you mean 'cyton_alpha'"),
        ("lost.stl", "lost.stl: no such file"),
        ("cyton_alpha --joints=0,0", "takes 8 joint values"),
        ("cyton_alpha --joints=0,45,0,0,0,0,0,0", "'shoulder_pitch' is 45"),
        ("cyton_alpha --joints=0,nan,0,0,0,0,0,0", "'shoulder_pitch' must be a finite number"),
        ("cyton_alpha --joints=griper=0", "Did you mean 'gripper'"),
        ("cyton_alpha --joints=gripper=0,1", "NAME=VALUE"),
        ("cyton_alpha --joints=left_finger_slide=0", "follows another"),
        ("cyton_alpha --base-link palm", "unknown link 'palm'"),
        ("cyton_alpha --units mm", "--units is for a body"),
        ("d6 --dh", "--dh is for a robot"),
    ],
)
def test_bad_input_exits_with_2(capsys, words, message):
    assert main(["show", *words.split()]) == 2
    out, err = capsys.readouterr()
    assert message in err and not out
