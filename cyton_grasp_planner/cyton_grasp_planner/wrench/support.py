"""The set of wrenches that contacts can exert, known by its support function.

A wrench is a force, then a torque about the centre of mass divided by the torque radius. At unit
normal force a contact exerts a flat ellipsoid of them: a point without friction, a disc for a point
contact, and a solid for a soft one. The L1 set is the convex hull of these. The L-infinity set is
their Minkowski sum, in which each contact may also press less, or not at all.
"""

import math
from typing import NamedTuple

from cyton_grasp_planner.geometry import vec
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.vec import Vec
from cyton_grasp_planner.jit import inline, inner
from cyton_grasp_planner.wrench import six
from cyton_grasp_planner.wrench.six import Six

EXACT = 0
"""The number of edges that stands for an exact cone."""

GRASPIT_EDGES = 8
"""With this many edges, a soft contact is GraspIt!'s: two poles, and rings of 5, 8 and 5."""


class WrenchSet(NamedTuple):
    """A grasp's wrenches.

    Attributes:
        contacts: (at least `size`, 8) Rows of arm / torque radius (3), unit inward normal (3),
            friction, and torsion / torque radius. A ninth column asks for GraspIt!'s soft
            contacts, and has the share of the friction that is left on their rings of 5.
        size: How many rows count.
        edges: Of the polygon inscribed in each friction cone, or `EXACT`.
        summed: True for the L-infinity set, and false for the L1 set.
    """

    contacts: Floats
    size: int
    edges: int
    summed: bool


@inline
def _tangents(normal: Vec) -> tuple[Vec, Vec]:
    """GraspIt!'s choice, so that polygon cones have the same edges as there."""
    axis = (0.0, 0.0, 1.0) if abs(normal[0]) > 1.0 - 1e-9 else (1.0, 0.0, 0.0)
    first = vec.unit(vec.cross(normal, axis))
    return first, vec.cross(normal, first)


@inline
def _farthest_on_circle(x: float, y: float, corners: int) -> tuple[float, float]:
    """The support point of the unit circle, or of a regular polygon with a corner at (1, 0)."""
    if corners != EXACT:
        step = 2.0 * math.pi / corners
        angle = step * math.floor(math.atan2(y, x) / step + 0.5)
        return math.cos(angle), math.sin(angle)
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > 1e-100 else (1.0, 0.0)


@inline
def _row(contacts: Floats, i: int) -> tuple[Vec, Vec, float, float]:
    normal = contacts[i, 3], contacts[i, 4], contacts[i, 5]
    return vec.row(contacts, i), normal, contacts[i, 6], contacts[i, 7]


@inline
def _exact_reach(contacts: Floats, i: int, direction: Six) -> float:
    """The support value of contact i with its exact cone, which bounds that of any polygon."""
    arm, normal, friction, torsion = _row(contacts, i)
    pull = vec.add(direction[:3], vec.cross(direction[3:], arm))
    slide = vec.scale(vec.cross(pull, normal), friction)
    twist = torsion * vec.dot(direction[3:], normal)
    return vec.dot(pull, normal) + math.sqrt(vec.dot(slide, slide) + twist * twist)


@inline
def contact_wrench(wrenches: WrenchSet, i: int, x: float, y: float, twist: float) -> Six:
    """The wrench of contact i at unit normal force.

    The loads along its two tangents and about its normal are fractions of their limits.
    """
    arm, normal, friction, torsion = _row(wrenches.contacts, i)
    first, second = _tangents(normal)
    force = vec.along(normal, vec.along(vec.scale(first, x), second, y), friction)
    return force + vec.along(vec.cross(arm, force), normal, torsion * twist)


@inner
def contact_support(wrenches: WrenchSet, i: int, direction: Six) -> Six:
    """The wrench of contact i, at unit normal force, that reaches farthest in a direction.

    A soft contact's polygon is repeated on rings of latitude, about as far apart as its corners.
    """
    arm, normal, friction, torsion = _row(wrenches.contacts, i)
    pull = vec.add(direction[:3], vec.cross(direction[3:], arm))
    first, second = _tangents(normal)
    x, y = friction * vec.dot(pull, first), friction * vec.dot(pull, second)
    cos, sin = _farthest_on_circle(x, y, wrenches.edges)
    slide, twist = 1.0, 0.0
    if torsion > 0.0 and wrenches.contacts.shape[1] > 8:
        spin, ring = torsion * vec.dot(direction[3:], normal), wrenches.contacts[i, 8]
        ring_cos, ring_sin = _farthest_on_circle(x, y, 5)
        lift, level = math.sqrt(1.0 - ring * ring), x * cos + y * sin
        between = ring * (x * ring_cos + y * ring_sin) + lift * abs(spin)
        if abs(spin) > max(level, between):
            slide, twist = 0.0, math.copysign(1.0, spin)
        elif between > level:
            slide, twist, cos, sin = ring, math.copysign(lift, spin), ring_cos, ring_sin
    elif torsion > 0.0:
        slide, twist = _farthest_on_circle(
            x * cos + y * sin,
            torsion * vec.dot(direction[3:], normal),
            (wrenches.edges + 3) // 4 * 4,
        )
    return contact_wrench(wrenches, i, slide * cos, slide * sin, twist)


@inner
def support(wrenches: WrenchSet, direction: Six) -> Six:
    """A wrench of the set that reaches farthest in a direction. There must be a contact."""
    contacts = wrenches.contacts
    if wrenches.summed:
        total = six.ZERO
        for i in range(wrenches.size):
            if _exact_reach(contacts, i, direction) > 0.0:
                wrench = contact_support(wrenches, i, direction)
                if six.dot(wrench, direction) > 0.0:
                    total = six.along(total, wrench, 1.0)
        return total

    leader, farthest = 0, -math.inf
    for i in range(wrenches.size):
        reach = _exact_reach(contacts, i, direction)
        leader = i if reach > farthest else leader
        farthest = max(reach, farthest)
    best = contact_support(wrenches, leader, direction)
    if wrenches.edges != EXACT:
        farthest = six.dot(best, direction)
        for i in range(wrenches.size):
            if i != leader and _exact_reach(contacts, i, direction) > farthest:
                wrench = contact_support(wrenches, i, direction)
                if six.dot(wrench, direction) > farthest:
                    best, farthest = wrench, six.dot(wrench, direction)
    return best
