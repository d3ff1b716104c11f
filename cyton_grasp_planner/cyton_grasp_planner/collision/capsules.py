"""The smallest capsule around each link of a robot, kept by content in memory and on disk."""

import contextlib
import hashlib
import json
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import read_json, write_atomic
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.capsule import Capsule
from cyton_grasp_planner.geometry.capsule_fit import smallest_capsule
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.jit import cache_dir
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.shapes import Cylinder, Shape, Sphere

_VERSION = 1
_SIDES = 128  # The prism around a cylinder stands out by 0.03% of the radius.


def outline(shapes: Sequence[Shape]) -> tuple[Floats, Floats]:
    """Points (n, 3), and a radius about each (n,) [m], whose hull holds the shapes."""
    points, padding = [np.empty((0, 3))], [np.empty(0)]
    for shape in shapes:
        geometry, pad = shape.geometry, 0.0
        if isinstance(geometry, Sphere):
            corners, pad = np.zeros((1, 3)), geometry.radius
        elif isinstance(geometry, Cylinder):
            angle = np.arange(2 * _SIDES) * math.tau / _SIDES
            radius = geometry.radius / math.cos(math.pi / _SIDES)
            height = np.repeat([-0.5, 0.5], _SIDES) * geometry.length
            corners = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])
        else:
            corners = geometry.mesh.vertices
        points.append(transform_points(shape.owner_from_shape, corners))
        padding.append(np.full(len(corners), pad))
    return np.vstack(points), np.concatenate(padding)


def capsule_around(shapes: Sequence[Shape]) -> Capsule:
    """The capsule of least volume that holds some shapes, in their owner's frame.

    Raises:
        InputError: There are no shapes.
    """
    points, padding = outline(shapes)
    digest = hashlib.sha256(points.tobytes() + padding.tobytes()).hexdigest()[:24]
    path = cache_dir() / "capsules" / f"{digest}-v{_VERSION}.json"
    with contextlib.suppress(InputError, KeyError, TypeError):  # Absent, or damaged.
        stored = read_json(path)
        capsule = Capsule(stored["ends"], stored["radius"])
        if (capsule.distances(points) + padding).max() <= 0:
            return capsule
    capsule = smallest_capsule(points, padding)
    stored = {"version": _VERSION, "ends": capsule.ends.tolist(), "radius": capsule.radius}
    with contextlib.suppress(OSError, InputError):  # With nowhere to write, every run fits.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, json.dumps(stored))
    return capsule


@lru_cache(maxsize=16)
def link_capsules(robot: Robot) -> tuple[Capsule | None, ...]:
    """For each of `robot.links`, its capsule in its own frame, or None if it has no shape."""
    return tuple(
        capsule_around(link.collisions) if link.collisions else None for link in robot.links
    )
