"""`cyton-grasp forces`, `clearance`, and the efficiencies of `quality` and `plan`."""

import dataclasses
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

from cyton_grasp_planner.bench.mechanics.cases import held_sphere
from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.wrench.efficiency import Efficiency

WEIGHT = "--wrench=0,0,-2,0,0,0"


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code, (out, err) = main(words), capsys.readouterr()
        return code, json.loads(out) if out and "--json" in words else out, err

    return run


def write_sphere(margin, **change):
    contacts, sigma = held_sphere(0.3, margin)
    entries = [dataclasses.asdict(contact) | change for contact in contacts]
    with open("c.json", "w") as file:
        json.dump({"center_of_mass": [0, 0, 0], "torque_radius": 1, "contacts": entries}, file)
    return sigma


def test_the_defaults_hold_a_sphere_at_the_very_limit(command):
    sigma = write_sphere(1e-6)
    for norm, share in (("l1", 1), ("linf", 0.25)):
        code, result, _ = command("forces", "c.json", WEIGHT, "--norm", norm, "--json")
        assert code == 0
        assert result["sigma"] == pytest.approx(2 * sigma * share, rel=1e-8)
        assert np.sum(result["forces"], axis=0) == pytest.approx([0, 0, 2], abs=1e-7)


def test_no_solution_gives_the_direction(command):
    write_sphere(-0.01)
    code, result, err = command("forces", "c.json", WEIGHT, "--json")
    assert (code, result["sigma"]) == (1, None)
    assert result["unresisted_direction"] == pytest.approx([0, 0, -1, 0, 0, 0], abs=1e-6)
    assert "no solution" in err
    assert "translation (0, 0, -1)" in err


@pytest.mark.parametrize(
    ("change", "words", "message"),
    [
        ({"normal": [0, 0, 0]}, ["forces", WEIGHT], "contacts[0]: normal"),
        ({"friction": -1}, ["forces", WEIGHT], "friction"),
        ({}, ["forces", "--wrench=0,0,nan,0,0,0"], "--wrench must be 6"),
        ({}, ["forces", "--wrench=1,2,3"], "--wrench must be 6"),
        ({}, ["quality", "--active"], "give a grasp file"),
        ({}, ["quality", "--task", "gravity:200"], "from 0 to 180"),
        ({}, ["quality", "--task", "gravty:20"], "Did you mean 'gravity'"),
        ({}, ["quality", "--task", "c.json"], "c.json"),
    ],
)
def test_bad_input_is_named(command, change, words, message):
    write_sphere(0.1, **change)
    code, out, err = command(words[0], "c.json", *words[1:])
    assert (code, out) == (2, "")
    assert message in err


def test_a_grasp_file_gives_torques_and_efficiencies(command, tmp_path):
    (tmp_path / "task.yaml").write_text(
        "gravity: {weight: [0, 0, -1], tilt_degrees: 0}\npolytope: [[0, 0, -1, 0, 0, 0]]\n"
        "ellipsoid: {radii: [0, 0, 1, 0, 0, 0], center: [0, 0, 1, 0, 0, 0]}\n"
    )  # Together, from no load to a weight of 2 N.
    command("plan", "d6", "--steps", "2000", "-o", "g.json", "--json")
    _, forces, _ = command("forces", "g.json", WEIGHT, "--json")
    # Each finger moves half as far as the gap, and presses it shut.
    assert forces["joint_torques"] == {"gripper": pytest.approx(-forces["sigma"] / 2, rel=0.01)}
    assert "gripper" in command("forces", "g.json", WEIGHT)[1]
    _, quality, _ = command("quality", "g.json", "--task", "task.yaml", "--active", "--json")
    assert quality["passive"]["value"] == pytest.approx(1 / forces["sigma"], rel=2e-6)
    assert quality["active"]["dimension"] <= 1


def test_a_grasp_file_says_which_task_ranked_it(command):
    words = "plan", "d6", "--steps", "2000", "--json"
    _, plan, _ = command(*words, "--rank", "passive", "--task", "gravity:20")
    assert (plan["ranked_by"], plan["task"]) == ("passive", "gravity:20")
    assert "task" not in command(*words)[1]


def test_clearance_follows_the_direction_of_the_uncertainty(command, tmp_path):
    (tmp_path / "w.yaml").write_text(
        "version: 1\nbodies:\n- {name: part, box: [0.1, 0.1, 0.1]}\n"
        "- {name: near, box: [0.1, 0.1, 0.1], position: [0, 0.11, 0]}\n"
        "- {name: far, box: [0.1, 0.1, 0.1], position: [-0.14, 0, 0]}\n"
        "- {name: into, box: [0.1, 0.1, 0.1], position: [0, 0, 0.099]}\n"
    )

    def margins(*words):
        code, result, _ = command("clearance", "w.yaml", "part", *words, "--json")
        assert code == 0
        return {entry["name"]: entry["margin"] for entry in result["clearances"]}

    found = margins("--uncertainty", "0.02,0.001,0.002")
    assert list(found) == ["into", "far", "near"]
    assert list(found.values()) == pytest.approx([-0.5, 2, 10])
    assert margins("--uncertainty", "0.02,0,0")["near"] is None
    assert margins("--uncertainty", "0.005")["near"] == pytest.approx(2)
    assert "never" in command("clearance", "w.yaml", "part", "--uncertainty", "0.02,0,0")[1]
    swing = math.radians(3) * 0.05 * math.sqrt(3)
    turned = margins("--uncertainty", "0.02,0.001,0.002", "--turn", "3")
    assert turned["near"] == pytest.approx(0.01 / (0.001 + swing))
    assert command("clearance", "w.yaml", "part", "--uncertainty", "0,0,0")[0] == 2


def test_a_die_that_may_slide_only_touches_its_table(command):
    _, result, _ = command("clearance", "box_world", "d20", "--uncertainty=.01,.01,0", "--json")
    table = {"name": "table", "margin": 0, "normal": pytest.approx([0, 0, -1], abs=1e-6)}
    assert result["clearances"][0] == table


def test_a_value_for_part_of_a_task_says_so():
    assert "only part" in Efficiency(0.2, 0.2, 1, False, ()).describe(within=True)
    assert Efficiency(0.2, 0.2, 3, True, ()).describe(within=True) == "0.2 within 3 dimensions"


def test_the_manuals_examples_run(command, tmp_path):
    docs = Path(__file__).parents[3] / "docs"
    text = (docs / "quality.md").read_text() + (docs / "mechanics.md").read_text()
    (tmp_path / "pinch.json").write_text(re.search(r"(?s)cat pinch.json(.*?)\$", text)[1])
    names = {}
    for code in re.findall(r"(?s)```python(.*?)```", text):
        exec(code, names)
    assert names["found"].sigma == pytest.approx(2)
    assert names["touching_scale"](names["arm"], (0, 0, 0), names["can"]) == pytest.approx(2.5)
    # A pinch with a friction of 0.5 is weakest against a weight that leans along one finger.
    (tmp_path / "task.yaml").write_text("gravity: {weight: [0, 0, -1]}")
    _, result, _ = command("quality", "pinch.json", "--task", "task.yaml", "--json")
    assert result["passive"]["value"] == pytest.approx(5**-0.5, rel=1e-5)
