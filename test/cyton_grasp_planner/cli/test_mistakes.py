"""Slips at the command line that would lose a file, or give a confident but absurd result."""

import json
import tomllib
from pathlib import Path

import pytest
import trimesh

from cyton_grasp_planner.cli.main import main
from support.vise import VISE_URDF

WORLD = "version: 1\nbodies:\n  - {name: peg, box: [15, 15, 30]%s}\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box([0.015] * 3).export("part.stl")
    trimesh.creation.box([5, 20, 50]).export("finger.stl")
    Path("vise.urdf").write_text(VISE_URDF)
    Path("learnt.json").write_text('{"format": "cyton-grasp/predictor", "version": 1}')
    Path("bench.yaml").write_text(WORLD % ", units: mm")
    Path("trial_0.mcap").write_bytes(b"\x89MCAP0\r\n")


@pytest.mark.parametrize(
    "command",
    [
        "plan part.stl -o ./part.stl",
        "plan part.stl -o finger.stl",
        "plan peg --world bench.yaml -o bench.yaml",
        "autograsp part.stl --hand vise.urdf -o vise.urdf",
        "move bench.yaml --joints 0 -o bench.yaml",
        "tune vise.urdf -o vise.urdf",
        "plan part.stl -o bench.yaml",
        "plan part.stl --model learnt.json -o learnt.json",
        "autograsp part.stl -o learnt.json",
        "plan part.stl -o trial_0.mcap",
        "tune vise.urdf -o trial_0.mcap",
    ],
)
def test_an_output_never_replaces_an_input_or_a_model(command, capsys):
    *_, output = words = command.split()
    before = Path(output).read_bytes()
    assert main(words) == 2
    assert "name another file" in capsys.readouterr().err
    assert Path(output).read_bytes() == before


def test_an_output_replaces_an_earlier_one():
    for count in (2, 1):
        assert main(["plan", "part.stl", "--count", str(count), "-o", "grasps.json"]) == 0
        assert len(json.loads(Path("grasps.json").read_text())["grasps"]) == count


def test_a_hand_with_a_mesh_in_millimetres_is_refused(capsys):
    shape = '<collision><geometry><mesh filename="finger.stl"/></geometry></collision>'
    Path("vise.urdf").write_text(VISE_URDF.replace("</link>", f"{shape}</link>"))
    assert main(["plan", "d20", "--hand", "vise.urdf"]) == 2
    assert "is 50 m long" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('upper="0.04"', 'upper="40"', "slides 40 m"),
        ("<axis", '<origin xyz="0 0 11"/><axis', "has its origin 11 m"),
    ],
)
def test_a_hand_with_a_joint_in_millimetres_is_refused(right, wrong, said, capsys):
    Path("vise.urdf").write_text(VISE_URDF.replace(right, wrong))
    assert main(["plan", "d20", "--hand", "vise.urdf"]) == 2
    assert f"vise.urdf: joint 'left' {said}" in capsys.readouterr().err


@pytest.mark.parametrize(("more", "code"), [("", 2), (", units: m", 0), (", fixed: true", 0)])
def test_a_huge_loose_box_needs_its_units(more, code, capsys):
    Path("bench.yaml").write_text(WORLD % more)
    assert main(["show", "bench.yaml"]) == code
    assert ("(peg): the box is 30 m long" in capsys.readouterr().err) == bool(code)


def test_a_misspelt_base_link_names_the_file(capsys):
    assert main(["plan", "d20", "--hand", "vise.urdf", "--base-link", "palme"]) == 2
    assert "vise.urdf: the base link: unknown link 'palme'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (
            "plan d20 --frction 1",
            "plan: error: unrecognized arguments: --frction 1. Did you mean --friction?",
        ),
        (
            "db query x --limt=2",
            "db query: error: unrecognized arguments: --limt=2. Did you mean --limit?",
        ),
        ("plna d20", "). Did you mean plan?"),
        ("db qeury folder", "). Did you mean query?"),
        ("forces contacts.json --wrench -1,0,0,0,0,0", "a minus is written --wrench=VALUE"),
        ("show d20 d6", "show: error: unrecognized arguments: d6\n"),
    ],
)
def test_a_stray_word_gets_its_commands_usage_and_a_hint(command, said, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert said in capsys.readouterr().err


@pytest.mark.parametrize(("units", "warned"), [("mm", True), ("m", False)])
def test_units_that_make_a_speck_get_a_warning(units, warned, capsys):
    assert main(["show", "part.stl", "--units", units]) == 0
    assert ("only 0.015 mm long" in capsys.readouterr().err) == warned


def test_the_version_is_the_projects(capsys):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"cyton-grasp {project['version']}\n"
