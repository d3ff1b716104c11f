"""Proves straight moves clear, sixteen stretches at a time.

A stretch is clear if the outlines at its middle are farther apart than they can close within it.
One that is not is cut into sixteen, and through those that are still in doubt the true shapes are
advanced conservatively, by the rules of `cell.advance`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.collision.distance import nearest
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.vec import (
    Frame,
    Vec,
    apply,
    compose,
    load,
    relative,
    rotate,
    shifted,
    vec,
)
from cyton_grasp_planner.ik.descent import separation
from cyton_grasp_planner.jit import inline, inner, tight
from cyton_grasp_planner.kinematics.tree import place_links
from cyton_grasp_planner.motion.cell import KEPT, NEAR, Cell
from cyton_grasp_planner.motion.lanes import LANES
from cyton_grasp_planner.motion.rough import ROUNDING, Outline, near, place_outline

_FINER = 1.5  # A proof's stretches are this much shorter than the search's.


class Bench(NamedTuple):
    """Working space for one thread.

    Attributes:
        run: (lanes + 3, driven) The ends of the stretches, and two spare rows.
        links: (links, 4, 4).
        values: (driven, lanes) float32, as are the next two.
        frames: Of the links.
        centers: Of the balls.
        speeds: (pairs,) [m] The most that each can close in one stretch.
        proved: (pairs,) For how many stretches of the run its true shapes are known to be apart.
        marks: (pairs,) The lanes in which its outlines are near, as bits.
        groups: (pairs,) A proof takes the pairs of one group.
    """

    run: Floats
    links: Floats
    values: Any
    frames: Any
    centers: Any
    speeds: Floats
    proved: Floats
    marks: Ints
    groups: Ints

    @classmethod
    def of(cls, cell: Cell, outline: Outline) -> "Bench":
        """Space enough for a cell, with every pair in group 0."""
        size, links, pairs = cell.levers.shape[1], len(cell.joints) + 1, len(cell.pairs)
        lanes = np.empty((size + 12 * links + 3 * len(outline.balls) + 1, LANES), dtype=np.float32)
        aligned = -lanes.__array_interface__["data"][0] % (4 * LANES) // 4
        lanes = lanes.ravel()[aligned : aligned - LANES].reshape(-1, LANES)
        return cls(
            np.empty((LANES + 3, size)),
            np.empty((links, 4, 4)),
            lanes[:size],
            lanes[size : size + 12 * links],
            lanes[size + 12 * links :],
            np.empty(pairs),
            np.empty(pairs),
            np.empty(pairs, dtype=np.int64),
            np.zeros(pairs, dtype=np.int64),
        )


@inline
def part_frame(part: Any, links: Floats) -> Frame:
    """A part's frame in the world, once the links are placed."""
    frame = load(part.frame)
    return compose(load(links[part.link]), frame) if part.link >= 0 else frame


@inner
def pair_gap(
    cell: Cell, k: int, links: Floats, limit: float, ample: float
) -> tuple[float, Vec, Vec]:
    """As `nearest` for a pair. Above `ample` [m], it may be the quicker distance between hulls."""
    pair, forest, hulls = cell.pairs[k], cell.forest, len(cell.parts)
    frames = part_frame(cell.parts[pair.b], links), part_frame(cell.parts[pair.a], links)
    b_from_a = shifted(relative(frames[0], frames[1]), vec(pair.shift))
    a, b = forest.roots[hulls + pair.a], forest.roots[hulls + pair.b]
    while True:
        found = nearest(forest, a, b_from_a, forest, b, limit, 0.0)
        if found[0] >= min(ample, limit) or (a, b) == (forest.roots[pair.a], forest.roots[pair.b]):
            return found
        a, b = forest.roots[pair.a], forest.roots[pair.b]


@inner
def _unproved(cell: Cell, outline: Outline, bench: Bench, k: int, travel: float) -> int:
    """The lanes in which a pair's outlines could come within its margin, closing by `travel`."""
    pair = cell.pairs[k]
    gap = pair.margin + abs(pair.shift[0]) + abs(pair.shift[1]) + abs(pair.shift[2])
    gap, still = gap + travel + ROUNDING, cell.parts[pair.b].link < 0
    return near(outline, bench.frames, bench.centers, pair.a, pair.b, still, gap)


@inline
def _advance(cell: Cell, bench: Bench, k: int, stretch: int, bits: int) -> bool:
    """Take a pair's true shapes through some sixteenths of a stretch. Returns whether they pass."""
    pair, run, posture, speed = cell.pairs[k], bench.run, bench.run[LANES + 1], bench.speeds[k]
    for lane in range(LANES):
        while bits >> lane & 1 and bench.proved[k] < stretch + (lane + 1) / LANES:
            share = max(bench.proved[k] - stretch, lane / LANES)
            for j in range(len(posture)):
                posture[j] = run[stretch, j] + share * (run[stretch + 1, j] - run[stretch, j])
            place_links(cell.joints, load(cell.base), posture, bench.links)
            margin = pair.margin
            for end in range(2):
                if pair.near[end] < margin and separation(posture, cell.ends[end]) < NEAR:
                    margin = pair.near[end]
            gap = pair_gap(cell, k, bench.links, margin + 4.0 * speed, 1.1 * margin)[0]
            if not gap >= margin:
                return False
            bench.proved[k] = stretch + share + (gap - KEPT * margin) / speed
    return True


@inner
def _prove_run(cell: Cell, outline: Outline, bench: Bench, group: int) -> int:
    run, steps, doubtful = bench.run, bench.run[LANES + 2], 0
    for j in range(len(steps)):
        steps[j] = 0.0
        for i in range(LANES):
            bench.values[j, i] = 0.5 * (run[i, j] + run[i + 1, j])
            steps[j] = max(steps[j], abs(run[i + 1, j] - run[i, j]))
    place_outline(cell.joints, cell.parts, outline, bench.values, bench.frames, bench.centers)
    for k in range(len(cell.pairs)):
        bench.marks[k], speed = 0, 1e-12
        if bench.groups[k] == group:
            for j in range(len(steps)):
                speed += cell.levers[k, j] * steps[j]
            bench.speeds[k], bench.proved[k] = speed, 0.0
            bench.marks[k] = _unproved(cell, outline, bench, k, 0.5 * speed)
            doubtful |= bench.marks[k]
    for i in range(LANES):
        placed = False
        for k in range(len(cell.pairs) if doubtful >> i & 1 else 0):
            if not bench.marks[k] >> i & 1 or bench.proved[k] >= i + 1:
                continue
            if not placed:
                for j in range(len(steps)):
                    step = (run[i + 1, j] - run[i, j]) / LANES
                    for lane in range(LANES):
                        bench.values[j, lane] = run[i, j] + (lane + 0.5) * step
                values, placed = bench.values, True
                place_outline(cell.joints, cell.parts, outline, values, bench.frames, bench.centers)
            bits = _unproved(cell, outline, bench, k, 0.5 * bench.speeds[k] / LANES)
            if bits and not _advance(cell, bench, k, i, bits):
                return k
    return -1


@inline
def runs_between(outline: Outline, start: Floats, end: Floats, finer: float) -> int:
    """How many runs of lanes a straight move takes."""
    total = 0.0
    for j in range(len(start)):
        total += outline.strides[j] * abs(end[j] - start[j])
    return max(math.ceil(finer * total), 1)


@inner
def prove_edge(
    cell: Cell, outline: Outline, bench: Bench, start: Floats, end: Floats, group: int
) -> int:
    """The first pair of a group that blocks a straight move, or -1."""
    runs = runs_between(outline, start, end, _FINER)
    for run in range(runs):
        for i in range(LANES + 1):
            share = (run + i / LANES) / runs
            for j in range(len(start)):
                bench.run[i, j] = start[j] + share * (end[j] - start[j])
        pair = _prove_run(cell, outline, bench, group)
        if pair >= 0:
            return pair
    return -1


@tight
def prove_chords(cell: Cell, outline: Outline, bench: Bench, path: Floats) -> tuple[int, int]:
    """The first pair that blocks the chords through close postures, or -1; and about where."""
    for first in range(0, max(len(path) - 1, 1), LANES):
        for i in range(LANES + 1):
            for j in range(path.shape[1]):
                bench.run[i, j] = path[min(first + i, len(path) - 1), j]
        pair = _prove_run(cell, outline, bench, 0)
        if pair >= 0:
            return pair, first
    return -1, 0


@tight
def nearest_points(
    cell: Cell, outline: Outline, bench: Bench, postures: Floats, reach: Floats, found: Floats
) -> int:
    """List the pairs that are within `reach` (pairs,) [m] at each posture, and return how many.

    A row of `found` (n, 9) gets the posture's index, the pair's, the distance, and in the world
    b's nearest point and the vector from there to a's.
    """
    count = 0
    for first in range(0, len(postures), LANES):
        for i in range(LANES):
            for j in range(postures.shape[1]):
                bench.values[j, i] = postures[min(first + i, len(postures) - 1), j]
        place_outline(cell.joints, cell.parts, outline, bench.values, bench.frames, bench.centers)
        for k in range(len(cell.pairs)):
            pair = cell.pairs[k]
            still = cell.parts[pair.b].link < 0
            bench.marks[k] = near(
                outline, bench.frames, bench.centers, pair.a, pair.b, still, reach[k]
            )
        for i in range(min(LANES, len(postures) - first)):
            place_links(cell.joints, load(cell.base), postures[first + i], bench.links)
            for k in range(len(cell.pairs)):
                if bench.marks[k] >> i & 1 and count < len(found):
                    ample = 2.0 * cell.pairs[k].margin
                    gap, point, offset = pair_gap(cell, k, bench.links, reach[k], ample)
                    if gap < reach[k]:
                        frame, out = (
                            part_frame(cell.parts[cell.pairs[k].b], bench.links),
                            found[count],
                        )
                        out[0], out[1], out[2] = first + i, k, gap
                        out[3], out[4], out[5] = apply(frame, point)
                        out[6], out[7], out[8] = rotate(frame, offset)
                        count += 1
    return count
