"""Record twenty picks through the nodes, eight of them spoiled, and evaluate the bag offline."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.compile import compile_missing
from cyton_grasp_planner.dataset.bag import Bag
from cyton_grasp_planner.dataset.writing import BagWriter
from cyton_grasp_planner.errors import NoSolutionError
from cyton_sim_bridge.ros.staged_picks import Staged, record_picks

_DICE = ("d6", "d8", "d10", "d12", "d20")
_FAULTS: dict[int, Any] = {1: "taken", 3: "opened", 5: "far", 7: "opened", 9: "taken"}
_FAULTS |= {12: "taken", 14: "opened", 18: "far"}
PICKS = [Staged(_DICE[seed % len(_DICE)], seed, _FAULTS.get(seed, "")) for seed in range(20)]


def run() -> list[Figure]:
    """The truth is what the demo's own judge saw of the simulator at the time."""
    compile_missing()
    with tempfile.TemporaryDirectory() as folder:
        bag = Path(folder, "picks")
        return figures(bag, [trial.picked for trial in record_picks(bag, PICKS)])


def figures(bag: Path, truth: Sequence[bool]) -> list[Figure]:
    """Evaluate a bag twice, and its first tenth once, each in a process of its own."""
    first, _, _ = _evaluate(bag)
    second, seconds, memory = _evaluate(bag)
    result = json.loads(second)
    verdicts = [attempt["held"] for attempt in result["attempts"]]
    agree = sum(held is picked for held, picked in zip(verdicts, truth, strict=False))
    with tempfile.TemporaryDirectory() as folder:
        _first_tenth(bag, shorter := Path(folder, "shorter"))
        _, _, least = _evaluate(shorter)
    count, length = len(truth), result["bags"][0]["seconds"]
    return [
        Figure("picks that failed", truth.count(False), f"of {count}"),
        Figure("verdicts that agree", agree, f"of {count}", target=count),
        Figure("two runs give the same output", first == second, "(1 is yes)", target=1),
        Figure("speed in CPU time", length / seconds, "x real time", target=20, scales=True),
        Figure("memory for its first tenth", least, "MB", higher_is_better=False),
        Figure("memory for all of it", memory, "MB", higher_is_better=False, target=1.05 * least),
    ]


def _evaluate(bag: Path) -> tuple[bytes, float, float]:
    """The command's output, and all the CPU time [s] and the peak memory [MB] that it took."""
    command = ["-m", "cyton_grasp_planner.cli.main", "bag", "evaluate", "--fresh", "--json", bag]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([sys.executable, "-P", *map(str, command)], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise NoSolutionError(f"`bag evaluate` exited with {process.returncode}")
        output.seek(0)
        return output.read(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def _first_tenth(path: Path, to: Path) -> None:
    bag = Bag(path)
    _, first, last = bag.count()
    with BagWriter(to) as writer:
        for channel, time, data in bag.messages():
            if time > first + (last - first) // 10:
                break
            writer.write(channel, time, data)
