"""Sections of the wrench space, against closed forms and the exact epsilon."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.wrench.projection import COORDINATES, wrench_section
from cyton_grasp_planner.wrench.quality import grasp_quality

ORIGIN = (0.0, 0.0, 0.0)
NO_TORQUE = {"tx": 0.0, "ty": 0.0, "tz": 0.0}
NO_FORCE = {"fx": 0.0, "fy": 0.0, "fz": 0.0}


def on_sphere(points, friction, torsion=0.0):
    return [Contact(tuple(p), tuple(-p), friction, torsion) for p in np.array(points, dtype=float)]


AXES = np.vstack([np.eye(3), -np.eye(3)])


@pytest.mark.parametrize(("norm", "volume"), [("l1", 4 / 3), ("linf", 8.0)])
def test_six_smooth_contacts_give_an_octahedron_or_a_cube(norm, volume):
    section = wrench_section(on_sphere(AXES, 0.0), ORIGIN, 1.0, NO_TORQUE, norm=norm)
    assert section.volume == pytest.approx(volume)


def test_a_pinch_gives_two_cones_of_force():
    """No torque means that both contacts share the sideways load, so each must press for it."""
    section = wrench_section(on_sphere(AXES[[0, 3]], 0.5), ORIGIN, 1.0, NO_TORQUE)
    assert section.volume == pytest.approx(2 * np.pi * 0.5**2 / 3, rel=0.04)


def test_only_soft_fingers_resist_a_twist_about_their_line():
    with pytest.raises(NoSolutionError, match="flat"):
        wrench_section(on_sphere(AXES[[0, 3]], 0.5), ORIGIN, 1.0, NO_FORCE)
    section = wrench_section(on_sphere(AXES[[0, 3]], 0.5, 0.1), ORIGIN, 1.0, NO_FORCE)
    assert section.bounds[1] == pytest.approx([0.1, 0.5, 0.5], rel=0.02)


@pytest.mark.parametrize("seed", range(2))
def test_any_section_holds_its_share_of_the_epsilon_ball(seed):
    random = np.random.default_rng(seed)
    points = AXES + 0.3 * random.normal(size=(6, 3))
    contacts = on_sphere(points / np.linalg.norm(points, axis=1, keepdims=True), 0.6)
    epsilon = grasp_quality(contacts, ORIGIN, 1.0).epsilon
    fixed = dict.fromkeys(random.choice(COORDINATES, 3, replace=False), epsilon / 3)
    hull = ConvexHull(wrench_section(contacts, ORIGIN, 1.0, fixed).vertices)
    assert -hull.equations[:, 3].max() > 0.95 * epsilon * np.sqrt(2 / 3) > 0


def test_values_out_of_reach_and_wrong_questions_are_explained():
    contacts = on_sphere(AXES, 0.5)
    with pytest.raises(NoSolutionError, match="no wrench"):
        wrench_section(contacts, ORIGIN, 1.0, NO_TORQUE | {"tz": 0.6})
    with pytest.raises(InputError, match="exactly three"):
        wrench_section(contacts, ORIGIN, 1.0, {"fx": 0.0})
    with pytest.raises(InputError, match="unknown coordinate 'fw'"):
        wrench_section(contacts, ORIGIN, 1.0, {"fw": 0.0})
