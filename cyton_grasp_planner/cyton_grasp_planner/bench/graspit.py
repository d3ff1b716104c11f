"""Beside GraspIt!, on its own files: approach and close, planning, and annealing steps.

GraspIt!'s figures are recorded ones, scaled by the calibration loop. The files are looked for in
`graspit/`, beside the data folder.
"""

import json
import statistics
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.bench.calibration import slowness
from cyton_grasp_planner.bench.data import data_dir
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body, load_hand
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.autograsp import Grasper
from cyton_grasp_planner.grasping.grasp import Plan
from cyton_grasp_planner.grasping.planner import plan_grasps
from cyton_grasp_planner.grasping.warm_up_graspit import warm_up
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.wrench.quality import grasp_quality

_PEER = "GraspIt! (recorded)"
_CLOSING = 10.6  # [ms] Its median approach plus its median close.
_COUNT, _SEEDS, _LONG_SEEDS = 20, 5, 3
_PILOT_STEPS = 30_000
_SHARE = 0.85  # Of the time allowed, that the steps are chosen to fill.


def pose_of(entry: dict[str, Any]) -> Floats:
    """A pose in GraspIt!'s recorded results: a quaternion with w first, and millimetres."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat(np.roll(entry["q"], -1)).as_matrix()
    pose[:3, 3] = np.array(entry["t"]) / 1e3
    return pose


def run() -> list[Figure]:
    """Measure on one core, in CPU time."""
    root = data_dir().parent / "graspit"
    if not (root / "reference/planner.json").is_file():
        raise InputError(f"{root} has no reference/planner.json, with GraspIt!'s recorded results")
    warm_up()
    figures, factor = _closing(root), slowness()
    runs = json.loads((root / "reference/planner.json").read_text())["summary"]
    runs = [r for r in runs if r["energy"] == "CONTACT_ENERGY" and r["step_limit"] == 70_000]
    rates = []
    for recorded in runs:
        found, rate = _planning(root, recorded, factor)
        figures += found
        rates.append(rate)
    theirs = statistics.geometric_mean(r["steps_per_s"] for r in runs)
    name = "annealing steps in a second of the whole plan, geometric mean"
    return [
        *figures,
        _timed(name, statistics.geometric_mean(rates), "steps/s", theirs, 40 * theirs),
    ]


def _timed(name: str, value: float, unit: str, theirs: float, target: float) -> Figure:
    higher = unit.endswith("/s")
    return Figure(name, value, unit, higher, _PEER, theirs, target, scales=True, peer_recorded=True)


def _closing(root: Path) -> list[Figure]:
    times, agreed, hand_at = [], 0, cache(load_hand)
    for case in json.loads((root / "reference/autograsp.json").read_text())["grasps"]:
        hand = hand_at(root / case["robot"])
        grasper = Grasper(hand, load_body(root / case["object"]))
        start, repeats = grasper.state(pose_of(case["start_pose"]), case["start_dofs"]), []
        for _ in range(3):
            began = time.thread_time()
            end = grasper.close(grasper.approach(start, 0.4))
            repeats.append(1e3 * (time.thread_time() - began))
        times.append(statistics.median(repeats))
        assert hand.traits
        joints = [grasper.joints(end)[name] for name in hand.traits.joints]
        agreed += bool(np.abs(np.subtract(joints, case["joints"])).max() < 0.02)
    return [
        _timed(
            "approach and close, median", statistics.median(times), "ms", _CLOSING, _CLOSING / 20
        ),
        Figure(f"of those {len(times)}, ending within 0.02 rad of it", agreed, "grasps", target=27),
    ]


def _epsilons(plan: Plan, body: Body) -> list[float]:
    measures = body.center_of_mass, body.torque_radius
    return [grasp_quality(g.contacts, *measures, cone_edges=8).epsilon for g in plan.grasps]


def _planning(root: Path, recorded: dict[str, Any], factor: float) -> tuple[list[Figure], float]:
    """Searches get steps, not a deadline, so that other work on the machine cannot matter."""
    hand, body = load_hand(root / recorded["robot"]), load_body(root / recorded["object"])
    name = f"{hand.name}, {Path(recorded['object']).stem}"
    theirs = recorded["anneal_cpu_s"] + recorded["finish_cpu_s"]
    bests = recorded["recomputed_best_epsilon_per_seed"]
    pilot = plan_grasps(hand, body, count=_COUNT, steps=_PILOT_STEPS, seed=99, threads=1)
    steps = int(_SHARE * factor * theirs / 100 * pilot.steps / pilot.plan_seconds)

    def plans(steps: int, seeds: int) -> tuple[list[Plan], list[list[float]], float]:
        found = [
            plan_grasps(hand, body, count=_COUNT, steps=steps, seed=s, threads=1)
            for s in range(seeds)
        ]
        seconds = statistics.median(plan.plan_seconds for plan in found)
        return found, [_epsilons(plan, body) for plan in found], seconds

    def quality(label: str, value: float, target: float) -> Figure:
        return Figure(f"{name}: {label}", value, "", True, _PEER, target, target)

    short, quick, seconds = plans(steps, _SEEDS)
    # A longer search spends more of its time on refining, which takes no steps.
    long_steps = int(7 * steps * _SHARE * factor * theirs / 10 / plans(7 * steps, 1)[2])
    _, thorough, long_seconds = plans(long_steps, _LONG_SEEDS)
    closed = min(sum(epsilon > 0 for epsilon in each) for each in quick)
    figures = [
        Figure(f"{name}: preparing both", pilot.prepare_seconds, "s", higher_is_better=False),
        _timed(f"{name}: short search", seconds, "s", theirs, theirs / 100),
        Figure(
            f"{name}: its force-closure grasps, fewest of {_SEEDS} seeds",
            closed,
            "grasps",
            target=_COUNT,
        ),
        quality(
            "its best epsilon, median", statistics.median(map(max, quick)), statistics.median(bests)
        ),
        _timed(f"{name}: long search", long_seconds, "s", theirs, theirs / 10),
        quality(
            f"its best epsilon, worst of {_LONG_SEEDS} seeds", min(map(max, thorough)), max(bests)
        ),
    ]
    return figures, sum(plan.steps for plan in short) / sum(plan.plan_seconds for plan in short)
