"""How many of the top ten grasps hold in our shake test, for four hands on each outside object.

A concave object is first split into convex parts, which takes up to three minutes, once.
"""

import statistics

from cyton_grasp_planner.bench.data import (
    HANDS,
    HOLD_TARGETS,
    data_dir,
    outside_hand,
    outside_objects,
)
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.output import progress
from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.grasping.planner import Method, plan_grasps
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.physics.hold import HoldTest

_FRICTION = 0.6


def run() -> list[Figure]:
    """Each pair's count and best epsilon, and each hand's totals; for Barrett, by both methods."""
    hands = {name: outside_hand(name) for name in HANDS}
    cases: list[tuple[str, Method]] = [(name, "anneal") for name in hands] + [
        ("Barrett", "forward")
    ]
    results: dict[tuple[str, Method], list[tuple[int, int, float]]] = {case: [] for case in cases}
    figures = []
    for label, units in outside_objects():
        body = load_body(data_dir() / "objects" / label, units)
        for name, method in cases:
            held, offered, epsilon = _shake(hands[name], body, method)
            results[name, method].append((held, offered, epsilon))
            about = f"{name}, {method}, {label}: best epsilon {epsilon:.3f}"
            figures.append(Figure(about, held, f"of {offered} hold"))
            progress(f"{about}, {held} of {offered} hold")
    for (name, method), rows in results.items():
        helds, offers, epsilons = zip(*rows, strict=True)
        target = HOLD_TARGETS[name] if method == "anneal" else None
        share = 100 * sum(helds) / max(sum(offers), 1)
        figures.append(
            Figure(f"{name}, {method}: hold, of {sum(offers)}", share, "%", target=target)
        )
        figures.append(
            Figure(f"{name}, {method}: best epsilon, median", statistics.median(epsilons), "")
        )
    return figures


def _shake(hand: Robot, body: Body, method: Method) -> tuple[int, int, float]:
    """How many grasps hold, how many were offered, and the best epsilon."""
    try:
        grasps = plan_grasps(hand, body, friction=_FRICTION, method=method, threads=1).grasps
    except NoSolutionError:
        return 0, 0, 0.0
    test = HoldTest(hand, body, _FRICTION)
    held = sum(test.run(grasp).held for grasp in grasps)
    return held, len(grasps), max(grasp.epsilon for grasp in grasps)
