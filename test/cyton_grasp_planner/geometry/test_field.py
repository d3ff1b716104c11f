import numpy as np
import pytest

from cyton_grasp_planner.geometry.field import build_field
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_rpy, invert, transform_points
from cyton_grasp_planner.geometry.spheres import inner_spheres
from cyton_grasp_planner.model.shapes import Box

HALF = np.array([0.03, 0.02, 0.01])
BOX = Box(tuple(2 * HALF)).mesh


def box_distance(points):
    excess = np.abs(points) - HALF
    return np.linalg.norm(np.maximum(excess, 0), axis=-1) + np.minimum(excess.max(axis=-1), 0)


@pytest.mark.parametrize("mixed_winding", [False, True])
def test_the_field_of_a_turned_box_is_its_signed_distance(mixed_winding):
    pose, faces = from_rpy([0.3, -0.2, 0.1], [0.4, 0.5, 0.6]), np.array(BOX.faces)
    if mixed_winding:
        faces[::2] = faces[::2, ::-1]
    mesh = Mesh(BOX.vertices, faces).transformed(pose)
    field = build_field(mesh, mesh.bounds + np.array([[-0.01], [0.01]]), 30_000)
    centers = np.moveaxis(np.indices(field.cells.shape[:3]), 0, -1) * field.spacing + field.origin
    truth = box_distance(transform_points(invert(pose), centers))
    assert np.abs(field.cells[..., 3] - truth).max() < 0.5 * field.spacing
    feet = centers - field.cells[..., :3] * field.cells[..., 3:]
    assert np.abs(box_distance(transform_points(invert(pose), feet))).max() < 1e-6


def test_an_open_box_has_no_inside():
    lidless = Mesh(BOX.vertices, BOX.faces[BOX.normals[:, 2] < 0.5])
    assert build_field(lidless, 1.5 * BOX.bounds, 10_000).cells[..., 3].min() >= 0


def test_inner_spheres_stay_inside_and_come_near_most_of_the_surface():
    points, normals = BOX.sample(1500)
    spheres = inner_spheres(points, normals, 0.003, 60)
    bulges = box_distance(spheres[:, :3]) + spheres[:, 3]
    spacing = np.sqrt(BOX.areas.sum() / len(points))  # A sphere can pass between samples.
    assert np.median(bulges) < 0.1 * spacing and bulges.max() < spacing
    gaps = np.linalg.norm(points[:, None] - spheres[:, :3], axis=2) - spheres[:, 3]
    assert (gaps.min(axis=1) < 0.003).mean() > 0.9
