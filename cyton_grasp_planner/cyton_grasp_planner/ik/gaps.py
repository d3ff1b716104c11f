"""The distances between pairs of parts and their slopes in the joints, for compiled code."""

import numpy as np

from cyton_grasp_planner.collision.distance import nearest
from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.vec import (
    Frame,
    Vec,
    add,
    apply,
    compose,
    cross,
    load,
    relative,
    rotate,
    scale,
    sub,
    unit,
)
from cyton_grasp_planner.jit import inline, inner, tight

PART = np.dtype(
    [
        ("link", "i8"),  # The link that carries it, or -1 for the world.
        ("frame", "f8", (3, 4)),  # Its owner's pose on that link, or in the world.
        ("padding", "f8"),  # [m] A sphere's radius.
    ],
    align=True,
)


@inline
def _frame(parts: Records, index: int, poses: Floats) -> Frame:
    part = parts[index]
    return load(part.frame) if part.link < 0 else compose(load(poses[part.link]), load(part.frame))


@inner
def _push(
    link: int, point: Vec, way: Vec, poses: Floats, jacobians: Floats, length: float, slope: Floats
) -> None:
    """Add how far [m] each joint moves a point of a link along a direction."""
    if link >= 0:
        force, torque = scale(way, length), cross(sub(point, load(poses[link])[3]), way)
        for i in range(len(slope)):
            for k in range(3):
                slope[i] += force[k] * jacobians[link, k, i] + torque[k] * jacobians[link, 3 + k, i]


@tight
def measure(
    forest: Forest,
    parts: Records,
    pairs: Ints,
    poses: Floats,
    jacobians: Floats,
    length: float,
    limit: float,
    gaps: Floats,
    slopes: Floats,
) -> None:
    """Write each pair's distance [m], which is `limit` at most, and add its slope to `slopes`.

    Where two parts overlap so far that they have no nearest points, the distance is minus infinity.
    """
    for n in range(len(pairs)):
        a, b = pairs[n, 0], pairs[n, 1]
        frame, padding = _frame(parts, b, poses), parts[a].padding + parts[b].padding
        b_from_a, far = relative(frame, _frame(parts, a, poses)), limit + padding
        gap, point, offset = nearest(
            forest, forest.roots[a], b_from_a, forest, forest.roots[b], far, 0.0
        )
        gaps[n] = limit if gap >= far else gap - padding if gap > 0.0 else -np.inf
        if 0.0 < gap < far:
            way, on_a = rotate(frame, unit(offset)), apply(frame, add(point, offset))
            _push(parts[a].link, on_a, way, poses, jacobians, length, slopes[n])
            _push(parts[b].link, on_a, scale(way, -1.0), poses, jacobians, length, slopes[n])
