"""RRT-Connect and shortcuts. Edges are sampled in outline, and the finished path is proved."""

import math
from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.random import start_stream, uniform
from cyton_grasp_planner.ik.descent import copy, separation
from cyton_grasp_planner.jit import inline, inner, stack_ints, tight
from cyton_grasp_planner.motion.cell import Cell
from cyton_grasp_planner.motion.edges import (
    DOUBTED,
    TRUSTED,
    Rules,
    clear_share,
    fit_gaps,
    passes_doubts,
    set_upright,
)
from cyton_grasp_planner.motion.lanes import LANES, below, get
from cyton_grasp_planner.motion.proof import Bench, prove_edge
from cyton_grasp_planner.motion.rough import Outline

LONGEST = 256
"""The most waypoints in a path."""

_SHORTEST = 0.02  # [rad] A shorter edge is not worth a node.
_BACK_OFF = 0.7  # Of the clear part of a blocked edge: a node against a wall is of little use.
_LOCAL = 0.8  # The share of random postures that are drawn near a node.
_AWAY = 1e9  # Where the search for the nearest node sees one that is absent or cut off.


class Trees(NamedTuple):
    """A search in progress: tree 0 grows from the start, and tree 1 from the goal.

    Attributes:
        nodes: (2, capacity, driven).
        packed: (2, capacity / lanes * driven, lanes) float32 The same, a lane for each.
        parents: (2, capacity).
        sizes: (2,) Zero before the search begins.
        bounds: (2, driven) Where random postures are drawn.
        path: (`LONGEST` + 3, driven) Gets the result; the last rows are working space.
    """

    nodes: Floats
    packed: Any
    parents: Ints
    sizes: Ints
    bounds: Floats
    path: Floats

    @classmethod
    def within(cls, bounds: Floats, capacity: int) -> "Trees":
        """Two empty trees. Their capacity is a multiple of the lanes."""
        size = bounds.shape[1]
        return cls(
            np.empty((2, capacity, size)),
            np.empty((2, capacity // LANES * size, LANES), dtype=np.float32),
            np.empty((2, capacity), dtype=np.int64),
            np.zeros(2, dtype=np.int64),
            bounds,
            np.empty((LONGEST + 3, size)),
        )


@inline
def _blend(first: Floats, second: Floats, share: float, result: Floats) -> None:
    for i in range(len(first)):
        result[i] = first[i] + share * (second[i] - first[i])


@inline
def _add(trees: Trees, side: int, parent: int) -> None:
    """Take the posture after a tree's last node into it."""
    index, size = trees.sizes[side], trees.nodes.shape[2]
    for j in range(size):
        for lane in range(0 if index % LANES else LANES):
            trees.packed[side, index // LANES * size + j, lane] = _AWAY
        trees.packed[side, index // LANES * size + j, index % LANES] = trees.nodes[side, index, j]
    trees.parents[side, index], trees.sizes[side] = parent, index + 1


@inline
def _nearest(trees: Trees, side: int, aim: Floats) -> tuple[int, float]:
    packed, best, least = trees.packed[side], 0, 0.1 * _AWAY
    for block in range((trees.sizes[side] + LANES - 1) // LANES):
        squared = get(packed, block * len(aim)) * 0.0
        for j in range(len(aim)):
            offset = get(packed, block * len(aim) + j) - aim[j]
            squared = squared + offset * offset
        bits, index = below(squared, least * least), block * LANES
        while bits:
            here = separation(trees.nodes[side, index], aim) if bits & 1 else least
            if here < least:
                best, least = index, here
            bits, index = bits >> 1, index + 1
    return best, least


@inline
def _draw(trees: Trees, side: int, stride: float, state: Ints, aim: Floats) -> None:
    """A random posture. In a shelf, far ones only pull the same few nodes against the walls."""
    node = trees.nodes[side, int(trees.sizes[side] * uniform(state))]
    radius = stride * (0.15 + uniform(state)) if uniform(state) < _LOCAL else math.inf
    for i in range(len(aim)):
        low = max(trees.bounds[0, i], node[i] - radius)
        aim[i] = low + uniform(state) * (min(trees.bounds[1, i], node[i] + radius) - low)


@inner
def _extend(
    cell: Cell,
    outline: Outline,
    bench: Bench,
    rules: Rules,
    trees: Trees,
    side: int,
    aim: Floats,
    stride: float,
) -> bool:
    """Add a node toward `aim`, as far as is clear. Returns whether it got there."""
    parent, distance = _nearest(trees, side, aim)
    old, new = trees.nodes[side, parent], trees.nodes[side, trees.sizes[side]]
    _blend(old, aim, min(1.0, stride / max(distance, 1e-12)), new)
    leaning = rules.upright[2, 0] >= 0 and distance > stride
    if leaning and not set_upright(cell, bench, rules.upright, trees.bounds, new):
        return False
    least = min(max(_SHORTEST / max(min(distance, stride), 1e-12), 0.1 / max(distance, 1.0)), 1.0)
    share = clear_share(cell, outline, bench, rules, old, new, least)
    if share == 0.0:
        return False
    if share < 1.0:
        _blend(old, new, _BACK_OFF * share, new)
    if not passes_doubts(cell, outline, bench, rules, old, new):
        return False
    _add(trees, side, parent)
    return share == 1.0 and distance <= stride


@inner
def _trace(cell: Cell, outline: Outline, bench: Bench, rules: Rules, trees: Trees) -> int:
    """Write the path through the trees' last nodes, and return its size.

    If an edge fails a pair that is now in doubt, cut off its branch instead, and return 0.
    """
    size, joints = 0, trees.nodes.shape[2]
    for side in range(2):
        nodes, parents, at = trees.nodes[side], trees.parents[side], trees.sizes[side] - 1
        while at:
            if size > LONGEST - 4 or not passes_doubts(
                cell, outline, bench, rules, nodes[parents[at]], nodes[at]
            ):
                for n in range(at, trees.sizes[side]):
                    if n == at or parents[n] < 0 or parents[parents[n]] < 0:
                        parents[n] = -1
                        trees.packed[side, n // LANES * joints, n % LANES] = _AWAY
                return 0
            copy(nodes[at if side == 0 else parents[at]], trees.path[size + 1 - side])
            size, at = size + 1, parents[at]
        if side == 0:
            for n in range(1, size // 2 + 1):
                for j in range(joints):
                    early, late = trees.path[n, j], trees.path[size + 1 - n, j]
                    trees.path[n, j], trees.path[size + 1 - n, j] = late, early
            copy(nodes[0], trees.path[0])
            size += 1
    return size


@inner
def _joins(
    cell: Cell, outline: Outline, bench: Bench, rules: Rules, start: Floats, end: Floats
) -> bool:
    if clear_share(cell, outline, bench, rules, start, end, 1.0) < 1.0:
        return False
    return passes_doubts(cell, outline, bench, rules, start, end)


@inner
def _prune(
    cell: Cell, outline: Outline, bench: Bench, rules: Rules, path: Floats, size: int
) -> int:
    """Go from each waypoint to the last one in sight, and return the new size."""
    kept = at = 0
    while at < size - 1:
        to = size - 1
        while to > at + 1 and not _joins(cell, outline, bench, rules, path[kept], path[to]):
            to -= 1
        kept, at = kept + 1, to
        copy(path[to], path[kept])
    return kept + 1


@inner
def _shortcut(
    cell: Cell, outline: Outline, bench: Bench, rules: Rules, path: Floats, size: int, state: Ints
) -> int:
    """Join random points of two edges if that is clear and shorter, and return the new size."""
    first, second = path[LONGEST], path[LONGEST + 1]
    i = int(uniform(state) * (size - 2))
    j = i + 1 + int(uniform(state) * (size - 2 - i))
    _blend(path[i], path[i + 1], uniform(state), first)
    _blend(path[j], path[j + 1], uniform(state), second)
    old = separation(first, path[i + 1]) + separation(path[j], second)
    for n in range(i + 1, j):
        old += separation(path[n], path[n + 1])
    new = separation(first, second)
    shortest = min(separation(path[i], first), new, separation(second, path[j + 1]))
    if min(shortest, 0.25 * (old - new)) < _SHORTEST or size >= LONGEST:
        return size
    if not _joins(cell, outline, bench, rules, first, second):
        return size
    growth = i + 2 - j
    for n in range(j + 1, size):
        source = size + j - n if growth > 0 else n
        copy(path[source], path[source + growth])
    copy(first, path[i + 1])
    copy(second, path[i + 2])
    return size + growth


@inner
def _finish(
    cell: Cell,
    outline: Outline,
    bench: Bench,
    rules: Rules,
    trees: Trees,
    shortcuts: int,
    state: Ints,
) -> int:
    """Shorten and prove the path through joined trees. Returns its size, or 0 if it fails."""
    path = trees.path
    while True:
        size = _trace(cell, outline, bench, rules, trees)
        if size == 0:
            return 0
        size = _prune(cell, outline, bench, rules, path, size)
        for _ in range(shortcuts if size > 2 else 0):
            size = _shortcut(cell, outline, bench, rules, path, size, state)
        if shortcuts:
            size = _prune(cell, outline, bench, rules, path, size)
        pair, at = -1, 1
        while pair < 0 and at < size:
            pair, at = prove_edge(cell, outline, bench, path[at - 1], path[at], TRUSTED), at + 1
        if pair < 0:
            return size
        bench.groups[pair] = DOUBTED


@tight
def search(
    cell: Cell,
    outline: Outline,
    bench: Bench,
    rules: Rules,
    trees: Trees,
    seed: int,
    first: int,
    last: int,
    shortcuts: int,
    stride: float,
    give: float,
) -> int:
    """Run the rounds from `first` up to `last`, or until a tree is full.

    Args:
        cell: With the start and the goal as its ends.
        outline: The cell's.
        bench: Working space, which also remembers the pairs in doubt.
        rules: Its gaps are set here.
        trees: Grown from where the last call left them.
        seed: Chooses the random postures.
        first: The first round.
        last: The round to stop at.
        shortcuts: How many to try.
        stride: [rad] The longest edge toward a random posture.
        give: Of a part's radius: how far within their margins outlines may come. More opens
            narrow passages; less than zero leaves a cushion, which makes the proof quick.

    Returns:
        The size of the proved path in `trees.path`, or 0.
    """
    bounds, aim, state = trees.bounds, trees.path[LONGEST + 2], stack_ints(1)
    start_stream(state, seed, first + 1)
    if trees.sizes[0] == 0:
        start, goal = cell.ends[0], cell.ends[1]
        if rules.upright[2, 0] < 0 and (
            prove_edge(cell, outline, bench, start, goal, TRUSTED) < 0
            and passes_doubts(cell, outline, bench, rules, start, goal)
        ):
            copy(start, trees.path[0])
            copy(goal, trees.path[1])
            return 2
        fit_gaps(cell, outline, bench, rules.gaps, give)
        for side in range(2):
            copy(cell.ends[side], trees.nodes[side, 0])
            _add(trees, side, 0)
    reach = math.inf if rules.upright[2, 0] < 0 else stride
    for turn in range(first, last):
        if max(trees.sizes[0], trees.sizes[1]) >= trees.nodes.shape[1] - 1:
            break
        side = int(trees.sizes[1] < trees.sizes[0]) if turn % 8 else turn // 8 % 2
        size = trees.sizes[side]
        if turn:
            _draw(trees, side, stride, state, aim)
            if rules.upright[2, 0] >= 0:
                set_upright(cell, bench, rules.upright, bounds, aim)
            _extend(cell, outline, bench, rules, trees, side, aim, stride)
            if trees.sizes[side] == size:
                continue
        new, other, left = trees.nodes[side, trees.sizes[side] - 1], 1 - side, math.inf
        while True:
            joined = _extend(cell, outline, bench, rules, trees, other, new, reach)
            before, left = left, separation(trees.nodes[other, trees.sizes[other] - 1], new)
            full = trees.sizes[other] >= trees.nodes.shape[1] - 1
            if joined or full or reach > stride or left > before - 0.3 * stride:
                break
        size = _finish(cell, outline, bench, rules, trees, shortcuts, state) if joined else 0
        if size:
            return size
    return 0
