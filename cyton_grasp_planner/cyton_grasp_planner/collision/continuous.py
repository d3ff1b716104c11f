"""The first contact of things in motion: rigid bodies, robots, and meshes that deform.

Time runs from 0 to 1. None means that the whole motion is proved free. A contact is reported just
before it happens, when at most `TOLERANCE` is left, so a pass that close may count as one too.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.collision import robots
from cyton_grasp_planner.collision.deforming import first_meeting, morph_of
from cyton_grasp_planner.collision.movers import Mover, first_contact, movers_of
from cyton_grasp_planner.collision.parts import (
    FARTHEST,
    Collidable,
    checked_clearance,
    checked_mesh,
    checked_pose,
    parts_of,
)
from cyton_grasp_planner.collision.queries import collides, distance
from cyton_grasp_planner.collision.screws import between
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import IDENTITY, from_position
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.shapes import Box
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.tolerances import SKIN

TOLERANCE = 2 * SKIN
"""[m] At a reported contact, the gap is at most the clearance and this."""


@dataclass(frozen=True, eq=False)
class Impact:
    """A first contact, in the world's frame.

    Attributes:
        time: From 0 to 1. It is 0 for things that start in contact.
        point_a: (3,) [m] On the first of the two, at that time.
        point_b: (3,) [m] On the second.
        normal: (3,) The unit direction from the first to the second. None if they start in contact
            with no gap to give one.
        names: Of the two. For a robot: its link, then another link, a body or `robot/link`.
    """

    time: float
    point_a: Floats
    point_b: Floats
    normal: Floats | None
    names: tuple[str, str] = ("a", "b")


def sweep(
    a: Collidable,
    a_start: ArrayLike,
    a_end: ArrayLike,
    b: Collidable,
    b_start: ArrayLike = IDENTITY,
    b_end: ArrayLike | None = None,
    *,
    clearance: float = 0.0,
) -> Impact | None:
    """The first contact of two rigid things, each moving between two poses in the world.

    Each one's origin moves steadily in a straight line, while it turns steadily about a fixed
    direction through that origin, the short way round.

    Args:
        a: A body, a shape or a mesh.
        a_start: `world_from_a` at time 0.
        a_end: The same at time 1.
        b: The other.
        b_start: `world_from_b` at time 0.
        b_end: The same at time 1; by default b stands still.
        clearance: [m] A gap this small counts as contact.

    Raises:
        InputError: A pose is not a rigid 4x4 matrix, or a shape is malformed.
        NoSolutionError: The motion is too long to settle either way.
    """
    first = movers_of("a", parts_of(a, "a"), *_track(a_start, a_end, "a"))
    movers = first + movers_of("b", parts_of(b, "b"), *_track(b_start, b_end, "b"))
    pairs = list(product(range(len(first)), range(len(first), len(movers))))
    return _impact(movers, pairs, clearance)


def sweep_robot(
    robot: Robot | str,
    start: Mapping[str, float] | Sequence[float] | Floats,
    end: Mapping[str, float] | Sequence[float] | Floats,
    world: World | None = None,
    *,
    base_start: ArrayLike | None = None,
    base_end: ArrayLike | None = None,
    self_collision: bool = True,
    ignore: Collection[tuple[str, str]] = (),
    clearance: float = 0.0,
) -> Impact | None:
    """The first contact of a robot with a world or with itself, as its joints move steadily.

    Args:
        robot: The name of one of the world's robots, or a robot that is not part of the world.
        start: The posture at time 0: every driven joint's value, or some by name. The others are as
            the world has them, or else at rest.
        end: The same at time 1. Joints left out stay as they start.
        world: What it may hit. All of it stands still, but for robots mounted on this one.
        base_start: `world_from_base` at time 0; by default, its place in the world or the origin.
        base_end: The same at time 1, reached as in `sweep`; by default the base stands still.
        self_collision: Whether to check its links against each other, neighbours excepted.
        ignore: Pairs of names, in either order, that may touch.
        clearance: [m] A gap this small counts as contact.

    Raises:
        InputError: A name is unknown, a joint is past its limits, or a pose is not rigid.
        NoSolutionError: The motion is too long to settle either way.
    """
    world, name, posture, base = world or World(), None, None, IDENTITY
    if isinstance(robot, str):
        name, placed = robot, world.robot(robot)
        robot, posture, base = placed.robot, placed.posture, base_pose(world, name)
    posture = robot.posture(start, posture)
    track = _track(base if base_start is None else base_start, base_end, "base")
    tracks = robots.link_tracks(robot, posture, robot.posture(end, posture), track)
    own = robots.link_movers(robot, tracks)
    movers = own + robots.surroundings(world, name, tracks)
    robots.check_names(ignore, robot, movers)

    def apart(i: int, j: int, allowed: Collection[tuple[str, str]]) -> bool:
        a, b = movers[i].name, movers[j].name
        return (a, b) not in allowed and (b, a) not in allowed

    carried = [i for i in range(len(own), len(movers)) if len(movers[i].chain)]
    still = [i for i in range(len(own), len(movers)) if not len(movers[i].chain)]
    pairs = [*product(range(len(own)), carried + still), *product(carried, still)]
    if self_collision:
        joined = robots.neighbours(robot)
        pairs += [pair for pair in combinations(range(len(own)), 2) if apart(*pair, joined)]
    allowed = {(a, b) for a, b in (*ignore, *robots.mounts(world, name))}
    return _impact(movers, [pair for pair in pairs if apart(*pair, allowed)], clearance)


def sweep_meshes(
    a: Mesh, a_end: ArrayLike, b: Mesh, b_end: ArrayLike | None = None, *, clearance: float = 0.0
) -> Impact | None:
    """The first contact of two meshes whose vertices each move steadily in a straight line.

    Args:
        a: A mesh at time 0, in the world's frame.
        a_end: (n, 3) [m] Its vertices at time 1.
        b: The other mesh at time 0.
        b_end: Its vertices at time 1; by default it stands still.
        clearance: [m] A gap this small counts as contact.

    Raises:
        InputError: A mesh is malformed, or its vertices at the end do not match those at the start.
    """
    clearance = checked_clearance(clearance)
    corners = _corners(a, a_end, "a"), _corners(b, b_end, "b")
    middle = a.bounds.mean(axis=0)
    first, second = (morph_of(start - middle, end - middle) for start, end in corners)
    time, point, offset = first_meeting(first, second, clearance)
    nested = (a.bounds[0] <= b.bounds[1]).all() and (b.bounds[0] <= a.bounds[1]).all()
    if (time == 0.0 or nested) and collides(a, IDENTITY, b):
        shared = distance(a, IDENTITY, b)
        return Impact(0.0, shared.point_a, shared.point_b, None)
    if time > 1.0:
        return None
    on_b, gap = middle + point, math.hypot(*offset)
    return Impact(time, on_b + offset, on_b, np.array(offset) / -gap if gap else None)


def warm_up() -> None:
    """Compile everything that the static and the continuous queries use."""
    cube, beside = Box((1.0, 1.0, 1.0)).mesh, from_position((3, 0, 0))
    sweep(cube, beside, IDENTITY, cube)
    sweep_meshes(cube, cube.vertices, cube)
    distance(cube.scaled(0.5), IDENTITY, cube)


def _track(start: ArrayLike, end: ArrayLike | None, name: str) -> robots.Track:
    first = checked_pose(start, f"{name}_start")
    return first, between(first, first if end is None else checked_pose(end, f"{name}_end"))


def _impact(movers: list[Mover], pairs: list[tuple[int, int]], clearance: float) -> Impact | None:
    found = first_contact(movers, pairs, checked_clearance(clearance))
    if found is None:
        return None
    time, gap, names = found
    return Impact(time, gap.point_a, gap.point_b, gap.normal, names)


def _corners(mesh: Mesh, end: ArrayLike | None, name: str) -> tuple[Floats, Floats]:
    """A mesh's triangles (n, 3, 3) at the start and at the end."""
    start = checked_mesh(mesh, name).vertices
    try:
        last = start if end is None else np.array(end, dtype=float)
    except (TypeError, ValueError):
        last = np.empty(0)
    if last.shape != start.shape or not (np.abs(last) <= FARTHEST).all():
        raise InputError(f"{name}_end must be {start.shape} finite numbers, none past {FARTHEST:g}")
    return start[mesh.faces], last[mesh.faces]
