"""Wrenches as tuples of six numbers, force then torque. Only compiled code can call these."""

import math
from typing import Any

from cyton_grasp_planner.jit import inline

Six = tuple[float, float, float, float, float, float]

ZERO: Six = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@inline
def load(values: Any, i: int) -> Six:
    """Six values of a flat array, starting at index i."""
    return values[i], values[i + 1], values[i + 2], values[i + 3], values[i + 4], values[i + 5]


@inline
def store(values: Any, i: int, a: Six) -> None:
    """Write six values to a flat array, starting at index i."""
    values[i], values[i + 1], values[i + 2], values[i + 3], values[i + 4], values[i + 5] = a


@inline
def scale(a: Six, s: float) -> Six:
    """The product s a."""
    return a[0] * s, a[1] * s, a[2] * s, a[3] * s, a[4] * s, a[5] * s


@inline
def along(a: Six, b: Six, s: float) -> Six:
    """The point a + s b."""
    return (
        a[0] + s * b[0],
        a[1] + s * b[1],
        a[2] + s * b[2],
        a[3] + s * b[3],
        a[4] + s * b[4],
        a[5] + s * b[5],
    )


@inline
def dot(a: Six, b: Six) -> float:
    """The inner product, in two halves that the processor can overlap."""
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5])


@inline
def norm(a: Six) -> float:
    """The length."""
    return math.sqrt(dot(a, a))
