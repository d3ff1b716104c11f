"""Random places for a body, in the part of its support where the arm is deft."""

import math

import numpy as np

from cyton_grasp_planner.collision.solids import forest_of
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position, from_rpy, transform_points
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.cell import measure
from cyton_grasp_planner.motion.pairs import TOUCH, pair_table, part_table
from cyton_grasp_planner.motion.reach_map import Deftness
from cyton_grasp_planner.motion.scene import ArmScene, standing_links

_ROOM = 0.03  # [m] From everything but the support, so that a finger fits on any side.
_HOVER = 0.005  # [m] A body that is raised by this is clear of what it rests on.
_DEFT = 0.9  # Of the best share of hand orientations that the arm reaches at that height.
_ORIENTATIONS = 400
_RADII = 24
_DRAWS = 2000


def random_placement(world: World, body: str, seed: int) -> Floats:
    """A new `world_from_body`, at the body's height and tilt, at any yaw, where the arm is deft.

    A spot is deft if the arm reaches nearly as many downward hand orientations there as it does at
    the best distance from its base. The body stays wholly on what it rests on, and clear of all
    else. No grasp is planned, so a placement does not promise a pick.

    Raises:
        InputError: The body is unknown, is fixed, or rests on nothing.
        NoSolutionError: The support has no such spot. It counts the rejections.
    """
    placed = world.body(body)
    if placed.fixed:
        raise InputError(f"{body!r} is fixed, so it cannot be moved")
    pose = placed.world_from_body
    center = transform_points(pose, placed.body.center_of_mass)
    site, deftness = _Site(world, body), Deftness(world, _ORIENTATIONS)
    axis = base_pose(world, world.arm.name)[:2, 3]

    def spot(radius: float, bearing: float) -> Floats:
        return np.append(
            axis + radius * np.array([math.cos(bearing), math.sin(bearing)]), center[2]
        )

    reach = deftness.radius + math.hypot(*(deftness.center[:2] - axis))
    radii, spacing = np.linspace(0, reach, _RADII, retstep=True)
    facing = math.atan2(*(center[:2] - axis)[::-1])
    profile = deftness.at([spot(radius, facing) for radius in radii])
    if not profile.any():
        raise NoSolutionError(f"The arm cannot reach down to where {body!r} rests.")
    enough = _DEFT * profile.max()
    ring = radii[profile >= enough][[0, -1]] + [-spacing, spacing]

    rng = np.random.default_rng(int(seed) % 2**63)
    rejections = dict.fromkeys(("off the support", "crowded", "awkward to reach"), 0)
    for _ in range(_DRAWS):
        radius, (bearing, yaw) = rng.uniform(*ring), rng.uniform(-math.pi, math.pi, 2)
        moved = from_rpy(spot(radius, bearing), (0, 0, yaw)) @ from_position(-center) @ pose
        if not site.supports(moved):
            rejections["off the support"] += 1
        elif not site.has_room(moved):
            rejections["crowded"] += 1
        elif deftness.at(spot(radius, bearing))[0] < enough:
            rejections["awkward to reach"] += 1
        else:
            return np.asarray(moved)
    raise NoSolutionError(f"There is no free spot for {body!r} where the arm is deft.", rejections)


class _Site:
    """What a body rests on, and what else stands around."""

    def __init__(self, world: World, body: str) -> None:
        placed, arm = world.body(body), world.arm
        self._radius = placed.body.torque_radius
        poses = link_poses(arm.robot, arm.posture, base_pose(world, arm.name))
        parts = [(placed.body.shapes, placed.world_from_body)]
        parts += [(b.body.shapes, b.world_from_body) for b in world.bodies if b is not placed]
        parts += [(shapes, pose) for _, shapes, pose in standing_links(world)]
        parts += zip((link.collisions for link in arm.robot.links), poses, strict=True)
        others = np.arange(1, len(parts))
        self._cell = ArmScene(world).cell._replace(
            forest=forest_of([shapes for shapes, _ in parts]),
            parts=part_table([(shapes, -1, pose) for shapes, pose in parts]),
            pairs=pair_table(0 * others, others, 0.0),
        )
        gaps = self._gaps(placed.world_from_body, (0, 0, _HOVER))
        beneath = (self._gaps(placed.world_from_body, (0, 0, -_HOVER)) == 0) & (gaps > 0)
        if not beneath.any():
            raise InputError(f"{body!r} rests on nothing, so it has no support to move on")
        self._support = int(np.where(beneath, gaps, math.inf).argmin())
        self._gap = gaps[self._support]

    def supports(self, pose: Floats) -> bool:
        """Whether the support is as level here, and for a body's width around, as where it was."""
        offsets = 2 * self._radius * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
        gaps = (self._gaps(pose, (x, y, _HOVER))[self._support] for x, y in offsets)
        return all(abs(gap - self._gap) < TOUCH for gap in gaps)

    def has_room(self, pose: Floats) -> bool:
        return bool((np.delete(self._gaps(pose, (0, 0, 0)), self._support) >= _ROOM).all())

    def _gaps(self, pose: Floats, offset: tuple[float, float, float]) -> Floats:
        self._cell.parts["frame"][0] = (from_position(offset) @ pose)[:3]
        return np.asarray(measure(self._cell, self._cell.ends[:1], _ROOM)[0])
