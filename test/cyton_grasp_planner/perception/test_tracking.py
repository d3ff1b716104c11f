"""The tracker, on pictures whose poses are known."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw

from cyton_grasp_planner.bench.tracking import films
from cyton_grasp_planner.bench.tracking.scoring import score
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import difference, from_position, from_rpy, transform_points
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere
from cyton_grasp_planner.perception.camera import Camera
from cyton_grasp_planner.perception.rendering import look_at
from cyton_grasp_planner.perception.tracking import fitting
from cyton_grasp_planner.perception.tracking.pnp import candidate_poses
from cyton_grasp_planner.perception.tracking.samples import CONTOUR, SAMPLE
from cyton_grasp_planner.perception.tracking.symmetry import find_symmetry
from cyton_grasp_planner.perception.tracking.track import State
from cyton_grasp_planner.perception.tracking.tracker import Tracker
from cyton_grasp_planner.perception.tracking.view import View
from support.footage import CAMERA, EYE, body, clip, die_at, photograph


def tracker_of(*names):
    tracker = Tracker()
    for name in names:
        tracker.add(name, body(name).mesh)
    return tracker


def assert_at(track, truth, millimetres=1.0, degrees=3.0):
    assert track.state is State.TRACKING, track.reason
    distance, angle = find_symmetry(body(track.name).mesh).error(track.pose, truth)
    assert distance < millimetres / 1000 and angle < np.radians(degrees)


@pytest.mark.parametrize(("name", "order"), [("d4", 12), ("d6", 24), ("d10", 10), ("d20", 60)])
def test_a_die_has_the_rotation_group_of_its_solid(name, order):
    symmetry = find_symmetry(body(name).mesh)
    assert (len(symmetry.rotations), len(symmetry.axes)) == (order, 0)


@pytest.mark.parametrize(
    ("geometry", "degrees"),
    [(Sphere(0.02), 0), (Cylinder(0.01, 0.05), 10), (Box((0.01, 0.02, 0.04)), 60.8)],
)
def test_a_turn_that_cannot_be_seen_is_no_error(geometry, degrees):
    pose = from_rpy([0, 0, 0], np.radians([190, 0, 0])) @ from_rpy([0, 0, 0], [0, 0, np.pi / 3])
    error = find_symmetry(Shape(geometry).mesh).error(pose, np.eye(4))
    assert np.degrees(error[1]) == pytest.approx(degrees, abs=1)


def test_four_points_give_the_pose_that_projected_them():
    rng = np.random.default_rng(1)
    for _ in range(5):
        points = rng.uniform(-0.03, 0.03, (4, 3))
        pose = from_rpy([0.02, -0.01, 0.3], rng.uniform(-3, 3, 3))
        pixels = CAMERA.project(transform_points(pose, points))
        found, error = candidate_poses(CAMERA, pixels, points)[0]
        assert error < 1e-3 and max(difference(found, pose)) < 1e-4


def test_the_affine_fit_ignores_a_third_of_edges_that_are_wrong():
    rng, samples = np.random.default_rng(0), np.zeros(150, SAMPLE)
    angles = np.linspace(0, 2 * np.pi, 150, endpoint=False)
    samples["across"] = np.column_stack([np.cos(angles), np.sin(angles)])
    samples["pixel"] = pixels = 40 * samples["across"]
    true = np.sum((pixels @ [[0.06, 0.03], [0.02, -0.04]] + (9, -6)) * samples["across"], axis=1)
    samples["kind"], samples["count"], samples["weights"] = CONTOUR, 1, 1.0
    samples["offsets"][:, 0] = true + rng.normal(0, 0.3, 150)
    samples["offsets"][::3, 0] = rng.uniform(-25, 25, 50)
    fitting.fit_affine(samples, 0.0, 0.0, 40.0, 25.0, np.zeros(42))
    assert np.abs(samples["expected"] - true).max() < 0.4


def test_a_box_that_pillow_drew_is_followed_in_grey():
    """No code of ours makes these pictures."""
    box, camera = trimesh.creation.box([0.08, 0.05, 0.03]), Camera(200, 160, 300, 300, 100, 80)
    tracker = Tracker()
    tracker.add("box", Mesh(box.vertices, box.faces))
    tracker.start("box", from_rpy([-0.017, 0.003, 0.31], [0.55, 0.45, 0.2]))
    for frame in range(8):
        pose = from_rpy([0.004 * frame - 0.02, 0, 0.3], [0.5, 0.5 + 0.03 * frame, 0.2])
        seen, image = box.copy().apply_transform(pose), Image.new("L", (1600, 1280), 30)
        for corners, normal in zip(seen.triangles, seen.face_normals, strict=True):
            if normal @ corners[0] < 0:
                fine = 8 * (300 * corners[:, :2] / corners[:, 2:] + (100.5, 80.5))
                shade = int(150 + 90 * normal @ [0.6, -0.5, -0.6])
                ImageDraw.Draw(image).polygon(fine.ravel().tolist(), shade)
        track = tracker.update(View(camera, np.asarray(image.reduce(8))), frame / 30)["box"]
        distance, angle = difference(track.pose, pose)
        assert track.state is State.TRACKING and distance < 0.002 and angle < 0.015


def test_a_tumbling_die_that_is_a_third_hidden_stays_within_the_promise():
    mesh = body("d12").mesh
    with_depth, color_alone = score(mesh, films.film(mesh, 7, 10))
    assert (np.median(with_depth[:, :2], axis=0) < (0.001, np.radians(3))).all()
    assert (np.median(color_alone[:, :2], axis=0) < (0.003, np.radians(3))).all()


def test_dice_are_told_apart_and_one_that_is_absent_is_not_found():
    poses = {"d6": die_at(-15), "d20": from_rpy([0.03, 0.02, 0.011], [0.3, 0.2, 1])}
    tracks = tracker_of("d6", "d20", "d4").update(photograph(list(poses.items())), 0.0)
    for name, pose in poses.items():
        assert_at(tracks[name], pose)
    assert (tracks["d4"].state, tracks["d4"].pose) == (State.UNSEEN, None)


def test_a_die_is_found_though_a_screen_and_not_the_table_is_the_largest_plane():
    image, depth = clip()[0].image.copy(), clip()[0].depth.copy()
    screen = np.ones(depth.shape, bool)
    screen[40:200, 80:240] = False
    image[screen], depth[screen] = 90, 0.12
    assert_at(tracker_of("d6").update(View(CAMERA, image, depth, EYE), 0.0)["d6"], die_at(0))


@pytest.mark.parametrize("depth", [True, False])
def test_a_die_that_is_taken_away_is_lost_and_then_found_elsewhere(depth):
    tracker, elsewhere = tracker_of("d6"), from_position([-0.05, 0.03, 0]) @ die_at(4)
    tracker.start("d6", die_at(1))
    views = [clip()[0], photograph([]), photograph([("d6", elsewhere)])]
    first, gone, again = (
        tracker.update(view if depth else replace(view, depth=None), stamp)["d6"]
        for stamp, view in enumerate(views)
    )
    assert_at(first, die_at(0), 3)
    assert (gone.state, gone.confidence, gone.stamp) == (State.LOST, 0, 0) and gone.reason
    assert_at(again, elsewhere, 3)


def test_a_die_behind_something_is_hidden_and_keeps_its_pose():
    tracker, cover = tracker_of("d6"), ("bottle", from_position([0.012, -0.05, 0.06]))
    before = tracker.update(clip()[0], 0.0)["d6"]
    after = tracker.update(photograph([("d6", die_at(0)), cover]), 0.1)["d6"]
    assert after.state is State.HIDDEN and (after.pose == before.pose).all()


@pytest.mark.parametrize(("held", "last"), [(False, State.LOST), (True, State.HIDDEN)])
def test_a_lost_die_that_peeks_out_again_is_believed_only_if_it_is_held(held, last):
    there = clip()[0]
    edge = int(CAMERA.project((there.camera_from_world @ die_at(0))[None, :3, 3])[0, 0]) - 3
    (tracker := tracker_of("d6")).start("d6", die_at(0))
    if held:
        tracker.hold("d6")
    states = []
    for stamp, view in enumerate([there, photograph([]), photograph([]), there]):
        image, depth = view.image.copy(), view.depth.copy()
        image[:, edge:], depth[:, edge:] = 90, 0.12
        screened = View(CAMERA, image, depth, EYE)
        states.append(tracker.update(screened, stamp, {"d6": die_at(0)})["d6"].state)
    assert states == [State.TRACKING, State.LOST, State.LOST, last]


def test_a_symmetric_die_is_reported_as_turned_nearest_to_its_hint():
    hint = die_at(0) @ from_rpy([0, 0, 0], [np.pi / 2, 0, np.pi])
    track = tracker_of("d6").update(clip()[0], 0.0, {"d6": hint})["d6"]
    assert difference(track.pose, hint)[1] < np.radians(3)


def test_a_second_camera_fixes_the_range_that_colour_alone_leaves_vague():
    side = photograph([("d6", die_at(0))], look_at((0.2, 0.1, 0.1), (0, 0, 0)))
    views, spreads = [replace(view, depth=None) for view in (clip()[0], side)], []
    for count in (1, 2):
        (tracker := tracker_of("d6")).start("d6", die_at(1))
        track = tracker.update(views[:count], 0.0)["d6"]
        spreads.append(np.linalg.eigvalsh(track.covariance[:3, :3])[-1] ** 0.5)
    assert_at(track, die_at(0), 0.3)
    assert spreads[1] < spreads[0] / 4


@pytest.mark.parametrize(
    ("pixels", "points", "cause"),
    [
        ([[1, 1], [9, 9]], np.eye(3)[:2], "at least 3 points"),
        ([[1, 1], [9, 9], [400, 9]], np.eye(3), "outside the 320x240 image"),
        ([[1, 1], [9, 9], [40, 9]], [[0, 0, 0], [0, 0, 1], [0, 0, 2]], "along one line"),
        ([[1, 1], [9, 9], [np.nan, 9]], np.eye(3), "finite"),
    ],
)
def test_points_that_fix_no_pose_are_refused(pixels, points, cause):
    with pytest.raises(InputError, match=cause):
        tracker_of("d6").start_from_points("d6", clip()[0], pixels, points)
