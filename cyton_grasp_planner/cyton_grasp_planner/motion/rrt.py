"""RRT-Connect and shortcuts, on certified edges."""

from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.random import start_stream, uniform
from cyton_grasp_planner.ik.descent import copy, separation
from cyton_grasp_planner.jit import inline, inner, stack_ints, tight
from cyton_grasp_planner.motion.cell import Cell, Work, advance

_CAPACITY = 20_000
_STRIDE = 1.0  # [rad] The longest edge toward a random posture.
_SHORTEST = 0.02  # [rad] A shorter edge is not worth a node.
_SHORTCUTS = 60


class Trees(NamedTuple):
    """A search in progress: tree 0 grows from the start, and tree 1 from the goal.

    Attributes:
        nodes: (2, capacity, driven).
        parents: (2, capacity).
        sizes: (2,).
        bounds: (2, driven) Where random postures are drawn.
        blocks: (pairs,) How many edges each pair has stopped.
        aim: (driven,) Working space.
    """

    nodes: Floats
    parents: Ints
    sizes: Ints
    bounds: Floats
    blocks: Ints
    aim: Floats

    @classmethod
    def between(cls, cell: Cell, bounds: Floats) -> "Trees":
        """Two trees that hold only the cell's ends."""
        nodes = np.empty((2, _CAPACITY, cell.ends.shape[1]))
        nodes[:, 0] = cell.ends
        parents = np.zeros((2, _CAPACITY), dtype=np.int64)
        blocks = np.zeros(len(cell.pairs), dtype=np.int64)
        return cls(nodes, parents, np.ones(2, dtype=np.int64), bounds, blocks, nodes[0, 0].copy())

    @property
    def full(self) -> bool:
        """Whether a tree has no more room."""
        return bool(self.sizes.max() >= _CAPACITY)

    def path(self) -> Floats:
        """The postures from start to goal, once `grow` has joined the trees."""
        branches = []
        for side in range(2):
            indices = [self.sizes[side] - 1]
            while indices[-1]:
                indices.append(self.parents[side, indices[-1]])
            branches.append(self.nodes[side, indices])
        return np.vstack([branches[0][::-1], branches[1][1:]])


@inline
def _blend(first: Floats, second: Floats, share: float, result: Floats) -> None:
    for i in range(len(first)):
        result[i] = first[i] + share * (second[i] - first[i])


@inner
def _extend(cell: Cell, trees: Trees, side: int, aim: Floats, stride: float, work: Work) -> bool:
    """Add a node toward `aim`, as far as is clear. Returns whether nothing stopped it."""
    nodes, size = trees.nodes[side], trees.sizes[side]
    parent, distance = 0, np.inf
    for n in range(size):
        here = separation(nodes[n], aim)
        if here < distance:
            parent, distance = n, here
    _blend(nodes[parent], aim, min(1.0, stride / max(distance, 1e-12)), nodes[size])
    share, pair = advance(cell, nodes[parent], nodes[size], work)
    if pair >= 0:
        trees.blocks[pair] += 1
        if share * min(distance, stride) < 2 * _SHORTEST:
            return False
        _blend(nodes[parent], nodes[size], share / 2, nodes[size])
    trees.parents[side, size], trees.sizes[side] = parent, size + 1
    return pair < 0


@tight
def grow(cell: Cell, trees: Trees, seed: int, first: int, last: int, work: Work) -> bool:
    """Run the rounds from `first` up to `last`, and return whether the trees have joined."""
    bounds, state = trees.bounds, stack_ints(1)
    start_stream(state, seed, first + 1)
    for turn in range(first, last):
        if max(trees.sizes[0], trees.sizes[1]) >= _CAPACITY:
            break
        side = int(trees.sizes[1] < trees.sizes[0]) if turn % 4 else turn // 4 % 2
        for i in range(len(trees.aim)):
            trees.aim[i] = bounds[0, i] + uniform(state) * (bounds[1, i] - bounds[0, i])
        size = trees.sizes[side]
        _extend(cell, trees, side, trees.aim, _STRIDE, work)
        if trees.sizes[side] == size:
            continue
        if _extend(cell, trees, 1 - side, trees.nodes[side, size], np.inf, work):
            return True
    return False


@inner
def _prune(cell: Cell, path: Floats, size: int, work: Work) -> int:
    """Go from each waypoint to the last one in sight, and return the new size."""
    kept = at = 0
    while at < size - 1:
        to = size - 1
        while to > at + 1 and advance(cell, path[kept], path[to], work)[1] >= 0:
            to -= 1
        kept, at = kept + 1, to
        copy(path[to], path[kept])
    return kept + 1


@tight
def _shorten(cell: Cell, path: Floats, size: int, seed: int, work: Work) -> int:
    """Join random points of two edges where that is clear and shorter; the last rows are spare."""
    size = _prune(cell, path, size, work)
    first, second = path[len(path) - 2], path[len(path) - 1]
    state = stack_ints(1)
    start_stream(state, ~seed, size)
    for _ in range(_SHORTCUTS):
        a, b = uniform(state) * (size - 1), uniform(state) * (size - 1)
        a, b = min(a, b), max(a, b)
        i, j = int(a), int(b)
        if i == j:
            continue
        _blend(path[i], path[i + 1], a - i, first)
        _blend(path[j], path[j + 1], b - j, second)
        old = separation(first, path[i + 1]) + separation(path[j], second)
        for n in range(i + 1, j):
            old += separation(path[n], path[n + 1])
        new = separation(first, second)
        shortest = min(separation(path[i], first), new, separation(second, path[j + 1]))
        if shortest < _SHORTEST or old - new < _SHORTEST:
            continue
        if advance(cell, first, second, work)[1] >= 0:
            continue
        growth = i + 2 - j
        for n in range(j + 1, size):
            source = size + j - n if growth > 0 else n
            copy(path[source], path[source + growth])
        copy(first, path[i + 1])
        copy(second, path[i + 2])
        size += growth
    return _prune(cell, path, size, work)


def shortened(cell: Cell, path: Floats, seed: int) -> Floats:
    """A certified path (n, driven), made shorter."""
    room = np.vstack([path, np.empty((_SHORTCUTS + 2, path.shape[1]))])
    return room[: _shorten(cell, room, len(path), seed, Work.of(cell))]
