import numpy as np
import pytest

from cyton_grasp_planner.collision.caged import caged_time
from cyton_grasp_planner.collision.cages import cages_of
from cyton_grasp_planner.collision.reference import ReferenceMesh
from cyton_grasp_planner.collision.solids import forest_of
from cyton_grasp_planner.collision.sweep import Motion
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position, from_quaternion, from_rpy
from cyton_grasp_planner.geometry.vec import load, vec
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.model.shapes import Box, Shape, Sphere, Surface

ELBOW = Mesh.join([Box((0.04, 0.004, 0.01)).mesh, Box((0.004, 0.03, 0.01)).mesh])


@tight
def step(cages, pose, forest, linear, angular, acceleration, horizon):
    motion = Motion(vec(linear), vec(angular), acceleration)
    return caged_time(cages, 0, load(pose), forest, 0, motion, 0.0, horizon)


@pytest.mark.parametrize("geometry", [Box((0.03, 0.01, 0.002)), Sphere(0.01), Surface(ELBOW)])
@pytest.mark.parametrize("turning", [False, True])
def test_a_caged_link_stops_at_its_first_contact(geometry, turning):
    cup, rng = load_body("cup").mesh, np.random.default_rng(1)
    cages, forest = cages_of([[Shape(geometry)]]), forest_of([[Shape(Surface(cup))]], 0)
    still, moving, hits = ReferenceMesh(cup), ReferenceMesh(geometry.mesh), 0
    for _ in range(25):
        position = cup.center_of_mass + [0.15, 0, 0] + rng.normal(size=3) * 0.015
        start, pivot = from_quaternion(position, rng.normal(size=4)), np.array([0.075, 0.1, 0])

        def pose(time, start=start, pivot=pivot):
            if not turning:
                return from_position([-0.3 * time, 0, 0]) @ start
            return from_rpy(pivot, [0, 0, -2 * time]) @ from_position(-pivot) @ start

        angular = np.array([0, 0, -2.0 * turning])
        linear = np.cross(pivot, angular) if turning else np.array([-0.3, 0, 0])
        time, touches = 0.0, False
        while time < 1 and not touches:
            free, touches = step(
                cages, pose(time), forest, linear, angular, 0.8 * turning, 1 - time
            )
            time += free
        assert not any(still.crosses(moving, pose(t)) for t in np.linspace(0, time, 150))
        if touches:
            hits += 1
            assert any(still.crosses(moving, pose(time + t)) for t in (5e-4, 2e-3, 1e-2))
    assert hits > 10
