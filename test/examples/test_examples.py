import re
import sys
from pathlib import Path

from support.processes import CYTON_GRASP, Process

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_planning_offline_needs_no_ros():
    script = "import runpy, sys; sys.modules['rclpy'] = None; runpy.run_path(sys.argv[1])"
    with Process(sys.executable, "-c", script, EXAMPLES / "01_plan_offline.py") as example:
        assert example.wait(300) == 0
        epsilons = [float(text) for text in re.findall(r"epsilon ([\d.]+)", example.output)]
    assert len(epsilons) == 5
    assert min(epsilons) > 0


def test_the_client_picks_a_die_beside_the_demo_launch():
    command = sys.executable, EXAMPLES / "02_call_planner.py"
    remap = "--ros-args", "-r", "__ns:=/example"
    with Process(
        CYTON_GRASP, "launch", "demo.launch.xml", "namespace:=example", "viewer:=false"
    ) as launch:
        launch.wait_for_output("Ready to plan", timeout=600)
        with Process(*command, *remap) as example:
            assert example.wait(180) == 0
            for line in ("3 grasps", ": force closure", "solve_ik: {", "lifted", "put 'd6' back"):
                assert line in example.output
        with Process(*command, "d7", *remap) as example:
            assert example.wait() == 1
            assert "unknown body 'd7'" in example.output
