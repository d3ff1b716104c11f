import csv
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from cyton_grasp_planner.cli.main import main
from support.processes import Process

GOAL = "--joints=0.8,0.9,0,0.6,0,0.4,0"
ARM = """<robot name="two"><link name="base"/><link name="upper"/>
<link name="fore"><collision><geometry><box size="0.2 0.02 0.02"/></geometry></collision></link>
<joint name="=a" type="continuous"><parent link="base"/><child link="upper"/>
  <origin xyz="0 0 0.2"/><axis xyz="0 0 1"/></joint>
<joint name="b" type="continuous"><parent link="upper"/><child link="fore"/>
  <origin xyz="0.3 0 0"/><axis xyz="0 0 1"/></joint></robot>"""


def test_the_three_exports_agree(tmp_path, capsys):
    for suffix in ("csv", "yaml", "json"):
        output = str(tmp_path / f"move.{suffix}")
        assert main(["move", "box_world", GOAL, "--time=120", "-o", output, "--json"]) == 0
        printed = json.loads(capsys.readouterr().out)
    fields = printed["trajectory"]
    assert yaml.safe_load((tmp_path / "move.yaml").read_text()) == fields
    assert json.loads((tmp_path / "move.json").read_text())["trajectory"] == fields
    table = np.loadtxt(tmp_path / "move.csv", delimiter=",", skiprows=1)
    assert table[:, 1:15].tolist() == [p["positions"] + p["velocities"] for p in fields["points"]]
    assert table[-1, :8].tolist() == [printed["duration"], 0.8, 0.9, 0, 0.6, 0, 0.4, 0]


def test_a_bare_urdf_takes_the_limits_beside_it(tmp_path, capsys):
    (tmp_path / "two.urdf").write_text(ARM)
    words = ["move", str(tmp_path / "two.urdf"), "--joints=0,1", "--time=120", "--json"]
    assert main([*words, "-o", str(tmp_path / "two.csv")]) == 0
    assert "no acceleration limit" in capsys.readouterr().err
    with (tmp_path / "two.csv").open() as file:
        assert next(csv.reader(file))[:2] == ["time", "position:=a"]
    limits = "{version: 1, joints: {b: {velocity: 9, acceleration: 0.25}}}"
    (tmp_path / "two.limits.yaml").write_text(limits)
    assert main(words) == 0
    assert 4 <= json.loads(capsys.readouterr().out)["duration"] < 4.2


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--joints=1,2"], 2, "a value for each of shoulder_roll"),
        (["--joints", "elbow=1"], 2, "--joints: .*unknown joint 'elbow'"),
        (["--position=1,nan,0"], 2, r"position\[1\] must be a finite number"),
        (["--path", "[]"], 2, "no poses"),
        (["--path", '[{"rpy": [0, 0, 0]}]'], 2, "'position' is missing"),
        ([GOAL, "--straight"], 2, "go with --position"),
        ([GOAL, "--hold", "table"], 2, "fixed in place"),
        (["--position=3,0,0"], 1, "No posture"),
        (["--joints=0,1.45,0,1,0,0,0"], 1, "touches table"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(words, code, message, tmp_path, capsys):
    assert main(["move", "box_world", *words, "-o", str(tmp_path / "move.csv")]) == code
    assert re.search(message, capsys.readouterr().err)
    assert not list(tmp_path.iterdir())


def test_the_example_needs_no_ros():
    example = next((Path(__file__).resolve().parents[3] / "examples").glob("*_plan_a_move.py"))
    script = "import runpy, sys; sys.modules['rclpy'] = None; runpy.run_path(sys.argv.pop())"
    with Process(sys.executable, "-c", script, example) as process:
        assert process.wait(300) == 0
        assert process.output.count(" s, effort") == 3
        assert "refused: " in process.output
