"""The planner's speed on the YCB scans, and the time and memory of a whole command."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from cyton_grasp_planner.bench.data import HANDS, data_dir, outside_hand, ycb_scans
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.errors import CytonGraspError, NoSolutionError
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.grasping.grasp import Plan
from cyton_grasp_planner.grasping.planner import MOST_GRASPS, plan_grasps
from cyton_grasp_planner.grasping.target import prepare_object
from cyton_grasp_planner.grasping.warm_up import warm_up_planning
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot

_TARGETS = {"Barrett": 200, "Allegro": 50, "Robotiq 85": 500, "Panda": 500}  # [grasps/s]
_STEPS = 40_000  # As many as GraspIt!'s default run takes.
_BODEX = "BODex, published, on an RTX 3090", 49.0
_GRASPIT_STEPS = "GraspIt!, recorded, its fastest", 5700.0
# A child's peak memory starts from its parent's, so a small process must stand between.
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - began, peak, file=sys.stderr)
"""


def run() -> list[Figure]:
    """Measure on one core, in CPU time, but for the figures that say otherwise."""
    warm_up_planning()
    bodies = [load_body(path) for path in ycb_scans()]
    preparing = [_prepare_seconds(body) for body in bodies if len(body.mesh.faces) > 16_000]
    name = "Preparing a 16,000-face scan, median"
    figures = [Figure(name, statistics.median(preparing), "s", False, target=0.5, scales=True)]
    for name, target in _TARGETS.items():
        hand = outside_hand(name)
        plans = [_plan(hand, body) for body in bodies]
        label = f"{name}: distinct force-closure grasps, median"
        figures.append(Figure(label, _rate(plans), "/s", True, *_BODEX, target, scales=True))
        if name == "Barrett":
            figures += _barrett_figures(hand, bodies, plans)
    return figures + _whole_command(data_dir() / "objects/ycb/mug.obj")


def _prepare_seconds(body: Body) -> float:
    began = time.process_time()
    prepare_object(body)
    return time.process_time() - began


def _plan(hand: Robot, body: Body, **options: Any) -> Plan:
    options = {"steps": _STEPS, "threads": 1, **options}
    with suppress(NoSolutionError):
        return plan_grasps(hand, body, count=MOST_GRASPS, friction=0.6, **options)
    return Plan((), {}, 0, 0.0, 1.0)


def _rate(plans: list[Plan]) -> float:
    return statistics.median(len(plan.grasps) / plan.plan_seconds for plan in plans)


def _barrett_figures(hand: Robot, bodies: list[Body], plans: list[Plan]) -> list[Figure]:
    forward = [_plan(hand, body, method="forward", steps=_STEPS // 8) for body in bodies]
    steps = statistics.median(plan.steps / plan.plan_seconds for plan in plans)
    walls = []
    for threads in (1, 2):
        began = time.perf_counter()
        for body in bodies[::4]:
            _plan(hand, body, steps=4 * _STEPS, threads=threads)
        walls.append(time.perf_counter() - began)
    name = "Barrett: annealing steps, over the whole of planning"
    return [
        Figure(name, steps, "/s", True, *_GRASPIT_STEPS, 120_000, scales=True, peer_recorded=True),
        Figure(
            "Barrett: two cores against one, by the clock", walls[0] / walls[1], "x", target=1.7
        ),
        Figure("Barrett, forward planning: grasps, median", _rate(forward), "/s"),
    ]


def _whole_command(scan: Path) -> list[Figure]:
    hand = data_dir() / "robots" / HANDS["Barrett"][0]
    command = [sys.executable, "-m", "cyton_grasp_planner.cli.main", "plan", str(scan), "--json"]
    command += ["--hand", str(hand), "--friction", "0.6", "--threads", "1"]
    seconds, megabytes = zip(*(measure_command(command) for _ in range(3)), strict=True)
    name = "A whole `plan` command, Barrett on the mug"
    return [
        Figure(
            f"{name}, by the clock", statistics.median(seconds), "s", False, target=3, scales=True
        ),
        Figure(f"{name}, peak memory", max(megabytes), "MB", False, target=600),
    ]


def measure_command(command: list[str], output: Any = subprocess.DEVNULL) -> tuple[float, float]:
    """Run a command; returns its time [s] by the clock, and its peak memory [MB]."""
    ran = subprocess.run(
        [sys.executable, "-c", _METER, *command], stdout=output, stderr=subprocess.PIPE, text=True
    )
    if ran.returncode:
        raise CytonGraspError(f"{' '.join(command)} failed: {ran.stderr[-500:]}")
    seconds, kibibytes = ran.stderr.split()[-2:]
    return float(seconds), int(kibibytes) * 1024 / 1e6
