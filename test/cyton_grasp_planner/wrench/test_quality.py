"""Epsilon against Qhull, closed forms and reference data."""

import ast
import json
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.wrench.quality import NORMS, grasp_quality
from support.wrenches import ORIGIN, on_box, pinch, polygon_points, scattered, support_values

UP = (0.0, 0.0, 1.0)


def epsilon(contacts, **options):
    return grasp_quality(contacts, ORIGIN, 1.0, **options).epsilon


def qhull_epsilon(points):
    return max(-ConvexHull(points).equations[:, -1].max(), 0.0)


@pytest.mark.parametrize("edges", [3, 5, 8])
@pytest.mark.parametrize("size", [3, 4, 8, 16])
def test_polygon_cones_agree_with_qhull(size, edges):
    for seed in range(5):
        contacts = scattered(seed, size)
        expected = qhull_epsilon(polygon_points(contacts, edges))
        assert epsilon(contacts, cone_edges=edges) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("seed", range(20))
def test_degenerate_polygon_cones_agree_with_qhull(seed):
    contacts = on_box(seed)
    points = polygon_points(contacts, 8)
    expected = qhull_epsilon(points) if np.linalg.matrix_rank(points - points[0]) == 6 else 0.0
    assert epsilon(contacts, cone_edges=8) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(("edges", "torsion"), [(5, 0.2), (6, 0.2), (8, 0.003)])
def test_soft_polygon_cones_agree_with_qhull(edges, torsion):
    contacts = scattered(0, 4, torsion=torsion)
    expected = qhull_epsilon(polygon_points(contacts, edges))
    assert expected > 0
    assert epsilon(contacts, cone_edges=edges) == pytest.approx(expected, abs=1e-11)


def test_the_minkowski_sum_agrees_with_qhull():
    grasps = [scattered(seed, 4, friction=1.0) for seed in range(4)]
    expected = [qhull_epsilon(polygon_points(grasp, 3, "linf")) for grasp in grasps]
    assert max(expected) > 0.05
    found = [epsilon(grasp, cone_edges=3, norm="linf") for grasp in grasps]
    assert found == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("friction", "torsion", "arm"),
    [(0.5, 0.1, 1.0), (0.5, 0.9, 1.0), (0.5, 0.9, 0.5), (2.0, 2.0, 1.0), (0.5, 1e-4, 1.0)],
)
def test_a_soft_pinch_has_its_closed_form(friction, torsion, arm):
    """It is weakest in a pure twist, or else in a whole circle of directions."""
    slipping = 1 / math.hypot(1, 1 / friction, 1 / (friction * arm))
    expected = min(torsion, slipping)
    assert epsilon(pinch(friction, torsion, arm)) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("torsion", [0.0, 0.1])
def test_exact_cones_are_the_limit_of_polygons(norm, torsion):
    for seed in range(5):
        contacts = scattered(seed, 6, torsion=torsion)
        exact = epsilon(contacts, norm=norm)
        assert epsilon(contacts, norm=norm, cone_edges=8) <= exact
        assert epsilon(contacts, norm=norm, cone_edges=20_000) == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize("norm", NORMS)
def test_the_weakest_wrench_has_a_support_value_of_epsilon(norm):
    closed = []
    for seed in range(40):
        contacts = scattered(seed, 2 + seed % 5, torsion=0.1 * (seed % 2))
        quality = grasp_quality(contacts, ORIGIN, 1.0, norm=norm)
        assert math.hypot(*quality.weakest_wrench) == pytest.approx(1.0)
        reach = support_values(contacts, quality.weakest_wrench, norm)
        assert max(reach, 0.0) == pytest.approx(quality.epsilon, abs=1e-9)
        closed.append(quality.epsilon > 0)
    assert 10 < sum(closed) < 30


@pytest.mark.parametrize("seed", range(30))
def test_epsilon_ignores_pose_scale_order_and_repeats(seed):
    contacts = on_box(seed, torsion=0.05 * (seed % 2))
    turn, center, size = Rotation.random(random_state=seed), np.array([0.3, -2.0, 1.0]), 0.04
    moved = [
        Contact(
            tuple(turn.apply(c.position) * size + center),
            tuple(turn.apply(c.normal) * 3.0),
            c.friction,
            c.torsion * size,
        )
        for c in contacts[::-1] + contacts[:3]
    ]
    assert grasp_quality(moved, center, size).epsilon == pytest.approx(epsilon(contacts), rel=1e-7)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("edges", [None, 8])
@pytest.mark.parametrize(
    "contacts",
    [
        pytest.param([], id="none"),
        pytest.param([Contact(UP, UP, 0.5, 0.1)], id="one"),
        pytest.param([Contact(UP, UP, 0.5, 0.1)] * 9, id="duplicates"),
        pytest.param(pinch(0.5, 0.0), id="hard pinch"),
        pytest.param(pinch(0.0, 0.1), id="frictionless pinch"),
        pytest.param(pinch(0.5, 0.0) + pinch(0.5, 0.0, 0.5), id="collinear"),
        pytest.param([Contact((x, x * x, 0), UP, 0.9) for x in range(-2, 3)], id="one face"),
        pytest.param(scattered(0, 6, friction=0.0), id="six frictionless"),
        pytest.param(
            [Contact(tuple(-np.array(c.normal)), c.normal, 0.0) for c in scattered(0, 20)],
            id="frictionless sphere",
        ),
    ],
)
def test_grasps_without_closure_give_zero(contacts, edges, norm):
    assert epsilon(contacts, cone_edges=edges, norm=norm) == 0.0


@pytest.mark.parametrize("margin", [1e-2, 1e-4, 1e-6, 0.0, -1e-6, -1e-2])
def test_closure_ends_at_the_friction_angle(margin):
    """Four fingers above a sphere's equator can just squeeze it at an elevation of atan(mu)."""
    up = math.atan(0.5) * (1 - margin)
    ring = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    points = [np.array([x * math.cos(up), y * math.cos(up), math.sin(up)]) for x, y in ring]
    lift = max(0.5 * math.cos(up) - math.sin(up), 0.0)
    found = epsilon([Contact(tuple(p), tuple(-p), 0.5) for p in points])
    assert (found > 0) == (margin > 0)
    assert 0.5 * lift - 1e-12 <= found <= lift + 1e-11


def test_threads_get_the_same_answers():
    grasps = [scattered(seed, 10) for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(epsilon, grasps[::-1]))[::-1] == [epsilon(g) for g in grasps]


def test_epsilon_agrees_with_a_random_search(shared):
    """The referee's search gives an upper bound, within 1%."""
    tree = ast.parse((shared / "referee.py").read_text())
    tree.body = [node for node in tree.body if getattr(node, "name", "") == "epsilon"]
    scope = {"np": np}
    exec(compile(tree, "referee.py", "exec"), scope)
    for contacts in (scattered(0, 8), scattered(0, 4, torsion=0.1), on_box(2, torsion=0.05)):
        searched = scope["epsilon"]([asdict(c) for c in contacts], np.zeros(3), 1.0)
        assert 0 < 0.99 * searched <= epsilon(contacts) <= searched * (1 + 1e-7)


def test_point_contacts_give_graspits_numbers(shared):
    grasps = json.loads((shared / "graspit/reference/quality.json").read_text())["grasps"]
    grasps = [grasp for grasp in grasps if not grasp["soft"]]
    assert len(grasps) > 10
    for i, grasp in enumerate(grasps):
        contacts = [Contact(c["point"], c["normal"], c["mu"]) for c in grasp["contacts"]]
        quality = grasp_quality(
            contacts, grasp["cog"], grasp["max_radius"], cone_edges=8, volume=i % 5 == 0
        )
        assert quality.epsilon == pytest.approx(max(grasp["recomputed_epsilon"], 0.0), abs=1e-9)
        assert quality.epsilon == pytest.approx(max(grasp["epsilon"], 0.0), abs=1e-3)
        if quality.volume is not None:
            assert quality.volume == pytest.approx(grasp["recomputed_volume"], rel=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"normal": ORIGIN}, "normal must be a direction"),
        ({"normal": (math.inf, 0, 0)}, "normal must be 3 finite numbers"),
        ({"position": (0, math.nan, 0)}, "position must be 3 finite numbers"),
        ({"position": (0, 0)}, "position must be 3 finite numbers"),
        ({"position": (1e300, 0, 0)}, "position .* in metres"),
        ({"friction": -0.1}, "friction must be from 0 .* not -0.1"),
        ({"friction": math.nan}, "friction .* not nan"),
        ({"torsion": -1.0}, "torsion must be from 0"),
    ],
)
def test_a_bad_contact_is_named(change, message):
    first, second = pinch(0.5, 0.1)
    with pytest.raises(InputError, match=rf"contacts\[1\]: {message}"):
        epsilon([first, replace(second, **change)])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"torque_radius": 0.0}, "torque_radius"),
        ({"torque_radius": math.nan}, "torque_radius"),
        ({"center_of_mass": (0, 0, math.nan)}, "center_of_mass"),
        ({"norm": "l2"}, "unknown norm 'l2'"),
        ({"cone_edges": 2}, "edges, not 2"),
        ({"cone_edges": 0}, "edges, not 0"),
    ],
)
def test_a_bad_argument_is_named(change, message):
    with pytest.raises(InputError, match=message):
        grasp_quality([], **{"center_of_mass": ORIGIN, "torque_radius": 1.0, **change})
