"""Distance and collision between two things that stand still.

Primitives and closed meshes count as filled, so what lies wholly inside one collides with it.
"""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from cyton_grasp_planner.collision.parts import (
    Collidable,
    checked_clearance,
    checked_pose,
    parts_of,
)
from cyton_grasp_planner.collision.proximity import Posed, gap_between, least_distance, touch
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import IDENTITY


@dataclass(frozen=True, eq=False)
class Separation:
    """How far apart two things are.

    Attributes:
        distance: [m] 0 if they touch or overlap.
        point_a: (3,) [m] The point of a that is nearest to b, in the world's frame.
        point_b: (3,) [m] The same for b. On overlap, the two are one point that belongs to both.
    """

    distance: float
    point_a: Floats
    point_b: Floats


def distance(
    a: Collidable, world_from_a: ArrayLike, b: Collidable, world_from_b: ArrayLike = IDENTITY
) -> Separation:
    """The distance between two things, and their nearest points.

    Raises:
        InputError: A pose is not a rigid 4x4 matrix, or a shape is malformed.
    """
    pairs = sorted(_pairs(a, world_from_a, b, world_from_b), key=lambda pair: least_distance(*pair))
    best = gap_between(*pairs[0])
    for pair in pairs[1:]:
        if best.distance == 0.0 or least_distance(*pair) >= best.distance:
            break
        best = min(best, gap_between(*pair), key=lambda gap: gap.distance)
    return Separation(best.distance, best.point_a, best.point_b)


def collides(
    a: Collidable,
    world_from_a: ArrayLike,
    b: Collidable,
    world_from_b: ArrayLike = IDENTITY,
    *,
    clearance: float = 0.0,
) -> bool:
    """Whether two things overlap, touch, or are within `clearance` [m]. Quicker than `distance`.

    Raises:
        InputError: A pose is not a rigid 4x4 matrix, or a shape is malformed.
    """
    clearance = checked_clearance(clearance)
    return any(touch(*pair, clearance) for pair in _pairs(a, world_from_a, b, world_from_b))


def _pairs(
    a: Collidable, world_from_a: ArrayLike, b: Collidable, world_from_b: ArrayLike
) -> list[tuple[Posed, Posed]]:
    pose_a = checked_pose(world_from_a, "world_from_a")
    pose_b = checked_pose(world_from_b, "world_from_b")
    first = [Posed(part, pose_a @ part.owner_from_part) for part in parts_of(a, "a")]
    second = [Posed(part, pose_b @ part.owner_from_part) for part in parts_of(b, "b")]
    return [(one, other) for one in first for other in second]
