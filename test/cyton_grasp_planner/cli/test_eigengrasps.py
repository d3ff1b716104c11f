import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.formats.load import load_hand
from cyton_grasp_planner.grasping.hand import prepare_hand

HAND = "three_finger_hand"
NAMES = [joint.name for joint in load_hand(HAND).driven]


@pytest.fixture
def postures():
    """Postures that vary in two directions only."""
    ways = np.array([[0.3, 0.2, 0, 0.3, 0.2, 0.3, 0.2], [0, 0, 0.4, 0.1, 0, -0.1, 0]])
    return [0, 0.5, 0.6, 0, 0.4, 0, 0.4] + np.random.default_rng(0).uniform(-1, 1, (80, 2)) @ ways


def fit(capsys, *words):
    assert main(["eigengrasps", *map(str, words), "--hand", HAND, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_planner_gets_a_basis_that_spans_the_postures(postures, tmp_path, capsys):
    records, file = tmp_path / "glove.csv", tmp_path / "hand.yaml"
    table = np.c_[np.arange(80), postures[:, ::-1]]
    np.savetxt(records, table, delimiter=",", header=",".join(["time", *NAMES[::-1]]), comments="")
    report = fit(capsys, records, "--variance", 1, "-o", file)
    spectrum = np.linalg.eigvalsh(np.cov(postures.T))[::-1]
    assert_allclose(report["principal_variance"], spectrum / spectrum.sum(), atol=1e-9)
    arrays = prepare_hand(load_hand(file)).arrays
    assert len(arrays.basis) == 3
    assert np.sign(arrays.basis[0]).tolist() == [1, 1, 0, 1, 1, 1, 1]
    offsets = postures - arrays.origin
    assert_allclose(offsets @ np.linalg.pinv(arrays.basis) @ arrays.basis, offsets, atol=1e-5)
    two = arrays.basis[:2]
    left = ((offsets - offsets @ np.linalg.pinv(two) @ two) ** 2).sum() / 79
    assert sum(report["variance_explained"][:2]) == pytest.approx(
        1 - left / spectrum.sum(), abs=1e-4
    )


def test_all_forms_of_record_agree(postures, tmp_path, capsys):
    named = [dict(zip(NAMES, row, strict=True)) for row in postures.tolist()]
    forms = postures.tolist(), named, {"version": 1, "grasps": [{"joints": row} for row in named]}
    np.savetxt(tmp_path / "bare.csv", postures, delimiter=";")
    expected = fit(capsys, tmp_path / "bare.csv", "--count", 2)
    assert len(expected["eigengrasps"]) == 1
    for form in forms:
        (tmp_path / "records.json").write_text(json.dumps(form))
        assert fit(capsys, tmp_path / "records.json", "--count", 2) == expected


def test_a_new_fit_replaces_an_old_one_and_loses_no_other_key(postures, tmp_path, capsys):
    records, file = tmp_path / "glove.csv", tmp_path / "hand.yaml"
    np.savetxt(records, postures, delimiter=",")
    for count in (3, 2):
        fit(capsys, records, "--count", count, "-o", file)
        assert len(load_hand(file).overrides.eigengrasps) == count - 1
    command = ["eigengrasps", str(records), "-o", str(file), "--hand"]
    edited = file.read_text() + "materials: rubber\n"
    for text, message in ("[1]", "what it holds"), (edited, "its 'materials'"):
        file.write_text(text)
        assert main([*command, HAND]) == 2
        assert f"hand.yaml: {message} would be lost" in capsys.readouterr().err
        assert file.read_text() == text
    assert main([*command, str(file)]) == 0
    assert "materials: rubber" in file.read_text()


def test_from_planned_grasps_back_to_planning(tmp_path, capsys):
    grasps, file = str(tmp_path / "grasps.json"), str(tmp_path / "hand.yaml")
    assert main(["plan", "bottle", "--hand", HAND, "--steps=8000", "-o", grasps]) == 0
    assert main(["eigengrasps", grasps, "--hand", HAND, "-o", file]) == 0
    assert "closure" in capsys.readouterr().out
    assert main(["plan", "cup", "--hand", file, "--steps=8000", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["grasps"][0]["epsilon"] > 0.05


@pytest.mark.parametrize(
    ("text", "option", "message"),
    [
        ("0,0,0,0,0,0,0\n" * 2, "--json", "two postures that differ"),
        ("0,0,0,0,0,0,0\n0,45,0,0,0,0,0", "--json", "line 2: joint 'thumb_middle' is 45"),
        ("0,0,0,0,0,0,0\n0,nan,0,0,0,0,0", "--json", "finite number"),
        ("spread\n0.1", "--json", "no value for joint 'thumb_knuckle'"),
        ("0.1,0.2", "--json", "or 7 in order"),
        ("[]", "--json", "no postures"),
        ("0,0,0,0,0,0,0\n0,1,0,0,0,0,0", "--count=17", "from 1 to 16"),
        ("0,0,0,0,0,0,0\n0,1,0,0,0,0,0", "--variance=95", "a share"),
    ],
)
def test_mistakes(tmp_path, capsys, text, option, message):
    (records := tmp_path / "records.csv").write_text(text)
    assert main(["eigengrasps", str(records), "--hand", HAND, option]) == 2
    assert message in capsys.readouterr().err
