import json

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.bench.capsules import gradient_error, scipy_volume
from cyton_grasp_planner.collision import capsules
from cyton_grasp_planner.collision.signed import signed_distance
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.capsule import Capsule
from cyton_grasp_planner.geometry.capsule_fit import least_squares_capsule, smallest_capsule
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position, from_rpy
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere
from support.arms import panda

POSE = from_rpy((0.1, -0.2, 0.05), (0.3, -0.8, 2.0))
RING = trimesh.creation.torus(0.6, 0.25, 16, 10)
SHAPES = {
    "segment": Capsule([[0, 0, -0.5], [0.1, 0, 0.5]]),
    "capsule": Capsule([[0, 0, -0.5], [0.1, 0, 0.5]], 0.3),
    "box": Box((1.0, 0.7, 0.4)),
    "sphere": Sphere(0.5),
    "cylinder": Cylinder(0.4, 0.9),
    "ring": Mesh(RING.vertices, RING.faces),
    "sheet": Mesh([[-1, -1, 0], [1, -1, 0.1], [1, 1, 0], [-1, 1, 0.3]], [[0, 1, 2], [0, 2, 3]]),
}


def segments(count):
    rng = np.random.default_rng(0)
    starts = rng.uniform(-0.7, 0.7, (count, 1, 3))
    return starts + rng.normal(size=(count, 2, 3)) * rng.uniform(0.02, 0.5, (count, 1, 1))


def assert_smallest(points):
    capsule = smallest_capsule(points)
    assert capsule.distances(points).max() <= 0
    assert capsule.volume <= least_squares_capsule(points).volume
    assert capsule.volume < 1.01 * scipy_volume(points, 6)


@pytest.mark.parametrize("sides", [(1, 1, 1), (3, 1, 0.5), (2, 2, 0.05), (40, 1, 1)])
def test_a_cloud_gets_the_capsule_that_scipy_finds(sides):
    assert_smallest(np.random.default_rng(0).exponential(sides, (30, 3)) @ POSE[:3, :3] + 5)


@pytest.mark.parametrize("link", ["panda_link0", "panda_link5", "panda_hand"])
def test_a_link_gets_the_capsule_that_scipy_finds(shared, link):
    assert_smallest(panda(shared).link(link).collisions[0].mesh.vertices)


def test_points_on_a_capsule_give_it_back():
    known = Capsule([[1, 2, 3], [1.3, 2.1, 2.8]], 0.07)
    assert np.abs(known.distances(known.mesh.vertices)).max() < 1e-12
    assert smallest_capsule(known.mesh.vertices).volume == pytest.approx(known.volume, rel=2e-3)


@pytest.mark.parametrize(
    ("points", "volume"),
    [([[1, 2, 3]], 0), ([[0, 0, 0], [1, 1, 1], [3, 3, 3]], 0), (np.eye(3), 2.28)],
)
def test_points_that_span_no_volume_are_held(points, volume):
    capsule = smallest_capsule(points)
    assert capsule.distances(points).max() <= 0
    assert capsule.volume <= volume + 1e-20


def test_round_shapes_are_held_whole_and_a_damaged_cache_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(capsules, "cache_dir", lambda: tmp_path)
    balls = [Shape(Sphere(0.1), from_position((x, 0, 0))) for x in (0, 0.5)]
    fitted = capsules.capsule_around([*balls, Shape(Cylinder(0.05, 0.1))])
    assert (fitted.length, fitted.radius) == pytest.approx((0.5, 0.1), abs=1e-6)
    (path,) = tmp_path.glob("capsules/*")
    for damage in ("{", "[]", json.dumps({"ends": [[0, 0, 0]] * 2, "radius": 0.01})):
        path.write_text(damage)
        assert capsules.capsule_around([*balls, Shape(Cylinder(0.05, 0.1))]).volume == fitted.volume
    monkeypatch.setattr(capsules, "smallest_capsule", None)
    assert capsules.capsule_around([*balls, Shape(Cylinder(0.05, 0.1))]).volume == fitted.volume


@pytest.mark.parametrize("name", SHAPES)
def test_gradients_match_finite_differences(name):
    probes, other = [Capsule(ends, 0.1) for ends in segments(60)], SHAPES[name]
    assert max(gradient_error(probe, other) for probe in probes) < 1e-3
    assert {signed_distance(probe, other).distance < 0 for probe in probes} == {True, False}
    for probe in probes[:20]:
        twist, moved = np.random.default_rng(1).normal(0, 1e-7, 6), POSE.copy()
        moved[:3, :3] = Rotation.from_rotvec(twist[3:]).as_matrix() @ POSE[:3, :3]
        moved[:3, 3] += twist[:3]
        here, there = signed_distance(probe, other, POSE), signed_distance(probe, other, moved)
        assert there.distance - here.distance == pytest.approx(here.by_twist @ twist, abs=1e-10)


def test_two_capsules_match_dense_sampling_either_way_round():
    for first, second in segments(60).reshape(-1, 2, 2, 3):
        one, other = Capsule(first, 0.2), Capsule(second, 0.3)
        found, sampled = signed_distance(one, other), other.distances(np.linspace(*first, 5000))
        assert found.distance == pytest.approx(sampled.min() - 0.2, abs=1e-5)
        np.testing.assert_allclose(
            found.by_other_ends, signed_distance(other, one).by_ends, atol=1e-9
        )


@pytest.mark.parametrize(
    "ends", [[[0, -1, 0], [0, 1, 0]], [[-2, 0, 0], [0.5, 0, 0]], [[0, 0, 0]] * 2]
)
def test_axes_that_meet_still_have_a_way_apart(ends):
    other = Capsule([[-1, 0, 0], [1, 0, 0]], 0.2)
    found = signed_distance(Capsule(ends, 0.1), other)
    assert found.distance == pytest.approx(-0.3)
    freed = Capsule(np.add(ends, 0.3 * found.by_ends.sum(axis=0)), 0.1)
    assert signed_distance(freed, other).distance == pytest.approx(0, abs=1e-12)


def test_depth_in_a_convex_mesh_is_the_shortest_move_out():
    hull = Mesh(np.random.default_rng(2).normal(0, 0.5, (30, 3)), np.empty((0, 3))).hull
    depths = []
    for ends in segments(60):
        difference = (hull.vertices[:, None] - ends).reshape(-1, 3)
        if (depth := ConvexHull(difference).equations[:, 3].max()) < 0:
            assert signed_distance(Capsule(ends), hull).distance == pytest.approx(depth, abs=1e-9)
            depths.append(depth)
    assert len(depths) > 20


def test_distance_to_a_ring_is_the_least_along_the_segment():
    for ends in segments(25):
        points = np.linspace(*ends, 60)
        pairs = np.tile(RING.triangles, (60, 1, 1)), points.repeat(len(RING.faces), axis=0)
        apart = np.linalg.norm(trimesh.triangles.closest_point(*pairs) - pairs[1], axis=1)
        a, b, c = (RING.triangles - points[:, None, None]).transpose(2, 0, 1, 3)
        a, b, c = (v / np.linalg.norm(v, axis=2, keepdims=True) for v in (a, b, c))
        angles = np.arctan2((a * np.cross(b, c)).sum(2), 1 + (a * b + b * c + c * a).sum(2))
        least = (apart.reshape(60, -1).min(1) * np.where(angles.sum(1) > np.pi, -1, 1)).min()
        found = signed_distance(Capsule(ends), SHAPES["ring"]).distance
        assert least - Capsule(ends).length / 118 <= found <= least + 1e-9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Capsule([[0, 0, 0]]), "two finite points"),
        (lambda: Capsule(np.zeros((2, 3)), -1), "radius"),
        (lambda: smallest_capsule(np.empty((0, 3))), "at least one"),
        (lambda: smallest_capsule([[0, 0, np.nan]]), "finite"),
        (lambda: signed_distance(SHAPES["capsule"], "mug"), "Mesh"),
        (lambda: signed_distance(SHAPES["box"], SHAPES["box"]), "Capsule"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
