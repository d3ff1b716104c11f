"""The compiled distance and contact kernels, against python-fcl and closed forms."""

from itertools import combinations

import fcl
import numpy as np
import pytest

from cyton_grasp_planner.collision.parts import Part
from cyton_grasp_planner.collision.proximity import Posed, gap_between
from cyton_grasp_planner.collision.queries import collides, distance
from cyton_grasp_planner.collision.solids import forest_of
from cyton_grasp_planner.formats.load import load_body, load_robot
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position, from_rpy
from cyton_grasp_planner.grasping.evaluate import evaluate_grasp
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Shape, Sphere, Surface
from cyton_grasp_planner.tolerances import CONTACT_SPACING, PAD_GIVE, SKIN


def _fcl(mesh):
    model = fcl.BVHModel()
    model.beginModel(len(mesh.vertices), len(mesh.faces))
    model.addSubModel(np.array(mesh.vertices), np.array(mesh.faces))
    model.endModel()
    return lambda pose: fcl.CollisionObject(model, fcl.Transform(pose[:3, :3], pose[:3, 3]))


def _gap(a, pose, b):
    """By the kernels alone: convex meshes are single pieces, and there is no inside test."""
    first, second = (Part(np.eye(4), m, forest_of([[Shape(Surface(m))]])) for m in (a, b))
    return gap_between(Posed(first, pose), Posed(second, np.eye(4)))


def test_random_convex_pieces_match_fcl():
    rng, apart = np.random.default_rng(0), 0
    for _ in range(200):
        clouds = [rng.normal(size=(rng.integers(4, 40), 3)) for _ in range(2)]
        a, b = (Mesh(c * 10 ** rng.uniform(-3, -1, 3), np.empty((0, 3))).hull for c in clouds)
        pose = from_rpy(rng.normal(0, 0.06, 3), rng.uniform(-3, 3, 3))
        gap, expected = _gap(a, pose, b), fcl.distance(_fcl(a)(pose), _fcl(b)(np.eye(4)))
        if gap.distance == 0:  # To FCL these are only surfaces, so check the shared point.
            for hull in (a.transformed(pose), b):
                heights = (gap.point_a - hull.vertices[hull.faces[:, 0]]) * hull.normals
                assert heights.sum(axis=1).max() < 1e-9
        else:
            apart += 1
            assert gap.distance == pytest.approx(expected, abs=1e-9)
    assert 50 < apart < 190


@pytest.mark.parametrize("gap", [1e-8, SKIN, 0.01])
def test_parallel_faces_and_edges_keep_their_distance_and_direction(gap):
    rng, cube = np.random.default_rng(0), Box((0.1, 0.1, 0.1)).mesh
    for _ in range(40):
        frame = from_rpy((0, 0, 0), rng.uniform(-3, 3, 3))
        x, y = rng.choice([0, 0.05, 0.1, 0.0123], 2)
        yaw = rng.choice([0, 1e-9, np.pi / 2]) if max(x, y) < 0.1 else 0
        pose = frame @ from_rpy((x, y, 0.1 + gap), (0, 0, yaw))
        found = _gap(cube, pose, cube.transformed(frame))
        assert found.distance == pytest.approx(gap, abs=1e-10)
        assert found.normal @ frame[:3, 2] == pytest.approx(-1, abs=1e-4)


@pytest.mark.parametrize("width", [0.0, 1e-15, 1e-9])
def test_degenerate_triangles_are_segments_and_points(width):
    rng, faces = np.random.default_rng(0), np.array([[0, 1, 2]])
    needle = Mesh(np.array([[-1, 0, 0], [1, 0, 0], [0.3, width, 0]]), faces)
    point = Mesh(np.eye(3) * width, faces)
    for _ in range(30):
        height, yaw = rng.uniform(1e-4, 1), rng.choice([0, 1e-8, 0.7, np.pi / 2])
        pose = from_rpy((rng.uniform(-0.9, 0.9), 0, height), (rng.uniform(-3, 3), 0, yaw))
        for thing in (needle, point):
            assert distance(thing, pose, needle).distance == pytest.approx(height, abs=1e-8)


def test_scans_match_fcl(shared):
    names = ("ycb/power_drill.obj", "ycb/scissors.stl")
    a, b = (load_body(shared / "data/objects" / name).mesh for name in names)
    rng, place_a, still, apart = np.random.default_rng(0), _fcl(a), _fcl(b)(np.eye(4)), 0
    for _ in range(60):
        pose = from_rpy(rng.normal(0, 0.04, 3), rng.uniform(-3, 3, 3))
        expected = max(fcl.distance(place_a(pose), still), 0)
        assert distance(a, pose, b).distance == pytest.approx(expected, abs=1e-9)
        assert collides(a, pose, b) == (expected == 0)
        apart += expected > 0
    assert 10 < apart < 55


@pytest.mark.parametrize(("yaw", "shift"), [(0, 0), (0, 0.13), (0.4, 0), (np.pi / 4, 0)])
def test_a_small_flat_pad_on_a_large_box_has_distinct_contacts_that_lie_on_it(yaw, shift):
    hand, half = load_robot("cyton_gripper", visuals=False), 0.008
    slab = Body("slab", (Shape(Box((2 * half, 0.5, 0.5))),))
    # The fingers straddle the slab's edge or, at a yaw, its corner, where its triangles meet.
    edge = (0, shift, -0.25) if not yaw else (0, 0.25, -0.25)
    bite = link_pose(hand, hand.rest, "tool")[2, 3] - 0.005
    slab_from_hand = from_rpy(edge, (yaw, 0, 0)) @ from_position((0, 0, -bite))
    grasp = evaluate_grasp(hand, slab, slab_from_hand)
    posture = hand.posture(grasp.joints)
    for finger in ("left_finger", "right_finger"):
        points = [c.position for c in grasp.contacts if c.link == finger]
        assert len(points) >= 3
        pad = Body(finger, hand.link(finger).collisions)
        pose = link_pose(hand, posture, finger, grasp.object_from_hand)
        for point in points:
            assert half - PAD_GIVE < abs(point[0]) < half + 1e-9
            assert (np.abs(point) - (half, 0.25, 0.25)).max() == pytest.approx(0, abs=1e-9)
            on_pad = distance(Sphere(1e-9), from_position(point), pad, pose).distance
            assert on_pad < PAD_GIVE
        assert (
            min(np.linalg.norm(np.subtract(*p)) for p in combinations(points, 2)) >= CONTACT_SPACING
        )
