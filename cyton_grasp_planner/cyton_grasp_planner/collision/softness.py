"""How much twist a soft contact resists, from Young's modulus and the curvature of both sides."""

import math

from cyton_grasp_planner.collision.walk import piece_points
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import STACK, Forest, box_frame
from cyton_grasp_planner.geometry.vec import (
    ZERO,
    Frame,
    Vec,
    add,
    along,
    cross,
    dot,
    load,
    perpendicular,
    row,
    scale,
    sub,
    unapply,
    unrotate,
)
from cyton_grasp_planner.jit import inline, inner, stack_ints, tight

_LOAD, _LAYER = 5.0, 0.003  # [N] and [m]: the push, and the elastic layer, that GraspIt! assumes.
_FLAT = 0.02  # [m] The radius taken along a direction with no curvature.
_LONGEST_ARM = 0.005  # [m] Two surfaces that nearly fit would give a patch wider than a finger.


@inline
def patch_radius(youngs: float) -> float:
    """[m] The neighbourhood of a soft contact, for a modulus in Pa."""
    return float(0.4 * youngs**-0.333)


@inner
def _curvature(
    forest: Forest, root: int, point: Vec, east: Vec, up: Vec, north: Vec, radius: float
) -> Vec:
    """(a, b, c) of the paraboloid a x^2 + b y^2 + c x y by which the vertices near fall away."""
    first = second = third = heights = sums = ZERO
    count, drop = 1e-30, 0.0
    nodes, top = stack_ints(STACK), 1
    nodes[0] = root
    while top:
        top -= 1
        node = forest.nodes[nodes[top]]
        x, y, z = unapply(box_frame(node), point)
        if max(abs(x) - node.half[0], abs(y) - node.half[1], abs(z) - node.half[2]) > radius:
            continue
        if node.child >= 0:
            nodes[top], nodes[top + 1] = node.child, node.child + 1
            top += 2
            continue
        corners = piece_points(forest, ~node.child)
        for i in range(len(corners)):
            offset = scale(sub(row(corners, i), point), 1.0 / radius)
            if dot(offset, offset) < 1.0:
                x, y = dot(offset, east), dot(offset, north)
                terms = x * x, y * y, x * y
                first, second = along(first, terms, terms[0]), along(second, terms, terms[1])
                third, fall = along(third, terms, terms[2]), -dot(offset, up)
                heights, sums = along(heights, terms, fall), add(sums, terms)
                count, drop = count + 1.0, drop + fall
    # The point may lie off this surface by the gap, so the height of the apex is fitted too.
    first, second = along(first, sums, -sums[0] / count), along(second, sums, -sums[1] / count)
    third, heights = along(third, sums, -sums[2] / count), along(heights, sums, -drop / count)
    determinant = dot(first, cross(second, third))
    if determinant <= 1e-4 * (first[0] + second[1]) ** 3 or determinant < 1e-12:  # Too few to fit.
        return ZERO
    solution = (
        dot(heights, cross(second, third)),
        dot(first, cross(heights, third)),
        dot(first, cross(second, heights)),
    )
    return scale(solution, 1.0 / (determinant * radius))


@inner
def torsion_arm(
    links: Forest, link: int, pose: Frame, target: Forest, point: Vec, normal: Vec, youngs: float
) -> float:
    """[m] The twist that a contact resists, for each unit of its tangent force limit.

    The link's `pose`, the point and the unit normal into the target are in the target's frame.
    """
    east, radius = perpendicular(normal), patch_radius(youngs)
    north = cross(normal, east)
    own = unrotate(pose, east), unrotate(pose, normal), unrotate(pose, north)
    a, b, c = along(
        _curvature(target, 0, point, east, scale(normal, -1.0), north, radius),
        _curvature(links, links.roots[link], unapply(pose, point), own[0], own[1], own[2], radius),
        1.0,
    )
    spread, product = math.hypot(a - b, c), 1.0
    for curvature in (a + b + spread, a + b - spread):
        product *= 1.0 / curvature if curvature > 1.0 else _FLAT
    depth = math.sqrt(_LOAD * _LAYER / (math.pi * youngs * math.sqrt(product)))
    return min(8.0 / 15.0 * math.sqrt(2.0 * depth * math.sqrt(product)), _LONGEST_ARM)


@tight
def soft_patch(
    links: Forest, link: int, pose: Floats, target: Forest, point: Vec, normal: Vec, youngs: float
) -> tuple[float, float]:
    """`torsion_arm` for a pose (4, 4), and `patch_radius`."""
    return torsion_arm(links, link, load(pose), target, point, normal, youngs), patch_radius(youngs)
