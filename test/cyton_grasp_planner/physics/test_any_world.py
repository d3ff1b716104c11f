"""Other people's robots and concave meshes."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.geometry import pose
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Shape, Sphere
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.physics.engine import Physics
from cyton_grasp_planner.physics.slicing import slice_mesh


def beaker(soup=False):
    """One surface: 80 mm wide and 100 mm tall, with a wall of 4 mm and a floor of 6 mm."""
    outline = [(0, 0), (0.04, 0), (0.04, 0.1), (0.036, 0.1), (0.036, 0.006), (0, 0.006)]
    turned = trimesh.creation.revolve(outline, sections=24)
    faces = np.array(turned.faces)
    if soup:
        faces[::2] = faces[::2, ::-1]
    return Mesh.clean(turned.vertices, faces)


def covered(parts, points):
    planes = [ConvexHull(part, qhull_options="QJ").equations for part in parts]
    return np.any([(points @ p[:, :3].T + p[:, 3] < 1e-7).all(axis=1) for p in planes], axis=0)


@pytest.mark.parametrize("soup", [False, True])
def test_slices_cover_the_surface_and_leave_the_hollow(soup):
    mesh = beaker(soup)
    parts = slice_mesh(mesh)
    assert covered(parts, mesh.sample(500, seed=7)[0]).all()
    inside = np.random.default_rng(0).uniform((-0.04, -0.04, 0.009), (0.04, 0.04, 0.1), (2000, 3))
    assert not covered(parts, inside[np.hypot(*inside[:, :2].T) < 0.032]).any()


def test_a_ball_drops_to_the_bottom_of_a_concave_beaker():
    ball = PlacedBody(
        "ball", Body("ball", (Shape(Sphere(0.02)),)), pose.from_position((0, 0, 0.15))
    )
    physics = Physics(World(bodies=(PlacedBody("beaker", Body.from_mesh(beaker())), ball)))
    physics.step(400)
    assert physics.body_pose("ball")[2, 3] == pytest.approx(0.026, abs=0.002)


def test_a_panda_with_no_inertias_holds_and_moves(shared):
    panda = load_robot(shared / "data/robots/moveit_resources_panda_description/urdf/panda.urdf")
    physics = Physics(World((PlacedRobot("panda", panda),)))
    bank, ready = physics.servos("panda"), np.array([0, -0.8, 0, -2.3, 0, 1.6, 0.8, 0.03])
    physics.step(1000, {bank: ready})
    physics.step(300)
    assert bank.position == pytest.approx(ready, abs=0.002)


def test_a_graspit_hand_follows_its_own_gains_beside_a_falling_cube(shared):
    world = load_world(shared / "graspit/worlds/tmp_cube.xml", visuals=False)
    physics, (hand,) = Physics(world), world.robots
    bank, (joint,) = physics.servos(hand.name), hand.robot.driven
    bank.target = bank.target + 0.005
    physics.step()
    assert bank.effort[0] == pytest.approx(joint.gains.kp * 0.005)
    physics.step(500)
    weight = sum(c.force[2] for c in physics.contacts() if c.second == "cube")
    assert weight == pytest.approx(9.81 * world.body("cube").body.mass, rel=0.05)
