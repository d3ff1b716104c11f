import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body, load_hand
from cyton_grasp_planner.grasping.guesses import describe_hand
from cyton_grasp_planner.grasping.hand import prepare_hand
from cyton_grasp_planner.grasping.planner import plan_grasps


@pytest.fixture
def write(tmp_path):
    def write(text, model="three_finger_hand"):
        path = tmp_path / "hand.yaml"
        path.write_text(f"version: 1\nmodel: {model}\n{text}")
        return path

    return write


def plan(path):
    return plan_grasps(load_hand(path), load_body("bottle"), count=3, steps=8000, threads=1).grasps


@pytest.mark.parametrize("model", ["three_finger_hand", "cyton_alpha"])
def test_written_guesses_read_back_as_the_same_hand(model, tmp_path):
    assert main(["show", model, "--write-hand", str(path := tmp_path / "hand.yaml")]) == 0
    guessed, given = (prepare_hand(load_hand(each)).arrays for each in (model, path))
    for field in ("origin", "basis", "center", "approach", "across", "apertures", "depth"):
        assert_allclose(getattr(given, field), getattr(guessed, field), atol=1e-3, err_msg=field)
    for field in guessed.pads.dtype.names:
        assert_allclose(given.pads[field], guessed.pads[field], atol=0.02, err_msg=field)


def test_guesses_never_replace_an_edited_file(tmp_path, capsys):
    command = ["show", "three_finger_hand", "--write-hand", str(path := tmp_path / "hand.yaml")]
    path.touch()
    assert main(command) == 0
    assert main(command) == 0
    path.write_text(edited := path.read_text() + "locked: {spread: 0.5}\n")
    assert main(command) == 2
    assert "hand.yaml: what it holds would be lost" in capsys.readouterr().err
    assert path.read_text() == edited


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("fingers", ["thumb_distal", "left_distal"]),
        ("closing", {"thumb_middle": 0, "spread": 1}),
        ("closing", {"left_middle": -1}),
        ("open", {"spread": 1.0, "thumb_knuckle": -0.3}),
        ("closed", {"thumb_middle": 0.7}),
        ("approach", [0.0, 0.6, 0.8]),
        ("across", [0.0, 1.0, 0.0]),
        ("center", [0.0, 0.01, 0.14]),
        ("pads", [{"link": "left_distal", "kind": "tip", "point": [0, 0, 0], "normal": [1, 0, 0]}]),
        ("eigengrasps", [{"spread": 0.25}]),
        ("eigengrasps", []),
        ("materials", {"palm": "metal"}),
        ("locked", {"spread": 0.5}),
    ],
)
def test_each_override_is_used_and_marked(write, capsys, key, value):
    path = str(write(f"{key}: {json.dumps(value)}"))
    assert main(["show", path, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)["hand"]
    assert report[key] == (report[key] | value if isinstance(value, dict) else value)
    assert report["overridden"] == [key]
    assert main(["show", path]) == 0
    assert capsys.readouterr().out.count("overridden") > 1 or key in ("closing", "open", "closed")


def test_grasps_obey_locks_couplings_and_materials(write):
    coupling = "{joint: right_middle, leader: left_middle, multiplier: 1.25, offset: 0.1}"
    path = write(f"locked: {{spread: 0.2}}\ncouplings: [{coupling}]\nmaterials: rubber")
    assert load_hand(path).joint("left_middle").upper == pytest.approx(1.3 / 1.25)
    for grasp in plan(path):
        for joints in (grasp.joints, grasp.pregrasp_joints):
            assert joints["spread"] == -joints["right_spread"] == 0.2
            assert joints["right_middle"] == pytest.approx(1.25 * joints["left_middle"] + 0.1)
        assert {contact.friction for contact in grasp.contacts} == {1.0}


def test_a_finger_that_is_left_out_stays_open(write):
    for grasp in plan(write("fingers: [thumb_distal, left_distal]")):
        assert (grasp.joints["right_knuckle"], grasp.joints["right_middle"]) == (-0.9, 0.0)


def test_the_hand_of_an_arm_keeps_its_base_link(write):
    path = write("base_link: gripper_palm", "cyton_alpha")
    assert np.allclose(describe_hand(load_hand(path, "gripper_palm"))["approach"], [0, 0, 1])
    with pytest.raises(InputError, match="change base_link in the file"):
        load_hand(path, "left_finger")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("aproach: [0, 0, 1]", "Did you mean 'approach'"),
        ("base_link: plam", "Did you mean 'palm'"),
        ("open: {spraed: 0}", "open: unknown joint 'spraed'. Did you mean 'spread'"),
        ("open: {spread: 45}", "if that is in degrees"),
        ("open: {left_tip: 0}", "follows 'left_middle'"),
        ("open: {left_middle: 1.4}", "to reverse it, give `closing`"),
        ("closed: {spread: 1}", "does not close"),
        ("closing: {spread: 2}", "must be 1, -1 or 0"),
        ("fingers: [palm]", "not on one finger"),
        ("fingers: left_distal", "must be a list"),
        ("approach: [0, 0, 0]", "must not be zero"),
        ("approach: [1, 0, 0]", "the way that the fingers close"),
        ("center: [0, 0, 150]", "in metres"),
        ("materials: {palm: ruber}", "Did you mean 'rubber'"),
        ("pads: [{link: palm, point: [0, 0, 1], normal: [0, 0, 1]}]", "not on 'palm'"),
        ("pads: [{link: palm, piont: [0, 0, 0]}]", "Did you mean 'point'"),
        ("couplings: [{joint: spread, leader: right_spread}]", "mimics no driven joint"),
        ("couplings: [{joint: spread, leader: left_middle, offset: 3}]", "within its limits"),
        (f"eigengrasps: {json.dumps([{'spread': 1}] * 16)}", "the most is 15"),
    ],
)
def test_mistakes(write, text, message):
    with pytest.raises(InputError, match=f"hand.yaml: .*{message}"):
        describe_hand(load_hand(write(text)))
