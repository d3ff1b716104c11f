"""The planner as a service: what a call adds to the planning, and many callers at once."""

import numpy as np

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.compile import compile_missing
from cyton_sim_bridge.launcher import locate
from cyton_sim_bridge.launcher.description import read_launch
from cyton_sim_bridge.launcher.network import local_graph
from cyton_sim_bridge.launcher.processes import Launch
from cyton_sim_bridge.ros.planner_load import added_times, mixed_load, overruns

_ROUND_TRIPS = 100
_CLIENTS, _REQUESTS = 8, 1000


def run() -> list[Figure]:
    """Measure a planner that runs alone, with its default limits."""
    compile_missing()
    with local_graph(), Launch(read_launch(locate.launch_file("planner"), {})) as launch:
        added = 1e3 * np.array(added_times(_ROUND_TRIPS, count=10))
        per_grasp = 1e3 * float(np.median(added_times(5, count=100))) / 100
        late = 1e3 * max(overruns(10, time_limit=0.5))
        memory: list[float] = []
        tally = mixed_load(
            _CLIENTS, _REQUESTS, on_reply=lambda: memory.append(_resident(launch.pids[0]))
        )
        launch.check()

    def cost(name: str, value: float, unit: str, target: float | None = None) -> Figure:
        return Figure(name, float(value), unit, higher_is_better=False, target=target)

    # Caches fill during the first half. Peaks are compared, since each request comes and goes.
    _, _, third, fourth = (part.max() for part in np.array_split(np.array(memory), 4))
    load = f"of {_REQUESTS:,} mixed requests from {_CLIENTS} clients"
    return [
        cost("added to a cached request for 10 grasps, median", np.median(added), "ms", 10.0),
        cost("the same, 95th percentile", np.percentile(added, 95), "ms"),
        cost("added for each grasp of a reply with 100", per_grasp, "ms"),
        cost("the latest of 10 searches, past its time limit of 0.5 s", late, "ms"),
        Figure(f"right answers {load}", tally.right, "replies"),
        cost("told that the planner is busy", tally.busy, "replies"),
        cost("wrong answers", len(tally.wrong), "replies", 0),
        cost("lost", tally.lost, "requests", 0),
        cost("peak memory", max(memory), "MB"),
        cost("its growth over the last quarter", 100 * (fourth / third - 1), "%", 2.0),
    ]


def _resident(pid: int) -> float:
    """A process's resident memory [MB]."""
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmRSS")) / 1024
