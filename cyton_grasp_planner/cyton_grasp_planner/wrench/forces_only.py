"""Epsilon in three dimensions: the largest ball about the origin inside the hull of some forces."""

import math

from cyton_grasp_planner.collision.convex import support
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.vec import (
    Vec,
    add,
    cross,
    dot,
    perpendicular,
    put,
    row,
    scale,
    sub,
    unit,
)
from cyton_grasp_planner.jit import inline, stack_floats, stack_ints, tight

_CORNERS, _FACES = 64, 256
_CORNER_ROOM, _FACE_ROOM, _PLANE_ROOM = 3 * _CORNERS, 3 * _FACES, 4 * _FACES
_TINY = 1e-9


@inline
def _set_face(
    corners: Floats, faces: Ints, planes: Floats, face: int, i: int, j: int, k: int, inside: Vec
) -> None:
    a = row(corners, i)
    normal = unit(cross(sub(row(corners, j), a), sub(row(corners, k), a)))
    normal = scale(normal, math.copysign(1.0, dot(normal, sub(a, inside))))
    faces[face, 0], faces[face, 1], faces[face, 2] = i, j, k
    put(planes[face], normal)
    planes[face, 3] = dot(normal, a)


@tight
def force_epsilon(forces: Floats, floor: float) -> float:
    """The radius for forces (n, 3), or 0 as soon as it is known to be no more than `floor`.

    A hull inside theirs grows only at its nearest face.
    """
    corners = stack_floats(_CORNER_ROOM).reshape(_CORNERS, 3)
    faces = stack_ints(_FACE_ROOM).reshape(_FACES, 3)
    planes, rim = stack_floats(_PLANE_ROOM).reshape(_FACES, 4), stack_ints(_FACE_ROOM)
    a = support(forces, (0.8, 0.5, 0.33))
    b = support(forces, scale(a, -1.0))
    side = unit(cross(sub(b, a), cross(b, a)))  # From their line toward the origin, or against.
    side = perpendicular(unit(sub(b, a))) if dot(side, side) == 0.0 else side
    c = support(forces, scale(side, -math.copysign(1.0, dot(side, a))))
    side = unit(cross(sub(b, a), sub(c, a)))
    side = scale(side, -math.copysign(1.0, dot(side, a)))
    d = support(forces, side)
    if dot(side, d) <= floor + _TINY:
        return 0.0
    inside, count, upper = scale(add(add(a, b), add(c, d)), 0.25), 4, math.inf
    for i, point in enumerate((a, b, c, d)):
        put(corners[i], point)
    for i in range(4):
        _set_face(corners, faces, planes, i, (i + 1) % 4, (i + 2) % 4, (i + 3) % 4, inside)
    for new in range(4, _CORNERS):
        nearest = 0
        for face in range(count):
            nearest = face if planes[face, 3] < planes[nearest, 3] else nearest
        point = support(forces, row(planes, nearest))
        upper = min(upper, dot(point, row(planes, nearest)))
        if upper <= floor + _TINY:
            return 0.0
        if upper - planes[nearest, 3] < _TINY:
            break
        put(corners[new], point)
        kept = edges = 0
        for face in range(count):  # Drop the faces that it sees. Edges that come once are the rim.
            if dot(point, row(planes, face)) - planes[face, 3] < 0.5 * _TINY:
                for k in range(4):
                    planes[kept, k], faces[kept, k % 3] = planes[face, k], faces[face, k % 3]
                kept += 1
                continue
            for k in range(3):
                i, j = faces[face, k], faces[face, (k + 1) % 3]
                edge, slot = min(i, j) * _CORNERS + max(i, j), 0
                while slot < edges and rim[slot] != edge:
                    slot += 1
                rim[slot], edges = (
                    (edge, edges + 1) if slot == edges else (rim[edges - 1], edges - 1)
                )
        count = min(kept + edges, _FACES)
        for face in range(kept, count):
            edge = rim[face - kept]
            _set_face(corners, faces, planes, face, edge // _CORNERS, edge % _CORNERS, new, inside)
    return upper
