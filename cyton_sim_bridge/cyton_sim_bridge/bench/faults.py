"""A thousand seeded faults on the line to an arm, judged from the emulators' logs."""

import sys

from cyton_grasp_planner.bench.figure import Figure

_FAULTS = 1000
_AS_PROCESSES = 8  # For each arm below, in real time. The rest run in simulated time.
_ARMS = ("cyton_alpha", "cyton_gamma_300", "cyton_gamma_1500")


def run() -> list[Figure]:
    """Run every fault, and describe any failure on standard error."""
    from cyton_sim_bridge.faults.processes import run_process_trials
    from cyton_sim_bridge.faults.trial import run_trial
    from cyton_sim_bridge.launcher.network import local_graph

    verdicts = [run_trial(seed) for seed in range(_FAULTS - _AS_PROCESSES * len(_ARMS))]
    with local_graph():
        for name in _ARMS:
            verdicts += run_process_trials(
                name, range(len(verdicts), len(verdicts) + _AS_PROCESSES)
            )
    for verdict in verdicts:
        for problem in verdict.problems:
            print(f"{verdict.name}: {problem}", file=sys.stderr)

    def count(name: str, failed: list[bool]) -> Figure:
        return Figure(name, sum(failed), "faults", higher_is_better=False, target=0)

    unnoticed = 1000 * max(verdict.unnoticed for verdict in verdicts)
    return [
        Figure("seeded faults", len(verdicts), "faults", target=_FAULTS),
        count("with a command outside the limits", [bool(v.breaches) for v in verdicts]),
        count("with a false success", [bool(v.false_successes) for v in verdicts]),
        count("with a hang", [bool(v.hangs) for v in verdicts]),
        Figure(
            "longest that an SSC-32's wrong pulse went unnoticed",
            round(unnoticed),
            "ms",
            higher_is_better=False,
            target=100,
        ),
    ]
