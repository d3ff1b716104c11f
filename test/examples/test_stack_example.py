import re
import runpy
from pathlib import Path


def test_the_stack_meets_its_tasks_on_velocities_and_on_torques(capsys):
    (example,) = (Path(__file__).resolve().parents[2] / "examples").glob("*_stack_of_tasks.py")
    runpy.run_path(str(example))
    misses = re.findall(r"([\d.]+) mm .* ([\d.]+) rad", capsys.readouterr().out)
    assert len(misses) == 2
    assert all(float(position) < 0.5 and float(gaze) < 0.01 for position, gaze in misses)
