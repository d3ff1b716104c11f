"""A name and a place for a new body."""

import itertools

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.world import World

_GAP, _DROP = 0.02, 0.0005  # [m] From the other bodies; and above what it stands on.
_RINGS = 6


def free_name(world: World, wanted: str) -> str:
    """That name, with a number after it if it is taken."""
    taken = [each.name for each in world.robots] + [each.name for each in world.bodies]
    names = itertools.chain([wanted], (f"{wanted} {number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def free_spot(world: World, body: Body, near: Floats) -> Floats:
    """Where to put an unturned body's origin, close to a point and clear of the other bodies.

    It stands on the furniture that is under the point if there is room, and otherwise on the floor.
    Bodies count as their bounding boxes.
    """
    points = [transform_points(b.world_from_body, b.body.mesh.vertices) for b in world.bodies]
    boxes = np.reshape([(each.min(axis=0), each.max(axis=0)) for each in points], (-1, 2, 3))
    fixed = np.array([each.fixed for each in world.bodies], dtype=bool)
    bounds = body.mesh.bounds
    half = np.ptp(bounds, axis=0)[:2] / 2

    def within(spot: Floats, margin: Floats) -> Floats:
        low, high = boxes[:, 0, :2] - margin, boxes[:, 1, :2] + margin
        return np.asarray(((low < spot) & (spot < high)).all(axis=1))

    def top(chosen: Floats) -> float:
        return float(boxes[chosen.astype(bool), 1, 2].max(initial=0.0))

    level = top(within(near[:2], np.zeros(2)) * fixed)
    steps = np.indices((2 * _RINGS + 1,) * 2).reshape(2, -1).T - _RINGS
    spots = near[:2] + steps[np.argsort(np.hypot(*steps.T), kind="stable")] * (half.max() + _GAP)

    def faults(spot: Floats) -> tuple[bool, bool]:
        floor = top(within(spot, -half) * fixed)
        return top(within(spot, half + _GAP)) > floor, floor != level

    spot = min(spots, key=faults)
    middle = spot - bounds.mean(axis=0)[:2]
    return np.append(middle, top(within(spot, half)) + _DROP - bounds[0, 2])
