"""`cyton-grasp quality`, and the files that it reads."""

import json
import math

import pytest

from cyton_grasp_planner.cli.main import main

BODY = {"center_of_mass": [0.0, 0.0, 0.1], "torque_radius": 0.02}


def pinch(torsion=0.002, **change):
    first = {"position": [0.02, 0, 0.1], "normal": [-1, 0, 0], "friction": 0.5, "torsion": torsion}
    return [first, {**first, "position": [-0.02, 0, 0.1], "normal": [2, 0, 0], **change}]


def grasp_file(*grasps):
    entries = [{"contacts": contacts, "epsilon": 0.5} for contacts in grasps]
    return {"format": "cyton-grasp/grasps", "version": 1, "object": BODY, "grasps": entries}


@pytest.fixture
def quality(tmp_path, capsys):
    def run(content, *flags):
        path = tmp_path / "grasp.json"
        path.write_text(json.dumps(content))
        return main(["quality", str(path), *flags]), *capsys.readouterr()

    return run


def test_json_gives_a_pinch_its_twist_limit(quality):
    code, out, _ = quality({**BODY, "contacts": pinch()}, "--json")
    result = json.loads(out)
    assert code == 0
    assert result["force_closure"] is True
    assert result["epsilon"] == pytest.approx(0.1, rel=1e-6)
    assert abs(result["weakest_wrench"][3]) == pytest.approx(1.0)
    assert result["volume"] == pytest.approx(0.02193, rel=0.02)


def test_the_norm_and_edges_are_used(quality):
    def measure(*flags):
        return json.loads(quality({**BODY, "contacts": pinch(0.02)}, "--json", *flags)[1])[
            "epsilon"
        ]

    assert measure("--norm", "linf") == pytest.approx(1 / math.sqrt(3), rel=1e-6)
    assert 0.25 < measure("--cone-edges", "8") < 0.33


@pytest.mark.parametrize("contacts", [[], pinch(0.0)])
def test_no_closure_is_an_answer(quality, contacts):
    code, out, _ = quality({**BODY, "version": 1, "contacts": contacts})
    lines = [line.split() for line in out.splitlines()]
    assert code == 0
    assert ["force", "closure", "no"] in lines
    assert ["epsilon", "0"] in lines


@pytest.mark.parametrize(("flags", "expected"), [((), 0.1), (("--index", "1"), 0.05)])
def test_a_grasp_file_gives_one_grasp(quality, flags, expected):
    out = quality(grasp_file(pinch(link="tip"), pinch(0.001)), "--json", *flags)[1]
    assert json.loads(out)["epsilon"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ([], (), "expected keys with values"),
        (BODY, (), "'contacts' is missing"),
        ({"contacts": []}, (), "'center_of_mass' is missing"),
        ({**BODY, "contacts": [], "version": 2}, (), "version 2 is unknown"),
        ({**BODY, "contacts": [], "torque_radius": 0}, (), "torque_radius must be above zero"),
        ({**BODY, "contacts": pinch(normal=[0, 0, 0])}, (), "contacts[1]: normal"),
        ({**BODY, "contacts": pinch(friction=-1)}, (), "contacts[1]: friction"),
        ({**BODY, "contacts": pinch(position=[0, math.nan, 0])}, (), "contacts[1]: position[1]"),
        ({**BODY, "contacts": pinch(position=[1e6, 0, 0])}, (), "in metres"),
        ({**BODY, "contacts": pinch(torson=1)}, (), "Did you mean 'torsion'?"),
        ({**BODY, "contacts": []}, ("--cone-edges", "2"), "edges, not 2"),
        ({**BODY, "contacts": []}, ("--index", "0"), "has no 'grasps'"),
        (grasp_file(pinch()), ("--index", "1"), "no grasp 1; the file has grasps 0 to 0"),
        (grasp_file(pinch()), ("--index=-1",), "no grasp -1"),
        (grasp_file(), (), "no grasps"),
        (grasp_file(pinch(friction=-1)), (), "grasps[0]: contacts[1]: friction"),
    ],
)
def test_bad_input_is_named(quality, content, flags, message):
    code, out, err = quality(content, "--json", *flags)
    assert (code, out) == (2, "")
    assert "grasp.json" in err
    assert message in err
