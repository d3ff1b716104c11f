"""A cell in outline, tested at sixteen postures at once: moving parts as balls, the rest as boxes.

The outline holds the true shapes, so parts that are apart in outline are apart. Where a ball comes
close, the corners of its share of the surface are tested against a plane that faces the other part.
"""

from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.forest import box_frame
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    along,
    apply,
    compose,
    cross,
    dot,
    load,
    relative,
    rotate,
    row,
    scale,
    store,
    sub,
    unapply,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, stack_ints, tight
from cyton_grasp_planner.kinematics.tree import PRISMATIC, REVOLUTE
from cyton_grasp_planner.motion.cell import Cell
from cyton_grasp_planner.motion.lanes import below, cos_sin, get, keep, larger, over_root

MOST_BOXES = 511
"""For one part. Below that many, its tree is cut off."""

ROUNDING = 1e-4
"""[m] More than single precision can lose."""


class Outline(NamedTuple):
    """The outline of each of a cell's parts.

    Attributes:
        balls: (n, 7) float32 As `balls.cover` gives them, and each one's link.
        corners: (m, 3) float32 Likewise.
        boxes: Trees of `NODE` records, in the frame of the arm's base.
        spans: (parts, 2) The range of a moving part's balls, or of another's boxes.
        strides: (driven,) How many runs of lanes it takes to sample a unit of each joint.
    """

    balls: Any
    corners: Any
    boxes: Records
    spans: Ints
    strides: Floats


@tight
def copy_boxes(cell: Cell, boxes: Records, spans: Ints) -> int:
    """Fill in the boxes and spans of the parts that stand still, and return how many boxes."""
    size = 0
    for index in range(len(cell.parts)):
        if cell.parts[index].link >= 0 or cell.forest.roots[index] < 0:
            continue
        frame = relative(load(cell.base), load(cell.parts[index].frame))
        first, at, size = size, size, size + 1
        boxes[first].child = cell.forest.roots[index]  # Until it is filled in, its source.
        while at < size:
            box, source = boxes[at], cell.forest.nodes[boxes[at].child]
            store(box.frame, compose(frame, box_frame(source)))
            for k in range(3):
                box.half[k] = source.half[k]
            box.child, at = -1, at + 1
            if source.child >= 0 and size + 2 <= first + MOST_BOXES:
                boxes[size].child, boxes[size + 1].child = source.child, source.child + 1
                box.child, size = size, size + 2
        spans[index, 0], spans[index, 1] = first, size
    return size


@inline
def _point(rows: Any, at: int) -> Any:
    return get(rows, at), get(rows, at + 1), get(rows, at + 2)


@inline
def _keep_point(rows: Any, at: int, point: Any) -> None:
    keep(rows, at, point[0])
    keep(rows, at + 1, point[1])
    keep(rows, at + 2, point[2])


@inline
def link_frame(frames: Any, link: int) -> Any:
    """A link's frame in each lane, after `place_outline`."""
    at = 12 * link
    return (
        _point(frames, at),
        _point(frames, at + 3),
        _point(frames, at + 6),
        _point(frames, at + 9),
    )


@inline
def _turned(axis: Any, cos: Any, sin: Any, v: Any) -> Any:
    """The plain vector v, turned about a plain axis."""
    fixed = scale(axis, dot(axis, v))
    return along(along(fixed, sub(v, fixed), cos), cross(axis, v), sin)


@inner
def place_outline(
    joints: Records, parts: Records, outline: Outline, values: Any, frames: Any, centers: Any
) -> None:
    """Pose the links (12 rows each) and the balls (3 rows each) for `values` (driven, lanes)."""
    for k in range(4):
        _keep_point(frames, 12 * joints[0].parent + 3 * k, UNMOVED[k])
    for joint in joints:
        parent, origin, at = link_frame(frames, joint.parent), load(joint.origin), 12 * joint.child
        axis, position = rotate(origin, vec(joint.axis)), apply(parent, origin[3])
        value = get(values, max(joint.driver, 0)) * joint.gain + joint.offset
        if joint.kind == REVOLUTE:
            cos, sin = cos_sin(value)
            for k in range(3):
                _keep_point(frames, at + 3 * k, rotate(parent, _turned(axis, cos, sin, origin[k])))
        else:
            for k in range(3):
                _keep_point(frames, at + 3 * k, rotate(parent, origin[k]))
            if joint.kind == PRISMATIC:
                position = along(position, rotate(parent, axis), value)
        _keep_point(frames, at + 9, position)
    for index in range(len(parts)):
        if parts[index].link >= 0:
            frame = link_frame(frames, parts[index].link)
            for ball in range(outline.spans[index, 0], outline.spans[index, 1]):
                _keep_point(centers, 3 * ball, apply(frame, row(outline.balls, ball)))


@inline
def _within(offset: Any, reach: float) -> int:
    return below(dot(offset, offset), max(reach, 1e-6) ** 2)


@inline
def _outside(value: Any, half: float) -> Any:
    return larger(value - half, 0.0) - larger(-half - value, 0.0)


@inline
def _from_box(box: Any, center: Any) -> Any:
    """To a point from the box's nearest, along the box's axes."""
    x, y, z = unapply(load(box.frame), center)
    return _outside(x, box.half[0]), _outside(y, box.half[1]), _outside(z, box.half[2])


@inline
def _extent(outline: Outline, frames: Any, ball: int, direction: Any, length: Any) -> Any:
    """How far a ball's share reaches from its centre along a direction, times that one's length."""
    balls = outline.balls
    first, last = int(balls[ball, 4]), int(balls[ball, 5])
    if first == last:
        return length * balls[ball, 3]
    own = unrotate(link_frame(frames, int(balls[ball, 6])), direction)
    most = dot(own, row(outline.corners, first))
    for corner in range(np.uint64(first + 1), np.uint64(last)):
        most = larger(most, dot(own, row(outline.corners, corner)))
    return most


@inline
def _near_boxes(outline: Outline, frames: Any, centers: Any, a: int, b: int, gap: float) -> int:
    balls, first, last = outline.balls, outline.spans[a, 0], outline.spans[a, 1]
    middle, stack = _point(centers, 3 * first), stack_ints(32)
    stack[0], top, bits = outline.spans[b, 0], 1, 0
    while top:
        top -= 1
        box = outline.boxes[stack[top]]
        lanes = _within(_from_box(box, middle), balls[first, 3] + gap) & ~bits
        if lanes and box.child >= 0:
            stack[top], stack[top + 1] = box.child, box.child + 1
            top += 2
            continue
        for i in range(first + 1, last if lanes else 0):
            offset = _from_box(box, _point(centers, 3 * i))
            close = _within(offset, balls[i, 3] + gap) & lanes & ~bits
            if close:
                squared, toward = dot(offset, offset), scale(rotate(load(box.frame), offset), -1.0)
                length = over_root(squared, squared + 1e-20)
                reach = _extent(outline, frames, i, toward, length)
                bits |= close & ~below(reach + length * gap, squared)
    return bits


@inline
def _near_balls(outline: Outline, frames: Any, centers: Any, a: int, b: int, gap: float) -> int:
    balls, first, other = outline.balls, outline.spans[a, 0], outline.spans[b, 0]
    middle, around, bits = _point(centers, 3 * other), balls[other, 3] + gap, 0
    lanes = _within(sub(_point(centers, 3 * first), middle), balls[first, 3] + around)
    for i in range(first + 1, outline.spans[a, 1] if lanes else 0):
        center = _point(centers, 3 * i)
        if not _within(sub(center, middle), balls[i, 3] + around) & lanes & ~bits:
            continue
        for j in range(other + 1, outline.spans[b, 1]):
            offset = sub(center, _point(centers, 3 * j))
            close = _within(offset, balls[i, 3] + balls[j, 3] + gap) & lanes & ~bits
            if close:
                squared = dot(offset, offset)
                length = over_root(squared, squared + 1e-20)
                reach = _extent(outline, frames, j, offset, length)
                reach = reach + _extent(outline, frames, i, scale(offset, -1.0), length)
                bits |= close & ~below(reach + length * gap, squared)
    return bits


@inline
def near(
    outline: Outline, frames: Any, centers: Any, a: int, b: int, still: bool, gap: float
) -> int:
    """The lanes, as bits, in which part a is within `gap` [m] of b, which may stand `still`."""
    if still:
        return _near_boxes(outline, frames, centers, a, b, gap)
    return _near_balls(outline, frames, centers, a, b, gap)
