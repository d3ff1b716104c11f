"""Trees of oriented boxes over convex pieces, packed into flat arrays.

A piece is a triangle or a convex solid. Oriented boxes hug a scanned surface to second order, which
matters when a flat pad lies close to thousands of its triangles.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    ZERO,
    Frame,
    Vec,
    add,
    along,
    apply,
    cross,
    dot,
    load,
    norm,
    perpendicular,
    row,
    scale,
    store,
    sub,
    unit,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, stack_ints, tight

NODE = np.dtype(
    [
        ("frame", "f4", (3, 4)),
        ("half", "f4", (3,)),
        ("child", "i4"),  # The first of two adjacent children; for a leaf, ~piece.
    ],
    align=True,
)

STACK = 128
"""Integers enough for any walk down two trees: they are balanced, so each is under 32 deep."""


class Forest(NamedTuple):
    """Several trees, each in a frame of its own.

    Attributes:
        nodes: `NODE` records.
        pieces: (p, 4): the range of each piece's points, then that of its planes. A triangle has
            no planes.
        points: (n, 3) [m].
        planes: (k, 4): outward unit normal and offset, with n.x + offset <= 0 inside.
        roots: Each tree's first node, or -1 if it is empty.
    """

    nodes: Records
    pieces: Ints
    points: Floats
    planes: Floats
    roots: Ints


class Tree(NamedTuple):
    """What one tree is built from: convex solids, and meshes taken triangle by triangle."""

    solids: Sequence[Mesh] = ()
    surfaces: Sequence[Mesh] = ()


def hull_planes(hull: Mesh) -> Floats:
    """(k, 4): a convex mesh's distinct planes, the largest faces first."""
    order = np.argsort(-hull.areas, kind="stable")
    order = order[hull.areas[order] > 1e-9 * hull.areas.max()]
    normals = hull.normals[order]
    _, first = np.unique(normals.round(5) + 0.0, axis=0, return_index=True)
    normals = normals[np.sort(first)]
    return np.column_stack([normals, -(hull.vertices @ normals.T).max(axis=0)])


def build_forest(trees: Sequence[Tree]) -> Forest:
    """Pack the trees. It takes about a microsecond for each piece."""
    points, planes = [np.empty((0, 3))], [np.empty((0, 4))]
    sizes, counts = [np.empty((0, 2), dtype=np.int64)], []
    for tree in trees:
        for solid in tree.solids:
            points.append(solid.vertices)
            planes.append(hull_planes(solid))
            sizes.append(np.array([[len(points[-1]), len(planes[-1])]]))
        for surface in tree.surfaces:
            points.append(surface.vertices[surface.faces.ravel()])
            sizes.append(np.tile([3, 0], (len(surface.faces), 1)))
        counts.append(len(tree.solids) + sum(len(surface.faces) for surface in tree.surfaces))
    size = np.vstack(sizes)
    end = np.cumsum(size, axis=0)
    forest = Forest(
        np.zeros(sum(2 * count - 1 for count in counts if count), dtype=NODE),
        np.stack([end - size, end], axis=2).reshape(-1, 4),
        np.vstack(points),
        np.vstack(planes),
        np.full(len(trees), -1),
    )
    order, keys = np.arange(len(size)), np.empty(len(size))
    first = root = 0
    for index, count in enumerate(counts):
        if count:
            forest.roots[index] = root
            _grow(forest, root, order[first : first + count], keys)
            first, root = first + count, root + 2 * count - 1
    return forest


@inline
def box_frame(node: Any) -> Frame:
    """A node's axes and centre, in double precision."""
    f = load(node.frame)
    return vec(f[0]), vec(f[1]), vec(f[2]), vec(f[3])


@tight
def _grow(forest: Forest, root: int, order: Ints, keys: Floats) -> None:
    """Build one tree top down, halving the pieces along each box's longest side."""
    stack = stack_ints(STACK)
    stack[0], stack[1], stack[2] = root, 0, len(order)
    top, free = 3, root + 1
    while top:
        top -= 3
        node, low, high = forest.nodes[stack[top]], stack[top + 1], stack[top + 2]
        members = order[low:high]
        frame, half = _fit(forest, members)
        store(node.frame, frame)
        rounding = 1e-6 * (norm(frame[3]) + norm(half))  # Single precision must not shrink it.
        for k in range(3):
            node.half[k] = half[k] + rounding
        if high - low == 1:
            node.child = ~members[0]
            continue
        longest = frame[0] if half[0] >= max(half[1:]) else frame[1 if half[1] > half[2] else 2]
        for piece in members:
            start, end = forest.pieces[piece, 0], forest.pieces[piece, 1]
            keys[piece] = 0.0
            for i in range(start, end):
                keys[piece] += dot(row(forest.points, i), longest) / (end - start)
        middle = low + _split_at_median(members, keys)
        node.child = free
        stack[top], stack[top + 1], stack[top + 2] = free, low, middle
        stack[top + 3], stack[top + 4], stack[top + 5] = free + 1, middle, high
        top, free = top + 6, free + 2


@inner
def _split_at_median(members: Ints, keys: Floats) -> int:
    """Reorder so that the lower half of the keys comes first, and return that half's size."""
    middle, low, high = len(members) // 2, 0, len(members) - 1
    while low < high:
        pivot, i, j = keys[members[middle]], low, high
        while i <= j:
            while keys[members[i]] < pivot:
                i += 1
            while keys[members[j]] > pivot:
                j -= 1
            if i <= j:
                members[i], members[j] = members[j], members[i]
                i, j = i + 1, j - 1
        low, high = (i if j < middle else low), (j if i > middle else high)
    return middle


@inner
def _fit(forest: Forest, members: Ints) -> tuple[Frame, Vec]:
    """A tight box: the best of the principal axes, the tree's own, and a solid's faces."""
    start, _, first_plane, last_plane = forest.pieces[members[0]]
    if len(members) == 1 and first_plane == last_plane:
        a, b, c = (
            row(forest.points, start),
            row(forest.points, start + 1),
            row(forest.points, start + 2),
        )
        edge = sub(b, a)
        for other in (sub(c, b), sub(a, c)):
            edge = other if dot(other, other) > dot(edge, edge) else edge
        return _box_along(forest, members, _axes(edge, cross(sub(b, a), sub(c, a))))
    frame, half = _box_along(forest, members, _principal_axes(forest, members))
    faces = min(last_plane - first_plane, 8) if len(members) == 1 else 0
    for trial in range(faces * faces + 1):
        axes = UNMOVED
        if trial < faces * faces:
            first, second = first_plane + trial // faces, first_plane + trial % faces
            axes = _axes(row(forest.planes, first), row(forest.planes, second))
        other_frame, other = _box_along(forest, members, axes)
        if _area(other) < _area(half):
            frame, half = other_frame, other
    return frame, half


@inline
def _area(half: Vec) -> float:
    return half[0] * half[1] + half[1] * half[2] + half[2] * half[0]


@inner
def _axes(first: Vec, second: Vec) -> Frame:
    """Axes with x along `first` and y as near to `second` as can be."""
    x = unit(first) if norm(first) > 1e-100 else UNMOVED[0]
    z = cross(x, unit(second))
    z = unit(z) if norm(z) > 1e-4 else perpendicular(x)
    return x, cross(z, x), z, ZERO


@inner
def _box_along(forest: Forest, members: Ints, axes: Frame) -> tuple[Frame, Vec]:
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for piece in members:
        for i in range(forest.pieces[piece, 0], forest.pieces[piece, 1]):
            x, y, z = unrotate(axes, row(forest.points, i))
            low = min(low[0], x), min(low[1], y), min(low[2], z)
            high = max(high[0], x), max(high[1], y), max(high[2], z)
    center = apply(axes, scale(add(low, high), 0.5))
    return (axes[0], axes[1], axes[2], center), scale(sub(high, low), 0.5)


@inner
def _principal_axes(forest: Forest, members: Ints) -> Frame:
    """Approximate axes of the points' covariance, by orthogonal iteration."""
    anchor = row(forest.points, forest.pieces[members[0], 0])
    count, total, x, y, z = 0, ZERO, ZERO, ZERO, ZERO
    for piece in members:
        for i in range(forest.pieces[piece, 0], forest.pieces[piece, 1]):
            p = sub(row(forest.points, i), anchor)
            count, total = count + 1, add(total, p)
            x, y, z = along(x, p, p[0]), along(y, p, p[1]), along(z, p, p[2])
    mean = scale(total, -1.0 / count)
    spread = along(x, total, mean[0]), along(y, total, mean[1]), along(z, total, mean[2]), ZERO
    axes = _axes((0.8, 0.5, 0.33), (-0.4, 0.7, 0.6))
    for _ in range(5):
        axes = _axes(apply(spread, apply(spread, axes[0])), apply(spread, axes[1]))
    return axes
