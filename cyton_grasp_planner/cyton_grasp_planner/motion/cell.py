"""An arm among obstacles, as compiled code sees it: distances, and certified straight moves.

A move is certified, not sampled. Each pair of parts has a bound on how fast it can close, so its
distance at one point proves it clear for a stretch, and it is measured again where that ends.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.collision.distance import nearest
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.vec import (
    apply,
    compose,
    load,
    norm,
    relative,
    shifted,
    store,
    sub,
    vec,
)
from cyton_grasp_planner.ik.descent import separation
from cyton_grasp_planner.jit import inline, inner, tight
from cyton_grasp_planner.kinematics.tree import place_links

KEPT = 0.8
"""The share of a pair's margin that is proved between the points where it is measured."""

NEAR = 0.3
"""[rad] Within this distance of an end posture, a pair has that end's margin."""

PART = np.dtype(
    [
        ("link", "i8"),  # The arm link that carries it, or -1 for the world.
        ("frame", "f8", (3, 4)),  # Its pose on that link, or in the world.
        ("center", "f8", (3,)),  # Of a sphere around it, in its own frame.
        ("radius", "f8"),
    ],
    align=True,
)

PAIR = np.dtype(
    [
        ("a", "i8"),
        ("b", "i8"),
        ("margin", "f8"),  # [m] Nearer than this blocks a move.
        ("near", "f8", (2,)),  # The margins that hold instead, near each of `Cell.ends`.
        ("shift", "f8", (3,)),  # [m] Moves a in b's frame, to forgive a contact.
    ],
    align=True,
)


class Cell(NamedTuple):
    """Rigid parts, and the pairs of them that must stay apart.

    Attributes:
        joints: The arm's `joint_table`.
        base: (4, 4) The arm's base in the world.
        forest: Tree i is the shape of part i.
        parts: `PART` records.
        pairs: `PAIR` records.
        levers: (pairs, driven) The most that a pair's distance can change for a unit of each joint.
        ends: (2, driven) The start and the goal.
    """

    joints: Records
    base: Floats
    forest: Forest
    parts: Records
    pairs: Records
    levers: Floats
    ends: Floats


class Work(NamedTuple):
    """Working space for one thread."""

    posture: Floats
    links: Floats
    frames: Floats
    speeds: Floats
    proved: Floats

    @classmethod
    def of(cls, cell: Cell) -> "Work":
        """Space enough for a cell."""
        return cls(
            np.empty(cell.levers.shape[1]),
            np.empty((len(cell.joints) + 1, 4, 4)),
            np.array(cell.parts["frame"], order="C"),
            np.empty(len(cell.pairs)),
            np.empty(len(cell.pairs)),
        )


@inner
def _place(cell: Cell, posture: Floats, work: Work) -> None:
    place_links(cell.joints, load(cell.base), posture, work.links)
    for i in range(len(cell.parts)):
        part = cell.parts[i]
        if part.link >= 0:
            store(work.frames[i], compose(load(work.links[part.link]), load(part.frame)))


@inline
def _gap(cell: Cell, pair: Any, limit: float, enough: float, work: Work) -> float:
    a, b, forest = cell.parts[pair.a], cell.parts[pair.b], cell.forest
    b_from_a = relative(load(work.frames[pair.b]), load(work.frames[pair.a]))
    b_from_a = shifted(b_from_a, vec(pair.shift))
    if norm(sub(apply(b_from_a, vec(a.center)), vec(b.center))) - a.radius - b.radius >= limit:
        return limit
    root_a, root_b = forest.roots[pair.a], forest.roots[pair.b]
    return nearest(forest, root_a, b_from_a, forest, root_b, limit, enough)[0]


@tight
def _measure(cell: Cell, postures: Floats, limit: float, work: Work, gaps: Floats) -> None:
    for n in range(len(postures)):
        _place(cell, postures[n], work)
        for k in range(len(cell.pairs)):
            gaps[n, k] = _gap(cell, cell.pairs[k], limit, 0.0, work)


def measure(cell: Cell, postures: Floats, limit: float) -> Floats:
    """(n, pairs) The distances [m] at postures (n, driven): 0 on overlap, and `limit` at most."""
    gaps = np.empty((len(postures), len(cell.pairs)))
    _measure(cell, np.array(postures, dtype=float, order="C"), limit, Work.of(cell), gaps)
    return gaps


@inner
def advance(cell: Cell, start: Floats, end: Floats, work: Work) -> tuple[float, int]:
    """Certify the straight move between two postures.

    Returns:
        The share of the way that is proved clear, and the pair that blocks the rest, or -1.
    """
    for k in range(len(cell.pairs)):
        speed = 1e-12
        for i in range(len(start)):
            speed += cell.levers[k, i] * abs(end[i] - start[i])
        work.speeds[k], work.proved[k] = speed, 0.0
    now = 0.0
    while now < 1.0:
        for i in range(len(start)):
            work.posture[i] = start[i] + now * (end[i] - start[i])
        _place(cell, work.posture, work)
        leaving = separation(work.posture, cell.ends[0]) < NEAR
        arriving = separation(work.posture, cell.ends[1]) < NEAR
        soonest = math.inf
        for k in range(len(cell.pairs)):
            if work.proved[k] <= now:
                pair = cell.pairs[k]
                margin = pair.near[0] if leaving else pair.margin
                margin = min(margin, pair.near[1]) if arriving else margin
                limit = margin + work.speeds[k] * (1.0 - now)
                gap = _gap(cell, pair, limit, KEPT * margin, work)
                if not gap >= margin:
                    return now, k
                work.proved[k] = now + (gap - KEPT * margin) / work.speeds[k]
            soonest = min(soonest, work.proved[k])
        now = soonest
    return 1.0, -1


@tight
def _first_block(cell: Cell, path: Floats, work: Work) -> int:
    for n in range(len(path)):
        pair = advance(cell, path[n], path[min(n + 1, len(path) - 1)], work)[1]
        if pair >= 0:
            return pair
    return -1


def first_block(cell: Cell, path: Floats) -> int | None:
    """The first pair that blocks the straight moves through postures (n, driven), if any does."""
    pair = _first_block(cell, np.array(path, dtype=float, order="C"), Work.of(cell))
    return pair if pair >= 0 else None
