"""Rigid poses as 4x4 matrices, and their other spellings.

A pose named `a_from_b` maps points in frame b to frame a. Quaternions are x, y, z, w. Euler angles
are roll, pitch and yaw about the fixed X, Y and Z axes, as in URDF.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, frozen

IDENTITY: Floats = frozen(np.eye(4))


def _numbers(values: ArrayLike, size: int, name: str) -> Floats:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.shape != (size,) or not np.isfinite(array).all():
        shown = array.tolist() if array.size else values
        raise InputError(f"{name} must be {size} finite numbers, not {shown!r}")
    return array


def from_rotation(position: ArrayLike, rotation: ArrayLike) -> Floats:
    """A pose from a position [m] and a 3x3 rotation matrix."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, _numbers(position, 3, "position")
    return pose


def from_position(position: ArrayLike) -> Floats:
    """A pure translation [m]."""
    return from_rotation(position, np.eye(3))


def from_quaternion(position: ArrayLike, quaternion_xyzw: ArrayLike) -> Floats:
    """A pose from a position [m] and a quaternion of any length but zero."""
    quaternion = _numbers(quaternion_xyzw, 4, "quaternion_xyzw")
    length = math.hypot(*quaternion)
    if length < 1e-9:
        raise InputError("quaternion_xyzw is zero; no rotation is [0, 0, 0, 1]")
    return from_rotation(position, Rotation.from_quat(quaternion / length).as_matrix())


def from_rpy(position: ArrayLike, rpy: ArrayLike) -> Floats:
    """A pose from a position [m] and roll, pitch and yaw [rad]."""
    return from_rotation(position, Rotation.from_euler("xyz", _numbers(rpy, 3, "rpy")).as_matrix())


def to_quaternion(pose: Floats) -> Floats:
    """The unit quaternion, with w >= 0, of a pose (4, 4) or of each of many (n, 4, 4)."""
    return np.asarray(Rotation.from_matrix(np.array(pose[..., :3, :3])).as_quat(canonical=True))


def to_rpy(pose: Floats) -> Floats:
    """Roll, pitch and yaw [rad]. At a pitch of 90 degrees, where the two merge, yaw is 0."""
    level = math.hypot(pose[0, 0], pose[1, 0])
    pitch = math.atan2(-pose[2, 0], level)
    if level < 1e-8:
        return np.array([math.atan2(-pose[1, 2], pose[1, 1]), pitch, 0.0])
    return np.array([math.atan2(pose[2, 1], pose[2, 2]), pitch, math.atan2(pose[1, 0], pose[0, 0])])


def invert(a_from_b: Floats) -> Floats:
    """The pose `b_from_a`."""
    b_from_a = np.eye(4)
    b_from_a[:3, :3] = a_from_b[:3, :3].T
    b_from_a[:3, 3] = -a_from_b[:3, 3] @ a_from_b[:3, :3]
    return b_from_a


def transform_points(a_from_b: Floats, points: ArrayLike) -> Floats:
    """Points (..., 3) given in frame b, in frame a."""
    return np.asarray(np.asarray(points) @ a_from_b[:3, :3].T + a_from_b[:3, 3])


def difference(first: Floats, second: Floats) -> tuple[float, float]:
    """The distance [m] and the angle [rad] between two poses."""
    chord = np.linalg.norm(first[:3, :3] - second[:3, :3]) / math.sqrt(8)
    return float(np.linalg.norm(first[:3, 3] - second[:3, 3])), 2 * math.asin(min(chord, 1.0))
