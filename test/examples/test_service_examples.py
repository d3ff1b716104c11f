import re
import sys
from pathlib import Path

import pytest

from support.planner import FIRST_START
from support.processes import CYTON_GRASP, Process

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PANDA = "data/robots/moveit_resources_panda_description/urdf/panda.urdf"


@pytest.fixture(scope="module")
def planner():
    with Process(CYTON_GRASP, "launch", "planner", "namespace:=lab") as launch:
        launch.wait_for_output("Ready to plan", FIRST_START)
        yield


@pytest.mark.parametrize("real", [False, True], ids=["boxes", "meshes"])
def test_a_panda_registers_its_hand_and_gets_grasps(planner, real, request):
    urdf = [request.getfixturevalue("shared") / PANDA] if real else []
    command = sys.executable, EXAMPLES / "04_panda_client.py", *urdf
    with Process(*command, "--ros-args", "-r", "__ns:=/lab") as example:
        assert example.wait(180) == 0
        rows = re.findall(r"gap ([\d.]+) m, epsilon ([\d.]+)", example.output)
    assert len(rows) == 5
    for gap, epsilon in rows:
        assert float(gap) == pytest.approx(0.06, abs=0.008)  # The can's diameter.
        assert float(epsilon) > 0


def test_two_cytons_each_pick_a_die():
    with (
        Process(CYTON_GRASP, "launch", EXAMPLES / "two_cytons.launch.xml") as launch,
        Process(sys.executable, EXAMPLES / "05_two_cytons.py") as example,
    ):
        assert example.wait(FIRST_START) == 0
        picks = re.findall(r"(\w+): grasped (\w+) in (\S+), and lifted it (\S+) m", example.output)
        assert "Traceback" not in launch.output
    assert [pick[:3] for pick in picks] == [
        ("left", "d6", "left/world"),
        ("right", "d20", "right/world"),
    ]
    assert min(float(pick[3]) for pick in picks) > 0.05
