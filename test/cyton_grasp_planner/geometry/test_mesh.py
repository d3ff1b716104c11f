import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_rpy

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


@pytest.fixture
def ring():
    shape = trimesh.creation.torus(0.05, 0.02).apply_scale([1, 2, 3])
    return shape.apply_transform(from_rpy([100, -2, 3], [0.3, 0.2, 0.1]))


def test_measures_of_a_far_off_solid_match_trimesh(ring):
    mesh = Mesh(ring.vertices, ring.faces)
    assert mesh.is_solid
    assert_allclose([mesh.volume, mesh.areas.sum()], [ring.volume, ring.area])
    assert_allclose(mesh.center_of_mass, ring.center_mass, atol=1e-8)
    assert_allclose(mesh.unit_inertia, ring.moment_inertia / ring.mass, atol=1e-7)
    assert_allclose(mesh.normals, ring.face_normals, atol=1e-9)
    assert mesh.hull.is_solid and mesh.hull.volume == pytest.approx(ring.convex_hull.volume)


def test_an_open_or_mixed_surface_is_measured_by_its_hull(ring):
    mixed = np.vstack([ring.faces[:1, ::-1], ring.faces[1:]])
    for faces in (ring.faces[1:], mixed):
        mesh = Mesh(ring.vertices, faces)
        assert not mesh.is_solid and mesh.volume == pytest.approx(ring.convex_hull.volume)
    assert Mesh(ring.vertices, ring.faces[:, ::-1]).volume == pytest.approx(ring.volume)


def test_a_flat_mesh_still_has_a_centre():
    assert_allclose(Mesh.clean(TRIANGLE, [0, 1, 2]).center_of_mass, [1 / 3, 1 / 3, 0], atol=1e-4)


def test_cleaning_welds_seams_and_drops_what_is_unused(ring):
    soup = np.vstack([ring.triangles.reshape(-1, 3), [[9, 9, 9]]])
    faces = np.vstack([np.arange(len(soup) - 1).reshape(-1, 3), [[0, 0, 1]]])
    mesh = Mesh.clean(soup, faces)
    assert (len(mesh.vertices), len(mesh.faces)) == (len(ring.vertices), len(ring.faces))
    assert mesh.is_solid and not mesh.vertices.flags.writeable


@pytest.mark.parametrize(
    ("vertices", "faces", "message"),
    [
        (TRIANGLE, [], "no triangles"),
        (TRIANGLE, [0, 1], "in threes"),
        (TRIANGLE, [0, 1, 3], "there are 3 vertices"),
        (TRIANGLE, [0, 1, -1], "face 0"),
        (TRIANGLE, [0, 1, 1], "any area"),
        ([*TRIANGLE[:2], [0, np.inf, 0]], [0, 1, 2], "vertex 2"),
        (TRIANGLE, np.broadcast_to(np.arange(3), (5_000_001, 3)), "past the limit"),
    ],
)
def test_bad_arrays_are_named(vertices, faces, message):
    with pytest.raises(InputError, match=f"^part: .*{message}"):
        Mesh.clean(vertices, faces, "part")


def test_joined_and_mirrored_meshes_face_outward():
    box = trimesh.creation.box(bounds=[[1, 0, 0], [2, 1, 1]])
    mesh = Mesh(box.vertices, box.faces)
    pair = Mesh.join([mesh, mesh.scaled([-2, 1, 1])])
    assert pair.volume == pytest.approx(3)
    assert_allclose(pair.center_of_mass, [-1.5, 0.5, 0.5])
    assert mesh.digest == Mesh(box.vertices, box.faces).digest != pair.digest


def test_samples_lie_on_the_faces_in_proportion_to_area():
    box = trimesh.creation.box([1, 2, 3])
    points, normals = Mesh(box.vertices, box.faces).sample(1100)
    assert_allclose((points * normals).sum(axis=1), np.abs(normals) @ [0.5, 1, 1.5])
    assert_allclose(np.abs(normals).sum(axis=0), [600, 300, 200], atol=4)
