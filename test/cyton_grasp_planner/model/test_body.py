import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import MATERIALS, friction_between
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere
from cyton_grasp_planner.model.world import PlacedBody, World


@pytest.mark.parametrize(
    ("geometry", "volume", "moments"),
    [
        (Box((1, 2, 3)), 6, np.array([13, 10, 5]) / 12),
        (Sphere(2), 32 / 3 * np.pi, [1.6] * 3),
        (Cylinder(1, 3), 3 * np.pi, [1, 1, 0.5]),
    ],
)
def test_primitives_have_the_textbook_measures(geometry, volume, moments):
    assert geometry.mesh.volume == pytest.approx(volume, rel=0.02)
    assert_allclose(np.diag(geometry.mesh.unit_inertia), moments, rtol=0.02)


def test_a_body_derives_what_is_not_given():
    shapes = (Shape(Box((0.2, 0.4, 0.4)), from_position([1, 0, 0])),)
    body = Body("brick", shapes)
    assert_allclose([body.mass, body.torque_radius], [38.4, 0.3])
    assert_allclose(body.center_of_mass, [1, 0, 0], atol=1e-12)
    body = Body("brick", shapes, given_mass=2, given_center=np.array([0.9, 0, 0]))
    assert_allclose([body.mass, body.torque_radius], [2, 0.2 * np.sqrt(3)])


def test_friction_belongs_to_the_pair():
    assert friction_between("wood", "plastic") == 0.4
    assert friction_between("pad", "plastic") == 0.5
    for first, second in itertools.combinations(MATERIALS, 2):
        assert friction_between(first, second) == friction_between(second, first)
    with pytest.raises(InputError, match="Did you mean 'metal'"):
        friction_between("metl", "wood")


def test_moving_a_body_leaves_the_old_world_as_it_was():
    world = World(bodies=(PlacedBody("ball", Body("ball", (Shape(Sphere(1)),))),))
    moved = world.with_body_at("ball", from_position([1, 0, 0]))
    assert [w.body("ball").world_from_body[0, 3] for w in (world, moved)] == [0, 1]
    with pytest.raises(InputError, match="no arm"):
        _ = world.arm
