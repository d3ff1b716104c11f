"""Pick each die from seeded placements, through the four nodes and in real time.

`CYTON_GRASP_BENCH_TRIALS` sets the number of placements for each die, for a quicker look.
"""

import math
import os
from collections.abc import Iterator

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.compile import compile_missing
from cyton_grasp_planner.cli.output import progress
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.motion.placement import random_placement
from cyton_sim_bridge.demo.session import running_demo, try_pick
from cyton_sim_bridge.demo.trial import Trial

_WORLD = "box_world"
_DICE = ("d6", "d8", "d10", "d12", "d20")
_TRIALS = 20
_TARGET_SHARE = 19 / 20


def run() -> list[Figure]:
    """Count the picks that lift 5 cm, hold 2 s, and end with both arms at the target."""
    text = os.environ.get("CYTON_GRASP_BENCH_TRIALS") or str(_TRIALS)
    if not text.isdecimal() or not (count := int(text)):
        raise InputError(f"CYTON_GRASP_BENCH_TRIALS is {text!r}, not a whole number above 0")
    compile_missing()
    trials = list(_trials([(die, seed) for die in _DICE for seed in range(count)]))
    passed = [trial for trial in trials if not trial.failure]
    figures = [
        Figure(
            f"{die} picked and held",
            sum(trial.body == die for trial in passed),
            f"of {count}",
            target=math.ceil(_TARGET_SHARE * count),
        )
        for die in _DICE
    ]
    if passed:
        error = max(trial.max_mirror_error for trial in passed)
        figures += [
            Figure("least lift of those", min(trial.lift for trial in passed), "m"),
            Figure("largest mirror error of those", error, "rad", higher_is_better=False),
        ]
    return figures


def _trials(cases: list[tuple[str, int]]) -> Iterator[Trial]:
    """Try each (die, seed). The nodes are restarted after a failure, so that it spoils no other."""
    world = load_world(_WORLD, visuals=False)
    while cases:
        with running_demo(_WORLD) as client:
            while cases:
                die, seed = cases.pop(0)
                placed = world.with_body_at(die, random_placement(world, die, seed)).body(die)
                trial = try_pick(client, placed, seed, _ignore)
                progress(f"{die}, seed {seed}: {trial.failure or f'{trial.lift:.3f} m up'}")
                yield trial
                if trial.failure or not cases:
                    break
                if failure := client.put_back(_ignore):
                    progress(f"{die}, seed {seed}: not put back: {failure}")
                    break


def _ignore(stage: str) -> None:
    """A line for each trial is progress enough."""
