"""The first contact of two meshes whose vertices move in straight lines.

A box whose corners move in lines between its triangles' bounds at the start and at the end holds
them throughout, so two such boxes give a span of time outside which their triangles cannot meet.
"""

import math
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.collision.convex import separation
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.vec import UNMOVED, ZERO, Vec, along, dot, put, row, scale, sub
from cyton_grasp_planner.jit import inner, kernel
from cyton_grasp_planner.tolerances import SKIN


class Morph(NamedTuple):
    """Moving triangles under a complete binary tree: node k has the children 2k and 2k + 1.

    Attributes:
        corners: (leaves, 2, 3, 3) [m]: each triangle at the start and at the end.
        boxes: (2 leaves, 2, 2, 3) [m]: by node, then low and high, then start and end.
    """

    corners: Floats
    boxes: Floats


def morph_of(start: Floats, end: Floats) -> Morph:
    """The tree over triangles (n, 3, 3). Empty leaves fill it up to a power of two."""
    corners = np.stack([start, end], axis=1)
    middles = corners.mean(axis=(1, 2))
    middles -= middles.min(axis=0)
    cells = (middles * (1023 / max(middles.max(), 1e-300))).astype(np.int64)
    for shift, mask in ((16, 0x30000FF), (8, 0x300F00F), (4, 0x30C30C3), (2, 0x9249249)):
        cells = (cells | cells << shift) & mask  # Morton order keeps neighbours together.
    corners = corners[np.argsort(cells @ (1, 2, 4), kind="stable")]
    size = 1 << (len(corners) - 1).bit_length()
    boxes = np.full((2 * size, 2, 2, 3), np.inf)
    boxes[:, 1] = -np.inf
    leaves = boxes[size : size + len(corners)]
    a, b, c = corners.transpose(2, 0, 1, 3)
    leaves[:, 0], leaves[:, 1] = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    while size > 1:
        left, right, size = boxes[size : 2 * size : 2], boxes[size + 1 : 2 * size : 2], size // 2
        boxes[size : 2 * size, 0] = np.minimum(left[:, 0], right[:, 0])
        boxes[size : 2 * size, 1] = np.maximum(left[:, 1], right[:, 1])
    return Morph(np.ascontiguousarray(corners), boxes)


@inner
def _boxes_meet(a: Floats, b: Floats, margin: float) -> float:
    """When two moving boxes first come within a margin on every axis; infinite if they never do."""
    if a[0, 0, 0] == math.inf or b[0, 0, 0] == math.inf:
        return math.inf
    first, last = 0.0, 1.0
    for k in range(3):
        for low, high in ((a, b), (b, a)):
            before = low[0, 0, k] - high[1, 0, k] - margin
            after = low[0, 1, k] - high[1, 1, k] - margin
            if before > 0.0 and after > 0.0:
                return math.inf
            if before > 0.0:
                first = max(first, before / (before - after))
            elif after > 0.0:
                last = min(last, before / (before - after))
    return first if first <= last else math.inf


@inner
def _triangles_meet(
    a: Floats, b: Floats, clearance: float, time: float, end: float, now: Floats
) -> tuple[float, Vec, Vec]:
    """The first contact from `time` to `end`, or infinity; b's point; and the vector to a's.

    Each step runs until some pair of corners has used up its distance across the plane that now
    separates the triangles. That is at least a skin, so the loop needs no cap.
    """
    while time <= end:
        for k in range(3):
            put(now[0, k], along(row(a[0], k), sub(row(a[1], k), row(a[0], k)), time))
            put(now[1, k], along(row(b[0], k), sub(row(b[1], k), row(b[0], k)), time))
        gap, point, offset = separation(now[0], UNMOVED, now[1], math.inf)
        if gap < clearance + 2.0 * SKIN:
            return time, point, offset
        toward_a, step = scale(offset, 1.0 / gap), math.inf
        for i in range(3):
            for j in range(3):
                room = dot(sub(row(now[0], i), row(now[1], j)), toward_a) - clearance - SKIN
                moves = sub(sub(row(b[1], j), row(b[0], j)), sub(row(a[1], i), row(a[0], i)))
                if room <= 0.0:
                    step = 0.0
                elif dot(moves, toward_a) > 0.0:
                    step = min(step, room / dot(moves, toward_a))
        if not time + step > time:  # Rounding has stopped it, and that is no proof of freedom.
            return time, point, offset
        time += step
    return math.inf, ZERO, ZERO


@kernel
def first_meeting(a: Morph, b: Morph, clearance: float) -> tuple[float, Vec, Vec]:
    """The time of first contact, or infinity; b's point then; and the vector from there to a's."""
    best, margin = (math.inf, ZERO, ZERO), clearance + SKIN
    leaves_a, leaves_b, now = len(a.boxes) // 2, len(b.boxes) // 2, np.empty((2, 3, 3))
    stack = [(_boxes_meet(a.boxes[1], b.boxes[1], margin), 1, 1)]
    while stack:
        time, i, j = stack.pop()
        if time >= best[0]:
            continue
        if i >= leaves_a and j >= leaves_b:
            first, second = a.corners[i - leaves_a], b.corners[j - leaves_b]
            found = _triangles_meet(first, second, clearance, time, min(best[0], 1.0), now)
            best = found if found[0] < best[0] else best
            continue
        split_a = j >= leaves_b or (i < leaves_a and _span(a.boxes[i]) > _span(b.boxes[j]))
        i0, j0, i1, j1 = (2 * i, j, 2 * i + 1, j) if split_a else (i, 2 * j, i, 2 * j + 1)
        one = _boxes_meet(a.boxes[i0], b.boxes[j0], margin), i0, j0
        other = _boxes_meet(a.boxes[i1], b.boxes[j1], margin), i1, j1
        stack.append(other if one[0] < other[0] else one)
        stack.append(one if one[0] < other[0] else other)
    return best


@inner
def _span(box: Floats) -> float:
    total = 0.0
    for k in range(3):
        total += box[1, 0, k] - box[0, 0, k] + box[1, 1, k] - box[0, 1, k]
    return total
