"""The 4x4 matrices of the Inventor and VRML nodes that move, turn or scale what follows."""

import math

import numpy as np

from cyton_grasp_planner.formats.graspit.nodes import Node
from cyton_grasp_planner.geometry.arrays import Floats

PLACEMENTS = ("Transform", "Translation", "Rotation", "RotationXYZ", "Scale", "MatrixTransform")


def turn(x: float, y: float, z: float, angle: float) -> Floats:
    """A rotation [rad] about an axis of any length. One of no length turns nothing."""
    matrix = np.eye(4)
    if angle and (length := math.hypot(x, y, z)) > 1e-30:
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) / length
        matrix[:3, :3] += math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
    return matrix


def shift(offset: Floats) -> Floats:
    """A translation."""
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def placement(node: Node) -> Floats:
    """The matrix of one of the `PLACEMENTS`; raises `InputError`."""
    if node.kind == "MatrixTransform":
        matrix = node.vector("matrix", *np.eye(4).ravel()).reshape(4, 4).T
        if np.abs(matrix[3, :3]).max() > 1e-6 or abs(matrix[3, 3]) < 1e-9:
            raise node.at("matrix").error("the matrix is not affine; its last row is the shift")
        return np.vstack([matrix[:3] / matrix[3, 3], [0, 0, 0, 1]])
    if node.kind == "RotationXYZ":
        axis = node.choice("axis", ("X", "Y", "Z"), "X")[0]
        return turn(axis == "X", axis == "Y", axis == "Z", node.number("angle", 0))
    center = node.vector("center", 0, 0, 0)
    matrix = shift(node.vector("translation", 0, 0, 0) + center)
    matrix = matrix @ turn(*node.vector("rotation", 0, 0, 1, 0))
    scale = node.vector("scale" if "scale" in node.fields else "scaleFactor", 1, 1, 1)
    axes = turn(*node.vector("scaleOrientation", 0, 0, 1, 0))
    return np.asarray(matrix @ axes @ np.diag([*scale, 1.0]) @ axes.T @ shift(-center))
