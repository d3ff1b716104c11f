"""Times both planners on the same problems, and checks their paths by dense sampling in FCL."""

import math
import time
from dataclasses import replace

import numpy as np

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.bench.motion.peers import FclChecker, ompl_path, seed_ompl
from cyton_grasp_planner.bench.motion.problems import READY, Problem, problems
from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedBody, World
from cyton_grasp_planner.motion.certify import certify
from cyton_grasp_planner.motion.pairs import CLEARANCE
from cyton_grasp_planner.motion.paths import SHORTCUTS, Budget, find_path
from cyton_grasp_planner.motion.planner import warm_up
from cyton_grasp_planner.motion.scene import ArmScene
from cyton_grasp_planner.motion.trajectory import Trajectory

_LIMIT = 2.0  # [s] Of CPU time for each problem. One that is not solved counts as taking this long.
_PATIENCE = 40.0  # [s] Our planner watches the wall clock, which a busy machine must not run out.
_SPACING = 0.01  # [rad] Of the dense check.
_OMPL = f"OMPL with python-fcl, this run, stopped at {_LIMIT:g} s"
_VAMP = 35.0  # [us] Its published median, on other problems and another machine.


def _measure(problem: Problem, seed: int) -> dict[str, float]:
    began = time.process_time()
    scene = ArmScene(problem.world)
    _ = scene.outline
    row, checker = {"scene": time.process_time() - began}, FclChecker(problem.world)
    for name, shortcuts in (("short", SHORTCUTS), ("first", 0)):
        began = time.process_time()
        try:
            path, _scene = find_path(
                scene,
                problem.start,
                problem.goal,
                seed=seed,
                budget=Budget(_PATIENCE),
                berth=CLEARANCE,
                shortcuts=shortcuts,
            )
        except NoSolutionError:
            row[name] = math.inf
            continue
        row[name] = spent if (spent := time.process_time() - began) < _LIMIT else math.inf
        if shortcuts:
            row["collides"] = not checker.clear_along(path, _SPACING)
    theirs, spent = ompl_path(problem, checker, _LIMIT)
    return {"collides": 0.0, **row, "ompl": math.inf if theirs is None else spent}


def _plates_refused(world: World) -> float:
    """[%] Of single cubics that swing the fingers through a 1 mm plate, each at another spot."""
    refused, offsets = 0, np.linspace(-0.1, 0.1, 20)
    names = tuple(joint.name for joint in world.arm.robot.driven)
    ends = READY + np.outer([-1.2, 1.2], np.eye(len(READY))[0])
    swing = Trajectory(names, np.array([0.0, 2.0]), ends, np.zeros_like(ends))
    for offset in offsets:
        body = Body("plate", (Shape(Box((0.1, 0.001, 0.1))),))
        plate = PlacedBody("plate", body, from_position((0.3, offset, 0.44)), fixed=True)
        try:
            certify(ArmScene(replace(world, bodies=(plate,))), swing, READY)
        except NoSolutionError:
            refused += 1
    return 100 * refused / len(offsets)


def run(count: int = 200) -> list[Figure]:
    """Our times include the proof of the path, and Python's part in the call."""
    warm_up()
    seed_ompl()
    chosen = list(problems(count))
    return _figures(chosen, [_measure(problem, seed) for seed, problem in enumerate(chosen)])


def _figures(chosen: list[Problem], rows: list[dict[str, float]]) -> list[Figure]:
    count = len(rows)
    column = {key: np.array([row[key] for row in rows], dtype=float) for key in rows[0]}
    ours, theirs = np.isfinite(column["short"]), np.isfinite(column["ompl"])

    def timing(name: str, values: np.ndarray, peers: np.ndarray, ratio: float = 0.0) -> Figure:
        value, peer = (1e6 * float(np.median(each.clip(max=_LIMIT))) for each in (values, peers))
        return Figure(name, value, "us", False, _OMPL, peer, peer / ratio if ratio else None)

    kinds = np.array([problem.kind for problem in chosen])
    first = timing("Median first path, proved", column["first"], column["ompl"], 50)
    return [
        Figure("Problems solved", int(ours.sum()), f"of {count}", True, _OMPL, int(theirs.sum())),
        Figure("Solved by the peer alone", int((theirs & ~ours).sum()), "", False, target=0),
        first,
        replace(first, peer="VAMP, published, other problems", peer_value=_VAMP, target=None),
        timing("Median with shortcuts", column["short"], column["ompl"], 50),
        *(
            timing(
                f"  {kind}: the peer solves {theirs[among].sum()} of {among.sum()}",
                column["short"][among],
                column["ompl"][among],
            )
            for kind in dict.fromkeys(kinds)
            for among in [kinds == kind]
        ),
        timing(
            "  only those that the peer solves", column["short"][theirs], column["ompl"][theirs]
        ),
        timing(
            "Median, preparing the scene too", column["short"] + column["scene"], column["ompl"]
        ),
        Figure("Slowest with shortcuts", 1e3 * min(column["short"].max(), _LIMIT), "ms", False),
        Figure("Paths that collide in FCL", int(column["collides"].sum()), "", False, target=0),
        Figure(
            "Swings through a 1 mm plate refused", _plates_refused(chosen[0].world), "%", target=100
        ),
    ]
