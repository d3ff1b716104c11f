from dataclasses import replace

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.pose import from_position, from_rpy, transform_points
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.motion.balls import cover
from cyton_grasp_planner.motion.cell import measure
from cyton_grasp_planner.motion.certify import certify
from cyton_grasp_planner.motion.proof import Bench, nearest_points
from cyton_grasp_planner.motion.scene import ArmScene, Held
from cyton_grasp_planner.motion.trajectory import Trajectory
from support.arms import Oracle, box_world, followed, odd_arm, panda, random_postures, with_box

LEFT = np.array([0.8, 0.9, 0, 0.6, 0, 0.4, 0, 0.02])


def cubic(robot, ends, velocities=0.0):
    names = tuple(joint.name for joint in robot.driven)
    return Trajectory(names, np.array([0.0, 1.0]), np.array(ends), np.zeros_like(ends) + velocities)


def strewn(robot, seed):
    rng, base = np.random.default_rng(seed), from_rpy((500, -200, 3), (0.3, 0.2, 1))
    shapes = [Box((0.2, 0.001, 0.2)), Cylinder(0.002, 0.4), Sphere(0.02)] * 3
    poses = [base @ from_rpy(rng.uniform(-0.5, 0.5, 3), rng.uniform(-3, 3, 3)) for _ in shapes]
    bodies = [
        PlacedBody(f"b{i}", Body("b", (Shape(shape),)), pose)
        for i, (shape, pose) in enumerate(zip(shapes, poses, strict=True))
    ]
    return World((PlacedRobot("arm", robot, base),), tuple(bodies))


def test_balls_hold_every_point_of_the_surface():
    for link in box_world().arm.robot.links:
        if meshes := [shape.mesh for shape in link.collisions]:
            balls, _ = cover(meshes)
            points = np.vstack([mesh.sample(300)[0] for mesh in meshes])
            outside = np.linalg.norm(points[:, None] - balls[:, :3], axis=2) - balls[:, 3]
            assert max(outside[:, 0].max(), outside[:, 1:].min(axis=1).max()) < 1e-9


@pytest.mark.parametrize("name", ["odd", "panda"])
def test_the_outline_hides_no_pair_that_is_truly_near(name, request):
    robot = odd_arm(3) if name == "odd" else panda(request.getfixturevalue("shared"))
    scene = ArmScene(strewn(robot, 0), Held("b1", from_rpy((0, 0.02, 0.1), (1, 0.5, 0))))
    cell, postures = scene.cell, random_postures(robot, 300)
    gaps, found = measure(cell, postures, 0.03), np.empty((20_000, 9))
    reach, bench = np.full(len(cell.pairs), 0.03), Bench.of(cell, scene.outline)
    found = found[: nearest_points(cell, scene.outline, bench, postures, reach, found)]
    near = np.argwhere((gaps > 0) & (gaps < 0.0299))
    assert len(near) > 100
    assert set(map(tuple, near)) <= set(map(tuple, found[:, :2].astype(int)))


def test_whatever_is_certified_is_clear_in_fcl():
    world, rng, verdicts = strewn(odd_arm(2), 1), np.random.default_rng(0), []
    robot, scene, oracle = world.arm.robot, ArmScene(world), Oracle(world)
    for start in (q for q in random_postures(robot, 50) if not scene.collision(q)):
        trajectory = cubic(robot, [start, start + rng.normal(0, 0.4, 7)], rng.normal(size=(2, 7)))
        try:
            certify(scene, trajectory, start)
        except NoSolutionError:
            verdicts.append(False)
            continue
        verdicts.append(True)
        assert not oracle.collisions(followed(robot, trajectory, start, rate=80))
    assert 5 < sum(verdicts) < len(verdicts) - 5


def test_a_plate_is_found_where_only_the_cubic_or_only_the_held_body_meets_it():
    world = replace(box_world(), bodies=())
    robot, swing = world.arm.robot, np.eye(8)[0]
    tool = link_pose(robot, LEFT + 0.5 * swing, "tool", base_pose(world, "arm"))
    near = with_box(world, "plate", (0.02, 0.001, 0.02), tool[:3, 3])
    ends = [LEFT, LEFT - 0.1 * swing]
    certify(ArmScene(near), cubic(robot, ends), LEFT)
    with pytest.raises(NoSolutionError, match=r"would hit plate, about 0\.\d\d s in"):
        certify(ArmScene(near), cubic(robot, ends, np.outer([3, -3], swing)), LEFT)

    far = with_box(world, "plate", (0.02, 0.001, 0.02), transform_points(tool, (0, 0, 0.1)))
    far = with_box(far, "rod", (0.002, 0.002, 0.12), (0, 0, -1), fixed=False)
    across = cubic(robot, [LEFT, LEFT + 0.75 * swing])
    certify(ArmScene(far), across, LEFT)
    with pytest.raises(NoSolutionError, match="rod would hit plate"):
        certify(ArmScene(far, Held("rod", from_position((0, 0, 0.06)))), across, LEFT)


def test_a_trajectory_that_is_not_finite_is_refused():
    with pytest.raises(InputError, match="finite"):
        certify(ArmScene(box_world()), cubic(box_world().arm.robot, [LEFT, LEFT], np.nan), LEFT)
