"""Epsilon against Qhull, on the same seeded grasps."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.spatial import ConvexHull

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.wrench.epsilon import PLANNING_TOLERANCE, epsilon
from cyton_grasp_planner.wrench.polytope import new_workspace
from cyton_grasp_planner.wrench.quality import grasp_quality, warm_up, wrench_set

_GRASPS, _EDGES, _FRICTION, _RADIUS = 40, 8, 0.6, 0.05
_CENTER = (0.0, 0.0, 0.0)
_SPEED_UP = 3


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _grasps(size: int) -> list[list[Contact]]:
    """Force-closure grasps of a lumpy ball. Those without closure would flatter our time."""
    rng = np.random.default_rng(size)
    grasps: list[list[Contact]] = []
    while len(grasps) < _GRASPS:
        outward = _unit(rng.normal(size=(size, 3)))
        positions = outward * rng.uniform(0.5, 1.0, (size, 1)) * _RADIUS
        normals = _unit(rng.normal(0.0, 0.2, (size, 3)) - outward)
        contacts = [
            Contact(tuple(position), tuple(normal), _FRICTION)
            for position, normal in zip(positions.tolist(), normals.tolist(), strict=True)
        ]
        if _qhull_epsilon(_edge_wrenches(contacts)) > 0:
            grasps.append(contacts)
    return grasps


def _edge_wrenches(contacts: Sequence[Contact]) -> Floats:
    arms = np.array([contact.position for contact in contacts])[:, None] / _RADIUS
    normals = np.array([contact.normal for contact in contacts])[:, None]
    first = _unit(np.cross(normals, (1.0, 0.0, 0.0)))
    turns = np.arange(_EDGES)[:, None] * (2 * math.pi / _EDGES)
    slides = np.cos(turns) * first + np.sin(turns) * np.cross(normals, first)
    forces = normals + _FRICTION * slides
    return np.concatenate([forces, np.cross(arms, forces)], axis=-1).reshape(-1, 6)


def _qhull_epsilon(wrenches: Floats) -> float:
    return float(-ConvexHull(wrenches).equations[:, -1].max())


def _timed(calls: Sequence[Callable[[], object]]) -> float:
    """Mean CPU time [ms]."""
    start = time.process_time()
    for call in calls:
        call()
    return (time.process_time() - start) / len(calls) * 1e3


def _figures(size: int) -> list[Figure]:
    grasps = _grasps(size)
    exact = [partial(grasp_quality, grasp, _CENTER, _RADIUS) for grasp in grasps]
    polygon = [partial(call, cone_edges=_EDGES) for call in exact]
    # Qhull gets its wrenches ready made, while our time includes checking the contacts.
    qhull = [partial(_qhull_epsilon, _edge_wrenches(grasp)) for grasp in grasps]
    rest = (size, PLANNING_TOLERANCE, 0.0, new_workspace(), np.empty(6))
    planning = [partial(epsilon, wrench_set(g, _CENTER, _RADIUS).contacts, *rest) for g in grasps]

    difference = max(abs(a().epsilon - b()) for a, b in zip(polygon, qhull, strict=True))
    qhull_time, peer = _timed(qhull), f"Qhull, {_EDGES} edges"
    name = f"epsilon, {size} contacts"
    timing = partial(Figure, unit="ms", higher_is_better=False, peer=peer, peer_value=qhull_time)
    return [
        timing(f"{name}, {_EDGES} edges", _timed(polygon), target=qhull_time / _SPEED_UP),
        timing(f"{name}, exact cones", _timed(exact)),
        timing(f"{name}, exact cones to {PLANNING_TOLERANCE:.0%}", _timed(planning)),
        Figure(f"{name}, largest difference from Qhull", difference, "", False, target=1e-9),
    ]


def run() -> list[Figure]:
    """Time both methods at 8 and 16 contacts, and compare their answers."""
    warm_up()
    return [figure for size in (8, 16) for figure in _figures(size)]
