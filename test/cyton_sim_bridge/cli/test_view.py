"""`cyton-grasp view`, as a user runs it."""

import contextlib
import re
from pathlib import Path

from support.processes import CYTON_GRASP, Process, cyton_grasp
from support.workbench import User


@contextlib.contextmanager
def viewing(*words):
    with Process(CYTON_GRASP, "view", *words) as view:
        view.wait_for_output("Ctrl-C", timeout=600)
        with User(re.search(r"http://127\.0\.0\.1:\d+", view.output)[0]) as user:
            yield user
        assert "librcl" not in Path(f"/proc/{view.pid}/maps").read_text()
        assert view.stop() == 0
        assert "Traceback" not in view.output


def test_a_grasp_file_opens_on_its_best_grasp(tmp_path):
    words = ("plan", "d8", "--count", 3, "--steps", 20_000, "-o", tmp_path / "grasps.json")
    assert cyton_grasp(*words).returncode == 0
    with viewing(tmp_path / "grasps.json") as user:
        user.read(r"Grasp 1 of 3 on d8: epsilon 0\.\d+")
        user.wait(lambda: user.drawn("hand") and user.drawn("cones") and user.drawn("bodies"))


def test_a_robot_from_elsewhere_gets_a_slider_for_each_joint(shared):
    with viewing(next((shared / "data").rglob("allegro_hand_right.urdf"))) as user:
        user.read("quaternion w")
        for number in range(16):
            assert user.control(f"joint_{number}.0")["type"] == "GuiSliderMessage"


def test_bad_input_is_refused_before_anything_is_served(tmp_path):
    (tmp_path / "torn.json").write_text('{"format": ')
    for words, named in (
        (["d21"], "Did you mean"),
        ([tmp_path / "torn.json"], "torn.json: line 1"),
    ):
        result = cyton_grasp("view", *words)
        assert (result.returncode, result.stdout) == (2, "")
        assert named in result.stderr
