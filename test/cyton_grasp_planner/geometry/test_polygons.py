import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.polygons import triangulate


def test_triangles_cover_star_shaped_polygons_exactly():
    rng = np.random.default_rng(0)
    sizes, outlines, normals, area = rng.integers(4, 14, 60), [], [], 0.0
    for size in sizes:
        angles = (np.arange(size) + rng.uniform(0, 0.9, size)) * 2 * np.pi / size
        x, y = rng.uniform(0.1, 1, size) * [np.cos(angles), np.sin(angles)]
        area += (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
        turn = Rotation.from_quat(rng.normal(size=4))
        outlines.append(turn.apply(np.column_stack([x, y, 0 * x])))
        normals += [turn.apply([0, 0, 1])] * (size - 2)
    points = np.vstack(outlines)
    mesh = Mesh(points, triangulate(points, np.arange(len(points)), sizes))
    assert mesh.areas.sum() == pytest.approx(area)
    np.testing.assert_allclose(mesh.normals, normals, atol=1e-9)


def test_a_u_shape_keeps_its_notch():
    outline = [(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    points = np.array([(x, y, 0.0) for x, y in outline])
    assert Mesh(points, triangulate(points, np.arange(9), np.array([9]))).areas.sum() == 7
