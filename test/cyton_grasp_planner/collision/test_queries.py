"""Static queries, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.collision.parts import parts_of
from cyton_grasp_planner.collision.queries import collides, distance
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import IDENTITY, from_rpy, invert, transform_points
from cyton_grasp_planner.geometry.pose import from_position as at
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere, Surface

CUBE = Box((1.0, 1.0, 1.0))
CRUMB = Box((0.005, 0.005, 0.005))
BALL = Sphere(0.5).mesh


@pytest.mark.parametrize(
    ("thing", "reach", "error"),
    [
        (Sphere(0.25), 0.25, 1e-9),
        (Cylinder(0.1, 0.3), 0.1, 3.1e-5),
        (Box((0.2, 0.2, 0.2)), 0.1 * (np.cos(0.3) + np.sin(0.3)), 1e-9),
        (Box((0.2, 0.2, 0.2)).mesh, 0.1 * (np.cos(0.3) + np.sin(0.3)), 1e-9),
    ],
)
@pytest.mark.parametrize("wall", [CUBE, CUBE.mesh])
def test_distance_to_a_wall_is_the_closed_form_and_never_more(thing, reach, error, wall):
    frame = from_rpy((300, -20, 5), (0.3, 1.1, -2))
    pose, gap = frame @ from_rpy((1, 0.1, 0), (0, 0, 0.3)), 0.5 - reach
    found = distance(thing, pose, wall, frame)
    assert gap - error <= found.distance <= gap + 1e-9
    on_a, on_b = transform_points(invert(frame), [found.point_a, found.point_b])
    assert_allclose(on_a - on_b, (found.distance, 0, 0), atol=1e-8)
    assert on_b[0] == pytest.approx(0.5)
    assert collides(thing, pose, wall, frame, clearance=gap + 1e-6)
    assert not collides(thing, pose, wall, frame, clearance=gap - 1e-4)


def test_a_body_is_as_near_as_its_nearest_shape():
    body = Body("dumbbell", (Shape(Sphere(0.1), at((-1, 0, 0))), Shape(CUBE, at((1, 0, 0)))))
    assert distance(Sphere(0.1), at((-0.4, 0, 0)), body).distance == pytest.approx(0.4)
    assert distance(Sphere(0.1), at((0.1, 0, 0)), body).distance == pytest.approx(0.3)


@pytest.mark.parametrize("a", [CUBE, CUBE.mesh])
@pytest.mark.parametrize("b", [CUBE, CUBE.mesh])
def test_on_overlap_the_point_is_in_both(a, b):
    rng = np.random.default_rng(0)
    poses = [from_rpy(rng.uniform(-0.5, 0.5, 3), rng.uniform(-3, 3, 3)) for _ in range(30)]
    for pose in [*poses, at((1, 0.5, 0.25)), at((1, 1, 1)), IDENTITY]:
        found = distance(a, pose, b)
        assert found.distance == 0
        assert np.abs(found.point_b).max() <= 0.5 + 1e-9
        assert np.abs(transform_points(invert(pose), found.point_a)).max() <= 0.5 + 1e-9
        assert collides(a, pose, b)


def test_a_cube_wholly_inside_the_tennis_ball_collides(shared):
    ball = load_body(shared / "data/objects/ycb/tennis_ball.stl")
    middle = ball.mesh.bounds.mean(axis=0)
    for cube in (CRUMB, CRUMB.mesh):
        assert collides(cube, at(middle), ball)
        assert collides(ball, IDENTITY, cube, at(middle))
        found = distance(cube, at(middle), ball)
        assert found.distance == 0
        assert np.abs(found.point_b - middle).max() < 0.00251
        assert not collides(cube, at(middle + 0.028), ball)  # In a corner of its bounds.


@pytest.mark.parametrize("gap", [1e-6, 0.0, -5e-5])
def test_a_tiny_sphere_touching_a_scan_has_its_points_on_their_own_shapes(shared, gap):
    mesh = load_body(shared / "data/objects/ycb/strawberry.stl").mesh
    pose, radius = from_rpy((1, 2, 3), (0.4, -0.2, 2)), 1e-4
    for way in np.vstack([np.eye(3), -np.eye(3)]):
        tip = mesh.vertices[np.argmax(mesh.vertices @ way)]
        center = transform_points(pose, tip + (radius + gap) * way)
        one = distance(Sphere(radius), at(center), mesh, pose)
        other = distance(mesh, pose, Sphere(radius), at(center))
        for on_sphere, on_mesh in ((one.point_a, one.point_b), (other.point_b, other.point_a)):
            assert np.linalg.norm(on_sphere - center) == pytest.approx(radius + min(gap, 0))
            if gap >= 0:
                assert_allclose(on_mesh, transform_points(pose, tip), atol=1e-9)
        assert one.distance == pytest.approx(max(gap, 0), abs=1e-12)
        assert collides(Sphere(radius), at(center), mesh, pose) == (gap <= 0)


def _flawed_balls():
    rng, (points, faces) = np.random.default_rng(0), (BALL.vertices, BALL.faces)
    flips = rng.random((len(faces), 1)) < 0.5
    loose = points[faces].reshape(-1, 3) + rng.normal(0, 1e-7, (faces.size, 3))
    walls = np.array([[i, i + 130, i + 260] for i in range(0, 130, 30)])
    return {
        "mixed winding": Mesh(points, np.where(flips, faces[:, ::-1], faces)),
        "inside out": Mesh(points, faces[:, ::-1]),
        "holes": Mesh(points, np.delete(faces, np.s_[::150], axis=0)),
        "inner walls": Mesh(points, np.vstack([faces, walls])),
        "two-sided": Mesh(points, np.vstack([faces, faces[:, ::-1]])),
        "cracks": Mesh(loose, np.arange(faces.size).reshape(-1, 3)),
        "overlapping bodies": Mesh.join([BALL, BALL.transformed(at((0.01, 0, 0)))]),
        "a body afar": Mesh.join([BALL, BALL.transformed(at((5, 0, 0)))]),
    }


@pytest.mark.parametrize("flaw", _flawed_balls())
def test_the_inside_test_survives(flaw):
    mesh = _flawed_balls()[flaw]
    for point in np.random.default_rng(1).uniform(-0.5, 0.5, (100, 3)):
        if not 0.4 < (radius := np.linalg.norm(point)) < 0.52:
            assert collides(Sphere(1e-4), at(point), mesh) == (radius < 0.5)


def test_any_one_of_a_meshs_bodies_may_be_the_one_inside():
    pair = Mesh.join([CRUMB.mesh.transformed(at((x, 0, 0))) for x in (-3, 0)])
    assert collides(pair, IDENTITY, BALL)
    assert not collides(pair, at((1.5, 0, 0)), BALL)


def test_open_vessels_are_empty(shared):
    bowl = Mesh(BALL.vertices, BALL.faces[BALL.normals[:, 2] < 0.3])
    assert not collides(CRUMB, at((0, 0, -0.3)), bowl)
    for name in ("gazebo/plastic_cup.dae", "ycb/bowl.obj", "ycb/mug.obj"):
        vessel = load_body(shared / "data/objects" / name)
        assert not collides(CRUMB, at(vessel.mesh.bounds.mean(axis=0)), vessel)


def test_equal_content_is_prepared_once():
    copy = Body.from_mesh(Mesh(BALL.vertices.copy(), BALL.faces.copy()))
    assert parts_of(copy, "a") is parts_of(BALL, "b")
    assert parts_of(Shape(Surface(BALL), at((1, 0, 0))), "a") is not parts_of(BALL, "b")


@pytest.mark.parametrize(
    ("thing", "pose", "message"),
    [
        (CUBE, (0, 0, 0), "world_from_a must be a 4x4"),
        (CUBE, np.full((4, 4), np.nan), "finite"),
        (CUBE, at((1, 2, 3)).T, "transposed"),
        (CUBE, np.diag([2, 2, 2, 1]), "not rigid"),
        (CUBE, at((1e200, 0, 0)), "none past 1e"),
        ("cube.stl", IDENTITY, "a must be a Body"),
        (Sphere(0.0), IDENTITY, "positive"),
        (Mesh(np.eye(3), np.array([[0, 1, 3]])), IDENTITY, "none of its 3 vertices"),
        (Mesh(np.eye(3) * np.nan, np.array([[0, 1, 2]])), IDENTITY, "not finite"),
    ],
)
def test_bad_input_is_named(thing, pose, message):
    with pytest.raises(InputError, match=message):
        distance(thing, pose, CUBE)
