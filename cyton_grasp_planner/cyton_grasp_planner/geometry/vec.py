"""Vectors and poses as tuples, which compiled code keeps in registers.

Only compiled code can call these. A `Frame` is a pose: its x, y and z axes, then its origin.
"""

import math
from typing import Any

from cyton_grasp_planner.jit import inline

Vec = tuple[float, float, float]
Frame = tuple[Vec, Vec, Vec, Vec]

ZERO: Vec = (0.0, 0.0, 0.0)
UNMOVED: Frame = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), ZERO)


@inline
def vec(values: Any) -> Vec:
    """The first three values of an array, in double precision."""
    return values[0] + 0.0, values[1] + 0.0, values[2] + 0.0


@inline
def row(array: Any, i: int) -> Vec:
    """Row i of an (n, 3) array."""
    return array[i, 0] + 0.0, array[i, 1] + 0.0, array[i, 2] + 0.0


@inline
def put(values: Any, a: Vec) -> None:
    """Write a to the first three values of an array."""
    values[0], values[1], values[2] = a


@inline
def add(a: Vec, b: Vec) -> Vec:
    """The sum a + b."""
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def sub(a: Vec, b: Vec) -> Vec:
    """The difference a - b."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scale(a: Vec, s: float) -> Vec:
    """The multiple s a."""
    return a[0] * s, a[1] * s, a[2] * s


@inline
def along(a: Vec, b: Vec, s: float) -> Vec:
    """The point a + s b."""
    return a[0] + s * b[0], a[1] + s * b[1], a[2] + s * b[2]


@inline
def dot(a: Vec, b: Vec) -> float:
    """The scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vec, b: Vec) -> Vec:
    """The vector product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def norm(a: Vec) -> float:
    """The length."""
    return math.sqrt(dot(a, a))


@inline
def unit(a: Vec) -> Vec:
    """The direction of a; zero stays zero."""
    return scale(a, 1.0 / max(norm(a), 1e-150))


@inline
def perpendicular(a: Vec) -> Vec:
    """Some unit vector at right angles to the unit vector a."""
    return unit((0.0, a[2], -a[1]) if abs(a[0]) < 0.7 else (-a[2], 0.0, a[0]))


@inline
def rotate(f: Frame, a: Vec) -> Vec:
    """A direction given in the frame, seen from outside."""
    return along(along(scale(f[0], a[0]), f[1], a[1]), f[2], a[2])


@inline
def unrotate(f: Frame, a: Vec) -> Vec:
    """An outside direction, seen from the frame."""
    return dot(f[0], a), dot(f[1], a), dot(f[2], a)


@inline
def apply(f: Frame, p: Vec) -> Vec:
    """A point given in the frame, seen from outside."""
    return add(rotate(f, p), f[3])


@inline
def unapply(f: Frame, p: Vec) -> Vec:
    """An outside point, seen from the frame."""
    return unrotate(f, sub(p, f[3]))


@inline
def compose(f: Frame, g: Frame) -> Frame:
    """The product f g."""
    return rotate(f, g[0]), rotate(f, g[1]), rotate(f, g[2]), apply(f, g[3])


@inline
def relative(f: Frame, g: Frame) -> Frame:
    """Frame g seen from frame f."""
    return unrotate(f, g[0]), unrotate(f, g[1]), unrotate(f, g[2]), unapply(f, g[3])


@inline
def shifted(f: Frame, offset: Vec) -> Frame:
    """The frame, moved by an outside offset."""
    return f[0], f[1], f[2], add(f[3], offset)


@inline
def turn(axis: Vec, cos: float, sin: float) -> Frame:
    """The rotation about a unit axis by the angle with this cosine and sine."""
    x, y, z = axis
    return (
        along((cos, z * sin, -y * sin), axis, x * (1.0 - cos)),
        along((-z * sin, cos, x * sin), axis, y * (1.0 - cos)),
        along((y * sin, -x * sin, cos), axis, z * (1.0 - cos)),
        ZERO,
    )


@inline
def turned(f: Frame, rotation: Vec, pivot: Vec) -> Frame:
    """The frame after turning about an outside point by a rotation vector [rad]."""
    angle = norm(rotation)
    r = turn(unit(rotation), math.cos(angle), math.sin(angle))
    return shifted(compose(r, shifted(f, scale(pivot, -1.0))), pivot)


@inline
def load(m: Any) -> Frame:
    """The frame of a 4x4 or 3x4 matrix."""
    return (
        (m[0, 0], m[1, 0], m[2, 0]),
        (m[0, 1], m[1, 1], m[2, 1]),
        (m[0, 2], m[1, 2], m[2, 2]),
        (m[0, 3], m[1, 3], m[2, 3]),
    )


@inline
def store(m: Any, f: Frame) -> None:
    """Write the frame to the top three rows of a matrix."""
    m[0, 0], m[1, 0], m[2, 0] = f[0]
    m[0, 1], m[1, 1], m[2, 1] = f[1]
    m[0, 2], m[1, 2], m[2, 2] = f[2]
    m[0, 3], m[1, 3], m[2, 3] = f[3]
