"""Where a base should stand for its arm to reach something."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from scipy.ndimage import map_coordinates

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.base import MARGIN, Course, carrier_of, pose_of, stand_of
from cyton_grasp_planner.motion.reach_map import Deftness

_RADII, _BEARINGS, _ORIENTATIONS = 25, 12, 64
_LAYER = 0.02  # [m] Heights that differ by less share a map.
_DRAWS = 6000
_MOST_POINTS = 24  # Of a target.
_WORTH_A_TRY = 0.1  # Of the best deftness.
_DETOUR = 0.06  # The deftness that is worth a metre's drive.
_SPARE = 0.012  # [m] Beyond the margin, for the error of parking.
_DISTINCT = 0.08  # [m, or rad / 3]
_BATCH = 64


def deftness_from(world: World, stands: Floats, points: Floats) -> Floats:
    """(n,) How deft the arm would be at the best of some points (m, 3), from each stand (n, 3).

    It is a share of the best that the arm can do at that height, whatever is in the way.
    """
    best = np.zeros(len(stands))
    cos, sin = np.cos(stands[:, 2]), np.sin(stands[:, 2])
    for x, y, z in points[:: math.ceil(len(points) / _MOST_POINTS)]:
        center, radius, table = _ring_for(world, z)
        dx, dy = x - stands[:, 0], y - stands[:, 1]
        ahead, left = cos * dx + sin * dy - center[0], cos * dy - sin * dx - center[1]
        rows = np.hypot(ahead, left) / radius * (_RADII - 1)
        columns = np.arctan2(left, ahead) % math.tau / math.tau * _BEARINGS
        best = np.maximum(best, map_coordinates(table, [rows, columns], order=1))
    return best


def stands_for(
    world: World, course: Course, targets: Sequence[Floats], *, seed: int = 0
) -> Iterator[Floats]:
    """Distinct stands, clear of obstacles, from which the arm is deft at every target; best first.

    Args:
        world: Where everything is.
        course: The base in that world.
        targets: Each is points (m, 3) in the world, of which any one will do.
        seed: For the sample of stands.
    """
    rng = np.random.default_rng(int(seed) % 2**63)
    anchors = targets[0][rng.integers(len(targets[0]), size=_DRAWS)]
    center, radius, table = _ring_for(world, float(np.median(anchors[:, 2])))
    if not table.any():
        return
    weights = table[:, :-1].ravel() ** 2
    cells = rng.choice(len(weights), _DRAWS, p=weights / weights.sum())
    rows, columns = np.divmod(cells, _BEARINGS) + rng.uniform(-0.5, 0.5, (2, _DRAWS))
    yaws = rng.uniform(-math.pi, math.pi, _DRAWS)
    local = complex(*center[:2]) + rows / (_RADII - 1) * radius * np.exp(
        1j * columns / _BEARINGS * math.tau
    )
    places = anchors[:, 0] + 1j * anchors[:, 1] - local * np.exp(1j * yaws)
    stands = np.column_stack([places.real, places.imag, yaws])
    deftness = np.min([deftness_from(world, stands, points) for points in targets], axis=0)
    turns = np.abs(np.angle(np.exp(1j * (yaws - course.start[2]))))
    merit = deftness - _DETOUR * (np.abs(places - complex(*course.start[:2])) + 0.25 * turns)
    order = np.argsort(-merit)
    order, given = order[deftness[order] > _WORTH_A_TRY], list[Floats]()
    for first in range(0, len(order), _BATCH):
        batch = stands[order[first : first + _BATCH]]
        for stand in batch[course.room(batch, MARGIN + _SPARE) >= MARGIN + _SPARE]:
            if all(np.abs((stand - other) * [1, 1, 1 / 3]).max() > _DISTINCT for other in given):
                given.append(stand)
                yield stand


def _ring_for(world: World, height: float) -> tuple[Floats, float, Floats]:
    to_base = invert(pose_of(stand_of(carrier_of(world).parent_from_base)))
    mount = (to_base @ base_pose(world, world.arm.name)).round(4) + 0.0
    return _ring(world.arm.robot, mount.tobytes(), round(height / _LAYER))


@lru_cache(maxsize=32)
def _ring(robot: Robot, mount: bytes, layer: int) -> tuple[Floats, float, Floats]:
    """The arm's centre in the base's frame, its reach, and its deftness by radius and bearing."""
    pose = np.frombuffer(mount).reshape(4, 4).copy()
    left, _, right = np.linalg.svd(pose[:3, :3])
    pose[:3, :3] = left @ right
    deftness = Deftness(World((PlacedRobot("arm", robot, pose),)), _ORIENTATIONS)
    bearings = np.exp(1j * np.arange(_BEARINGS) * math.tau / _BEARINGS)
    flat = np.outer(np.linspace(0, deftness.radius, _RADII), bearings).ravel()
    points = np.column_stack([flat.real, flat.imag, np.full(len(flat), layer * _LAYER)])
    points[:, :2] += deftness.center[:2]
    table = deftness.at(points).reshape(_RADII, _BEARINGS)
    table = np.column_stack([table, table[:, 0]]) / max(table.max(), 1e-9)
    return deftness.center, deftness.radius, table
