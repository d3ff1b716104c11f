"""`cyton-grasp shake`."""

import json

import mujoco
import pytest
import trimesh

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.grasping.grasp import Plan
from cyton_grasp_planner.grasping.grasp_file import plan_to_json
from support.vise import VISE_URDF, block, pinch


def write_cube(path, side):
    trimesh.creation.box([side] * 3).export(path)


@pytest.fixture
def content(tmp_path):
    """A pinch that holds at any friction over 0.1, and one that needs 0.49."""
    (tmp_path / "vise.urdf").write_text(VISE_URDF)
    write_cube(tmp_path / "cube.stl", 0.04)
    plan = Plan((pinch(5.0), pinch(1.0)), {}, 0, 0.0, 0.0)
    result = plan_to_json(plan, "vise.urdf", "palm", "cube.stl", block())
    contact = {"link": "left", "position": [0.02, 0, 0], "normal": [-1, 0, 0], "friction": 0.3}
    result["grasps"][0]["contacts"] = [contact]
    return result


@pytest.fixture
def shake(tmp_path, capfd, content):
    def run(*flags):
        (tmp_path / "grasps.json").write_text(json.dumps(content))
        return main(["shake", str(tmp_path / "grasps.json"), *flags]), *capfd.readouterr()

    yield run
    mujoco.set_mju_user_warning(None)


def held(outcome):
    code, out, err = outcome
    assert code == 0, err
    return [grasp["held"] for grasp in json.loads(out)["grasps"]]


def test_it_says_which_grasps_hold_and_why_not(shake):
    result = json.loads(shake("--json")[1])
    firm, weak = result["grasps"]
    assert (result["friction"], result["hold_rate"]) == (0.3, 0.5)
    assert (firm["held"], firm["failure"], firm["epsilon"]) == (True, None, 0.125)
    assert (weak["held"], weak["failure"], weak["direction"]) == (False, "drifts", "+y")
    assert weak["drift"] > 0.05 > firm["drift"]


def test_the_table_gives_the_hold_rate_beside_epsilon(shake):
    code, out, err = shake("--trials", "3", "--friction-noise", "0.05")
    assert code == 0
    assert [line.split()[1:4] for line in out.splitlines()[1:]] == [
        ["0.1250", "100%", "yes"],
        ["0.1250", "0%", "no:"],
    ]
    assert "1 of 2 hold" in err


def test_flags_override_the_file(shake, content, tmp_path):
    content["hand"]["model"] = content["object"]["model"] = "/gone/model.urdf"
    models = "--hand", str(tmp_path / "vise.urdf"), "--object", str(tmp_path / "cube.stl")
    assert held(shake("--json", *models, "--friction", "0.6")) == [True, True]
    assert held(shake("--json", *models, "--top", "1")) == [True]


@pytest.mark.parametrize("scale", [0.001, 0.037, 2.0])
def test_any_scale_applies(shake, content, tmp_path, scale):
    write_cube(tmp_path / "cube.stl", 0.04 / scale)
    content["object"]["scale"] = scale
    assert held(shake("--json")) == [True, False]


def test_another_object_draws_a_warning(shake, content):
    content["object"]["center_of_mass"] = [0.1, 0, 0]
    assert "another object" in shake()[2]


def test_a_file_without_grasps_has_no_verdicts(shake, content):
    content["grasps"] = []
    assert held(shake("--json")) == []


def test_a_grasp_that_breaks_the_simulation_spoils_no_other(shake, content, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content["grasps"].reverse()
    content["grasps"][0]["pregrasp"]["joints"]["left"] = 1e200
    grasps = json.loads(shake("--json", "--threads", "1")[1])["grasps"]
    assert [grasp["failure"] for grasp in grasps] == ["unstable", None]
    assert not list(tmp_path.glob("MUJOCO*"))


def test_it_takes_what_plan_writes(tmp_path, capfd, shake):
    path = str(tmp_path / "d6.json")
    assert main(["plan", "d6", "--count", "3", "-o", path]) == 0
    capfd.readouterr()
    assert held((main(["shake", path, "--json"]), *capfd.readouterr())) == [True] * 3


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["version"], 2, "version 2 is unknown"),
        (["hand", "model"], "gone.urdf", "--hand overrides it): gone.urdf: no such file"),
        (["hand", "base_link"], "plam", "Did you mean 'palm'?"),
        (["object", "model"], "gone.stl", "--object overrides it): gone.stl: no such file"),
        (["object", "scale"], 0, "scale must be above zero"),
        (["object", "scale"], 1e9, "m across"),
        (["grasps", 1, "squeeze"], {}, "grasps[1]: squeeze: no value for joint 'left'"),
        (["grasps", 1, "joints", "lift"], 0.0, "grasps[1]: joints: unknown joint 'lift'"),
        (["grasps", 0, "quaternion_xyzw"], [0, 0, 0, 0], "quaternion_xyzw is zero"),
        (["grasps", 0, "pregrasp"], None, "'pregrasp' is missing"),
    ],
)
def test_a_bad_file_is_named_with_its_field(shake, content, keys, value, message):
    for key in keys[:-1]:
        content = content[key]
    content[keys[-1]] = value
    code, out, err = shake("--json")
    assert (code, out) == (2, "")
    assert "grasps.json" in err
    assert message in err


@pytest.mark.parametrize(
    "flag",
    [
        "friction=nan",
        "friction=-1",
        "threads=0",
        "trials=-1",
        "top=0",
        "seed=-1",
        "position-noise=2",
    ],
)
def test_a_bad_flag_is_refused(shake, flag):
    code, out, err = shake(f"--{flag}")
    assert (code, out) == (2, "")
    assert flag.split("=")[0].replace("-", " ") + " must" in err


PART = """<robot name="part"><link name="part"><collision><origin xyz="0 0 0.05"/>
<geometry><mesh filename="cube.stl"/></geometry></collision></link></robot>"""


@pytest.mark.parametrize("shape", ["box: [0.015, 0.015, 0.02]", "model: part.urdf"])
def test_a_body_that_only_its_world_describes_is_shaken_after_a_move(tmp_path, capfd, shape):
    (folder := tmp_path / "before").mkdir()
    write_cube(folder / "cube.stl", 0.015)
    (folder / "part.urdf").write_text(PART)
    (folder / "bench.yaml").write_text(f"version: 1\nbodies:\n  - {{name: peg, {shape}}}\n")
    files = "--world", str(folder / "bench.yaml"), "-o", str(folder / "peg.json")
    assert main(["plan", "peg", "--count", "2", *files]) == 0
    moved = folder.rename(tmp_path / "after")
    capfd.readouterr()
    outcome = main(["shake", str(moved / "peg.json"), "--json"]), *capfd.readouterr()
    mujoco.set_mju_user_warning(None)
    assert held(outcome) == [True, True] and "Warning" not in outcome[2]


def test_of_two_files_of_one_name_the_one_in_the_same_subfolder_is_taken(shake, content, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "cube.stl").rename(tmp_path / "parts/cube.stl")
    write_cube(tmp_path / "cube.stl", 0.01)
    content["object"]["model"] = "/gone/lab/parts/cube.stl"
    assert held(shake("--json")) == [True, False]
