"""Volume against Qhull and closed forms."""

import math

import pytest
from scipy.spatial import ConvexHull

from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.wrench.quality import grasp_quality
from support.wrenches import ORIGIN, on_box, pinch, polygon_points, scattered


def volume(contacts, **options):
    return grasp_quality(contacts, ORIGIN, 1.0, volume=True, **options).volume


def one_sided(seed):
    contacts = [contact for contact in scattered(seed, 40) if contact.normal[2] > 0.7][:4]
    assert grasp_quality(contacts, ORIGIN, 1.0).epsilon == 0.0
    return contacts


@pytest.mark.parametrize(
    "contacts",
    [scattered(0, 6), scattered(0, 3, torsion=0.003), on_box(0), on_box(2), one_sided(2)],
)
def test_polygon_cones_are_exact(contacts):
    joggled = ConvexHull(polygon_points(contacts, 8), qhull_options="QJ")
    assert volume(contacts, cone_edges=8) == pytest.approx(joggled.volume, rel=1e-6)


@pytest.mark.parametrize("contacts", [scattered(0, 3), scattered(1, 5), one_sided(2)])
def test_exact_cones_are_the_limit_of_polygons(contacts):
    """A polygon's shortfall goes as the inverse square of its edges, which gives the limit."""
    coarse, fine = (ConvexHull(polygon_points(contacts, edges)).volume for edges in (12, 24))
    assert volume(contacts) == pytest.approx(fine + (fine - coarse) / 3, rel=0.01)


def test_a_set_too_big_for_qhull_is_estimated():
    contacts = scattered(0, 5)
    assert volume(contacts * 7, cone_edges=8) == pytest.approx(
        ConvexHull(polygon_points(contacts, 8)).volume, rel=0.01
    )


@pytest.mark.parametrize("contacts", [scattered(0, 4), one_sided(1)])
def test_the_minkowski_sum_agrees_with_qhull(contacts):
    expected = ConvexHull(polygon_points(contacts, 3, "linf"), qhull_options="QJ").volume
    assert volume(contacts, cone_edges=3, norm="linf") == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("friction", "torsion", "arm"), [(0.5, 0.1, 1.0), (0.9, 1e-4, 0.2)])
def test_a_soft_pinch_has_its_closed_form(friction, torsion, arm):
    """With shares s and 1 - s of the force, the set's slice is two discs and a shared twist.

    Each contact's ellipsoid has a mean half height of 2/3 of its torsion over its disc. The discs'
    areas give s^2 (1 - s)^2, whose integral is 1/30. The map to wrenches scales by 2 (2 arm)^2.
    """
    expected = (math.pi * friction**2) ** 2 / 30 * (4 / 3 * torsion) * 2 * (2 * arm) ** 2
    assert volume(pinch(friction, torsion, arm)) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("options", [{}, {"cone_edges": 8}])
def test_a_flat_set_has_no_volume(options):
    """One face's wrenches all have the same normal force, and the origin is not added to them."""
    face = [Contact((x, x * x, 0), (0, 0, 1), 0.5) for x in range(-2, 3)]
    for contacts in ([], face[:1], pinch(0.5, 0.0), face):
        assert volume(contacts, **options) == 0.0
    assert volume(face, norm="linf", **options) > 0.0


def test_volume_is_repeatable_and_only_on_request():
    contacts = scattered(0, 8)
    assert volume(contacts) == volume(contacts)
    assert grasp_quality(contacts, ORIGIN, 1.0).volume is None
