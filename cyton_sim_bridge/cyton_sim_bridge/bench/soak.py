"""Pick and place for 30 minutes through the four nodes, and look for growth in memory or latency.

`CYTON_GRASP_BENCH_MINUTES` sets another length. The first fifth of the rounds, and at least one for
each die, is a warm-up in which caches fill. "Early" is the next fifth, and "late" is the last.
"""

import itertools
import math
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.compile import compile_missing
from cyton_grasp_planner.cli.output import progress
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.motion.placement import random_placement
from cyton_sim_bridge.demo.session import running_demo, try_pick

_WORLD = "box_world"
_DICE = ("d6", "d8", "d10", "d12", "d20")
_MINUTES = 30.0
_NUDGES = (0.05, -0.05) * 2  # [rad] The timed commands of each round.
_FAILED_SHARE = 1 / 20
_MEMORY_GROWTH = 5.0  # [MB] An allocator's own swings stay below this.
_LATENCY_GROWTH = 10.0  # [ms] The period of `mirror/state`, which is the measure's resolution.


@dataclass(frozen=True)
class Round:
    """One pick and place, then each node's own memory [MB] and some latencies [s]."""

    failure: str
    memory: dict[str, float]
    latencies: Sequence[float]


def run() -> list[Figure]:
    """Run the soak. No node is restarted, whatever fails."""
    minutes = _minutes()
    compile_missing()
    world = load_world(_WORLD, visuals=False)
    rounds: list[Round] = []
    with running_demo(_WORLD) as client:
        end = time.monotonic() + 60 * minutes
        for seed, die in enumerate(itertools.cycle(_DICE)):
            placed = world.with_body_at(die, random_placement(world, die, seed)).body(die)
            failure = try_pick(client, placed, seed, _ignore).failure
            not_back = client.put_back(_ignore)
            stuck = not_back and client.go_home()
            latencies = [] if stuck else [client.time_command(angle) for angle in _NUDGES]
            memory = {name: _own_memory(pid) for name, pid in client.pids.items()}
            rounds.append(Round(failure or not_back, memory, latencies))
            sizes = ", ".join(f"{name} {size:.1f} MB" for name, size in memory.items())
            progress(f"{die}, seed {seed}: {rounds[-1].failure or 'picked and placed'}; {sizes}")
            if stuck:
                progress(f"The arms cannot go home, so the soak ends early: {stuck}")
            if stuck or time.monotonic() > end:
                break
        lasted = minutes + (time.monotonic() - end) / 60
    return [Figure("soak", lasted, "min", target=minutes), *summarize(rounds)]


def summarize(rounds: Sequence[Round]) -> list[Figure]:
    """Count the picks, and compare the medians of the early and the late rounds."""
    failed = sum(bool(each.failure) for each in rounds)
    allowed = math.floor(_FAILED_SHARE * len(rounds))
    figures = [
        Figure("picked and placed", len(rounds) - failed, "picks"),
        Figure("failed", failed, "picks", higher_is_better=False, target=allowed),
    ]
    fifth = max(len(rounds) // 5, 1)
    warm = rounds[max(fifth, len(_DICE)) :]
    parts = warm[:fifth], warm[fifth:][-fifth:]
    if not all(any(each.latencies for each in part) for part in parts):
        return figures  # Too short to have an early and a late.
    for node in rounds[0].memory:
        early, late = (median(each.memory[node] for each in part) for part in parts)
        figures += _growth(f"{node} memory", early, late, "MB", _MEMORY_GROWTH)
    early, late = (1000 * median(t for each in part for t in each.latencies) for part in parts)
    return figures + _growth("command to reported motion", early, late, "ms", _LATENCY_GROWTH)


def _growth(name: str, early: float, late: float, unit: str, allowed: float) -> list[Figure]:
    return [
        Figure(f"{name}, early", early, unit, higher_is_better=False),
        Figure(f"{name}, late", late, unit, higher_is_better=False, target=early + allowed),
    ]


def _minutes() -> float:
    text = os.environ.get("CYTON_GRASP_BENCH_MINUTES") or str(_MINUTES)
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise InputError(f"CYTON_GRASP_BENCH_MINUTES is {text!r}, not a number above 0")


def _own_memory(pid: int) -> float:
    """[MB] Resident, less the pages of files: Linux takes those back, which would hide a leak."""
    resident, of_files = map(int, Path(f"/proc/{pid}/statm").read_text().split()[1:3])
    return (resident - of_files) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _ignore(stage: str) -> None:
    """A line for each round is progress enough."""
