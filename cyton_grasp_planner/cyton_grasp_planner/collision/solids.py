"""Turns the model's shapes into trees that the collision kernels take."""

import math
from collections.abc import Sequence

import numpy as np

from cyton_grasp_planner.geometry.forest import Forest, Tree, build_forest
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.shapes import Shape, Surface
from cyton_grasp_planner.tolerances import CONVEXITY


def is_convex(mesh: Mesh) -> bool:
    """Whether the mesh is a solid that fills its convex hull."""
    if not mesh.is_solid:
        return False
    hull = mesh.hull
    return bool(abs(hull.volume - mesh.volume) < 0.1 * CONVEXITY * np.sum(hull.areas))


def tree_of(shapes: Sequence[Shape], max_corners: float = math.inf) -> Tree:
    """Convex shapes of up to `max_corners` vertices as solids, and the rest as triangles."""
    solids, surfaces = [], []
    for shape in shapes:
        mesh, primitive = shape.mesh, not isinstance(shape.geometry, Surface)
        if len(mesh.vertices) <= max_corners and (primitive or is_convex(mesh)):
            solids.append(mesh if primitive else mesh.hull)
        else:
            surfaces.append(mesh)
    return Tree(solids, surfaces)


def forest_of(groups: Sequence[Sequence[Shape]], max_corners: float = 500) -> Forest:
    """One tree for each group of shapes, in their owner's frame.

    A solid is the faster against a few large pieces. Against a dense mesh, a rounded solid is slow,
    because its one box is loose; lower `max_corners` then.
    """
    return build_forest([tree_of(shapes, max_corners) for shapes in groups])
