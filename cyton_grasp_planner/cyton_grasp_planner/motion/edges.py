"""The search's quick test of an edge, and what keeps a carried thing upright."""

import math
from typing import NamedTuple

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.vec import UNMOVED, cross, dot, load, rotate, row, sub, vec
from cyton_grasp_planner.jit import inline, inner
from cyton_grasp_planner.kinematics.tree import REVOLUTE, place_links
from cyton_grasp_planner.motion.cell import Cell
from cyton_grasp_planner.motion.lanes import ALL, LANES, below, first_lane
from cyton_grasp_planner.motion.proof import Bench, prove_edge, runs_between
from cyton_grasp_planner.motion.rough import Outline, link_frame, near, place_outline

TRUSTED, DOUBTED = 0, 1
"""Groups of pairs. A trusted pair is only sampled in outline until the path is complete. Once
that has misled the search, the pair is doubted, and is proved on every edge."""

IGNORED = -1.0
"""A gap that no outline is tested against."""

_EASING = 0.02  # Of a part's radius: one step by which outlines may overlap more.
_EASINGS = 16


class Rules(NamedTuple):
    """What stops an edge in the search.

    Attributes:
        gaps: (pairs,) [m] Outlines that are nearer than this do.
        blocks: (pairs,) How many edges each pair has stopped.
        upright: (3, 3) A direction on a link; up, in the base's frame; and the link's index, or
            -1, with the least cosine between the two, and the cosine to which nodes are turned.
    """

    gaps: Floats
    blocks: Ints
    upright: Floats


@inner
def fit_gaps(cell: Cell, outline: Outline, bench: Bench, gaps: Floats, give: float) -> None:
    """Give each pair its margin, less `give` of its radius and whatever lets both ends pass."""
    for j in range(cell.ends.shape[1]):
        for i in range(LANES):
            bench.values[j, i] = cell.ends[i % 2, j]
    place_outline(cell.joints, cell.parts, outline, bench.values, bench.frames, bench.centers)
    for k in range(len(cell.pairs)):
        pair, gaps[k] = cell.pairs[k], IGNORED
        still, step = cell.parts[pair.b].link < 0, _EASING * cell.parts[pair.a].radius
        for easing in range(_EASINGS):
            gap = pair.margin - give * cell.parts[pair.a].radius - easing * step
            if not near(outline, bench.frames, bench.centers, pair.a, pair.b, still, gap):
                gaps[k] = gap - step if easing else gap
                break


@inner
def clear_share(
    cell: Cell,
    outline: Outline,
    bench: Bench,
    rules: Rules,
    start: Floats,
    end: Floats,
    least: float,
) -> float:
    """The share of an edge that looks clear, or 0 as soon as it is known to be below `least`."""
    runs, link, share = runs_between(outline, start, end, 1.0), int(rules.upright[2, 0]), 1.0
    for run in range(runs):
        for j in range(len(start)):
            step = (end[j] - start[j]) / (runs * LANES)
            for i in range(LANES):
                bench.values[j, i] = start[j] + (run * LANES + i + 1) * step
        place_outline(cell.joints, cell.parts, outline, bench.values, bench.frames, bench.centers)
        free, needed = LANES, (least * runs - run) * LANES
        if link >= 0:
            axis = rotate(link_frame(bench.frames, link), row(rules.upright, 0))
            free = first_lane(below(dot(axis, row(rules.upright, 1)), rules.upright[2, 1]))
        for k in range(len(cell.pairs) - 1, -1, -1):
            if free < needed:
                return 0.0
            if rules.gaps[k] > IGNORED:
                a, b = cell.pairs[k].a, cell.pairs[k].b
                bits = near(
                    outline,
                    bench.frames,
                    bench.centers,
                    a,
                    b,
                    cell.parts[b].link < 0,
                    rules.gaps[k],
                )
                if bits & ALL >> (LANES - free):
                    free = first_lane(bits)
                    rules.blocks[k] += 1
        if free < LANES:
            share = (run + free / LANES) / runs
            break
    return share if share >= least else 0.0


@inline
def passes_doubts(
    cell: Cell, outline: Outline, bench: Bench, rules: Rules, start: Floats, end: Floats
) -> bool:
    """Whether an edge is proved clear for the pairs that are in doubt."""
    doubts = 0
    for group in bench.groups:
        doubts += group
    pair = prove_edge(cell, outline, bench, start, end, DOUBTED) if doubts else -1
    if pair >= 0:
        rules.blocks[pair] += 1
    return pair < 0


@inner
def set_upright(cell: Cell, bench: Bench, upright: Floats, bounds: Floats, posture: Floats) -> bool:
    """Move a posture, within bounds, until it leans little. Returns whether it does."""
    link, slopes = int(upright[2, 0]), bench.run[LANES + 2]
    for _ in range(12):
        place_links(cell.joints, UNMOVED, posture, bench.links)
        axis, up = rotate(load(bench.links[link]), row(upright, 0)), row(upright, 1)
        if dot(axis, up) >= upright[2, 2]:
            return True
        for j in range(len(posture)):
            slopes[j] = 0.0
        above = link
        for index in range(len(cell.joints) - 1, -1, -1):
            joint = cell.joints[index]
            if joint.child == above:
                above = joint.parent
                if joint.kind == REVOLUTE:
                    hinge = rotate(load(bench.links[joint.child]), vec(joint.axis))
                    slopes[joint.driver] += joint.gain * dot(cross(hinge, axis), up)
        squared = 1e-12
        for j in range(len(posture)):
            if posture[j] == bounds[int(slopes[j] > 0.0), j]:
                slopes[j] = 0.0
            squared += slopes[j] ** 2
        error = sub(axis, up)
        step = min(dot(error, error) / squared, 0.5 / math.sqrt(squared))
        for j in range(len(posture)):
            posture[j] = min(max(posture[j] + step * slopes[j], bounds[0, j]), bounds[1, j])
    return False
