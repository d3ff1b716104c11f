"""The Denavit-Hartenberg step from one joint's axis to the next."""

import math

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_rpy

_PARALLEL = 1e-8
"""[rad] The common normal of axes this near parallel lies so far off that rounding costs more
than calling them parallel does."""

_COINCIDENT = 1e-12  # [m]


def dh_matrix(theta: float, d: float, a: float, alpha: float) -> Floats:
    """Rz(theta) Tz(d) Tx(a) Rx(alpha)."""
    return from_rpy((a * math.cos(theta), a * math.sin(theta), d), (alpha, 0.0, theta))


def to_next_axis(point: Floats, z: Floats) -> tuple[float, float, float, float]:
    """The theta, d, a and alpha that take the Z axis to the line through `point` along `z`."""
    tilt = math.hypot(z[0], z[1])
    if tilt > _PARALLEL:
        x = np.array([-z[1], z[0]]) / tilt
        d = point[2] - z[2] * (point[:2] @ z[:2]) / tilt**2
    else:
        gap = math.hypot(point[0], point[1])
        x, d = point[:2] / gap if gap > _COINCIDENT else np.array([1.0, 0.0]), 0.0
    a = x @ point[:2]
    if (x[0] if abs(x[0]) > _PARALLEL else a) < 0:
        x, a = -x, -a
    alpha = math.atan2(x[1] * z[0] - x[0] * z[1], z[2])
    return math.atan2(x[1], x[0]), float(d), float(a), alpha
