"""Where a body is to be set down, and the spots that would do."""

import math
from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.collision.parts import checked_pose
from cyton_grasp_planner.collision.queries import collides
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.arrays import Bools, Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_rotation, transform_points
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.world import PlacedBody, World
from cyton_grasp_planner.motion.cell import measure
from cyton_grasp_planner.motion.floating import floating_scene, moved_shapes
from cyton_grasp_planner.motion.pairs import GIVE, TOUCH
from cyton_grasp_planner.motion.scene import standing_links

_LEVEL = math.cos(math.radians(8))
_SAMPLES = 500
_ROOM = 0.035  # [m] From other things. More does not help the fingers.
_STEADY = 0.4  # Of the body's radius: how far around its centre the support must reach.
_LONGEST_FALL = 0.05  # [m]
_RESTING = 0.002  # [m]
_AROUND = np.array([[math.cos(a), math.sin(a), 0.0] for a in np.arange(8) * math.tau / 8])


@dataclass(frozen=True, eq=False)
class Destination:
    """Either a body to set something on, or a pose for it.

    Attributes:
        on: A body with a level surface, such as a table or the floor of a tray. What is set on it
            keeps the side up that it had, at whatever spot and yaw suit the arm.
        pose: (4, 4) `world_from_body`.
        any_yaw: With `pose`, the body may be turned about the vertical through its centre of mass.
    """

    on: str = ""
    pose: Floats | None = None
    any_yaw: bool = False

    def __post_init__(self) -> None:
        if bool(self.on) == (self.pose is not None):
            raise InputError("a destination is either `on` a body or at a `pose`; give one")
        if self.pose is not None:
            object.__setattr__(self, "pose", checked_pose(self.pose, "the destination's pose"))

    def __str__(self) -> str:
        if self.pose is None:
            return f"on {self.on!r}"
        return "at ({:.3f}, {:.3f}, {:.3f})".format(*self.pose[:3, 3])


def spots_for(
    world: World, body: str, destination: Destination, rotation: Floats, seed: int = 0
) -> tuple[Floats, Floats]:
    """Where the body's centre of mass could rest, whatever the arm can reach.

    Args:
        world: Where everything else is.
        body: Its name.
        destination: Where it goes.
        rotation: (3, 3) How it lies, if the destination does not say.
        seed: For the sample of spots.

    Returns:
        Points (n, 3) in the world, and for each (n,) how roomy it is, as a share of the best.

    Raises:
        InputError: A name is unknown, or the body is to go on itself.
        NoSolutionError: There is no free, level spot; or the pose is inside something, or in
            mid-air.
    """
    placed = world.body(body)
    others = [each for each in world.bodies if each is not placed]
    others += [
        PlacedBody(name, Body(name, shapes), at) for name, shapes, at in standing_links(world)
    ]
    if destination.pose is not None:
        _check_pose(placed, others, destination)
        return transform_points(destination.pose, [placed.body.center_of_mass]), np.ones(1)
    if (support := world.body(destination.on)) is placed:
        raise InputError(f"{body!r} cannot be set on itself")
    points, inland = _level_spots(support, placed.body.torque_radius, seed)
    if not len(points):
        raise NoSolutionError(f"{support.name!r} has no level surface wide enough for {body!r}.")
    points[:, 2] += height_of_center(placed.body, rotation)
    centered = from_rotation(-rotation @ placed.body.center_of_mass, rotation)
    scene = floating_scene(body, moved_shapes(placed.body.shapes, centered), others)
    postures = np.column_stack([points + [0, 0, GIVE], np.zeros(len(points))])
    gaps = measure(scene.cell, postures, _ROOM)
    free = gaps.min(axis=1) >= 0.9 * GIVE
    if not free.any():
        raise NoSolutionError(f"There is no free spot for {body!r} on {support.name!r}.")
    gaps[:, others.index(support)] = _ROOM
    # A product, so that the table under a tray, which is near to every spot, hides no neighbour.
    room = ((gaps / _ROOM).prod(axis=1) * inland)[free]
    return points[free], room / room.max()


def height_of_center(body: Body, rotation: Floats) -> float:
    """[m] From the lowest point of a body to its centre of mass, when it is turned so."""
    return float(-((body.mesh.vertices - body.center_of_mass) @ rotation[2]).min())


def rests_on(world: World, body: str, support: str) -> bool:
    """Whether a body touches another, and has part of it straight under its centre of mass."""
    placed, under = world.body(body), world.body(support)
    center = transform_points(placed.world_from_body, placed.body.center_of_mass)
    corners = transform_points(under.world_from_body, under.body.mesh.vertices)
    return bool(
        _above(center[None], corners[under.body.mesh.faces], 0.0, math.inf)[0]
    ) and collides(
        placed.body, placed.world_from_body, under.body, under.world_from_body, clearance=_RESTING
    )


def _check_pose(placed: PlacedBody, others: list[PlacedBody], destination: Destination) -> None:
    pose = np.asarray(destination.pose)
    scene = floating_scene(placed.name, moved_shapes(placed.body.shapes, pose), others)
    raised = np.array([0, 0, GIVE + 2 * TOUCH, 0])
    if pair := scene.collision(raised):
        raise NoSolutionError(f"{placed.name!r} would be inside {pair[1]} {destination}.")
    falling = np.linspace(raised, [0, 0, -_LONGEST_FALL, 0], 51)
    lowest = transform_points(pose, placed.body.mesh.vertices)[:, 2].min()
    if lowest > _LONGEST_FALL and (measure(scene.cell, falling, GIVE) >= GIVE).all():
        raise NoSolutionError(
            f"{placed.name!r} would fall {destination}: nothing is within "
            f"{_LONGEST_FALL:g} m under it."
        )


def _level_spots(support: PlacedBody, radius: float, seed: int) -> tuple[Floats, Floats]:
    """Points on level faces, clear of their edges, and a weight that favours those far inland."""
    mesh = support.body.mesh.transformed(support.world_from_body)
    upward = mesh.normals[:, 2] if mesh.is_solid else np.abs(mesh.normals[:, 2])
    if not (level := upward > _LEVEL).any():
        return np.empty((0, 3)), np.empty(0)
    surface = Mesh(mesh.vertices, mesh.faces[level])
    points, faces = surface.sample(_SAMPLES, int(seed) % 2**63)[0], mesh.vertices[surface.faces]

    def carried(distance: float) -> Bools:
        ring, slack = points[:, None] + distance * _AROUND, GIVE + 0.15 * distance
        return np.asarray(_above(ring.reshape(-1, 3), faces, -slack, slack).reshape(-1, 8).all(1))

    points = points[carried(_STEADY * radius)]
    inland = 1.0 + sum(carried(radius + extra) for extra in (0.0, _ROOM / 2, _ROOM))
    return points, np.asarray(inland / 4)


def _above(points: Floats, faces: Floats, least: float, most: float) -> Bools:
    """(n,) Whether each point is over one of the triangles (m, 3, 3), by a height in a range."""
    found = np.zeros(len(points), dtype=bool)
    low, high = faces[:, :, :2].min(axis=1), faces[:, :, :2].max(axis=1)
    size = max(1, 2_000_000 // len(faces))
    for first in range(0, len(points), size):
        flat = points[first : first + size, None, :2]
        rows, columns = np.nonzero(((flat >= low) & (flat <= high)).all(axis=2))
        spokes = faces[columns] - points[first + rows, None]
        ahead, behind = np.roll(spokes, -1, axis=1), np.roll(spokes, 1, axis=1)
        areas = ahead[..., 0] * behind[..., 1] - ahead[..., 1] * behind[..., 0]
        with np.errstate(all="ignore"):
            weights = areas / areas.sum(axis=1, keepdims=True)
            heights = -(weights * spokes[..., 2]).sum(axis=1)
        over = (weights >= -1e-9).all(axis=1) & (heights >= least) & (heights <= most)
        found[first + rows[over]] = True
    return found
