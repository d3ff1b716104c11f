"""Arms to test with, and checks of their motion that use python-fcl and SciPy, not our kernels."""

from dataclasses import replace
from functools import cache

import fcl
import numpy as np
from scipy.interpolate import CubicHermiteSpline

from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position, from_rpy
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import ArmRoles, Joint, Link, Mimic, Robot
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedBody


@cache
def box_world():
    return load_world("box_world", visuals=False)


@cache
def panda(shared):
    path = shared / "data/robots/moveit_resources_panda_description/urdf/panda.urdf"
    rest = {"panda_joint2": -0.785, "panda_joint4": -2.356, "panda_joint6": 1.571}
    robot = load_robot(str(path), visuals=False)
    return replace(robot, arm=ArmRoles("panda_hand", "panda_hand", rest))


def odd_arm(seed):
    """Skewed axes, with a slide, a continuous joint, one of two turns and a geared mimic."""
    rng = np.random.default_rng(seed)
    turning = {"kind": "revolute", "lower": -2.0, "upper": 2.0}
    kinds = [
        {"kind": "revolute"},
        turning,
        {"kind": "prismatic", "lower": -0.1, "upper": 0.3},
        {"kind": "fixed"},
        turning,
        {"kind": "revolute", "mimic": Mimic("j4", -1.5, 0.2)},
        {"kind": "revolute", "lower": -2 * np.pi, "upper": 2 * np.pi},
        turning,
        turning,
    ]
    joints = []
    for i, kind in enumerate(kinds):
        axis = rng.normal(size=3)
        origin = from_rpy(rng.uniform(-0.15, 0.15, 3), rng.uniform(-3, 3, 3))
        placing = {"parent_from_joint": origin, "axis": tuple(axis / np.linalg.norm(axis))}
        joints.append(Joint(f"j{i}", parent=f"l{i}", child=f"l{i + 1}", **placing, **kind))
    shapes = (Shape(Box((0.03, 0.02, 0.06)), from_position((0.01, 0, 0.02))),)
    links = tuple(Link(f"l{i}", shapes) for i in range(len(kinds) + 1))
    return Robot("odd", links, tuple(joints), ArmRoles("l9", "l9", {}))


def random_postures(robot, count, seed=0):
    limits = np.clip(robot.limits, -2 * np.pi, 2 * np.pi)
    return np.random.default_rng(seed).uniform(*limits, (count, len(robot.driven)))


def with_box(world, name, size, position, fixed=True):
    box = PlacedBody(name, Body(name, (Shape(Box(size)),)), from_position(position), fixed)
    return replace(world, bodies=(*world.bodies, box))


def followed(robot, trajectory, posture, rate=100):
    """Postures along the cubics through a trajectory; joints that it does not name stay put."""
    times = np.linspace(0, trajectory.duration, int(rate * trajectory.duration) + 2)
    postures = np.tile(posture, (len(times), 1))
    columns = [robot.driven.index(robot.joint(name)) for name in trajectory.joint_names]
    np.testing.assert_allclose(trajectory.positions[0], posture[columns], atol=1e-9)
    if trajectory.duration:
        curve = CubicHermiteSpline(trajectory.times, trajectory.positions, trajectory.velocities)
        postures[:, columns] = curve(times)
    return postures


def assert_within_limits(robot, trajectory, speed=1.0):
    joints = [robot.joint(name) for name in trajectory.joint_names]
    lower, upper, top = np.array([(j.lower, j.upper, j.velocity * speed) for j in joints]).T
    assert trajectory.times[0] == 0
    assert not trajectory.velocities[[0, -1]].any()
    assert ((trajectory.positions >= lower) & (trajectory.positions <= upper)).all()
    if trajectory.duration:
        curve = CubicHermiteSpline(trajectory.times, trajectory.positions, trajectory.velocities)
        times = np.linspace(0, trajectory.duration, 5000)
        assert (np.abs(curve(times, 1)) <= top * (1 + 1e-6)).all()
        assert (np.abs(curve(times, 2)) <= top / 0.25 * (1 + 1e-6)).all()


@cache
def _model(shapes):
    mesh = Mesh.join([shape.mesh for shape in shapes])
    model = fcl.BVHModel()
    model.beginModel(len(mesh.vertices), len(mesh.faces))
    model.addSubModel(np.array(mesh.vertices), np.array(mesh.faces))
    model.endModel()
    return model


class Oracle:
    """The triangles of everything in a world, under the names that `ArmScene` uses."""

    def __init__(self, world, held=None):
        self._world, self._robot, self._held = world, world.arm.robot, held
        self._objects = {}
        for placed in world.robots:
            poses = link_poses(placed.robot, placed.posture, base_pose(world, placed.name))
            for link, pose in zip(placed.robot.links, poses, strict=True):
                prefix = "" if placed is world.arm else f"{placed.name}/"
                self._add(prefix + link.name, link.collisions, pose)
        for placed in world.bodies:
            self._add(placed.name, placed.body.shapes, placed.world_from_body)
        depth = {
            link.name: sum(joint.kind != "fixed" for joint in self._robot.path_to(link.name))
            for link in self._robot.links
            if link.collisions
        }
        self.hand = set(self._robot.descendants(self._robot.arm.hand_base))
        if held:
            depth[held.body] = max(depth.values())
            self.hand.add(held.body)
        self.pairs = [(a, b) for a in depth for b in self._objects if depth[a] and b not in depth]
        self.pairs += [(a, b) for a in depth for b in depth if depth[a] > depth[b] + 2]

    def _add(self, name, shapes, pose):
        if shapes:
            self._objects[name] = fcl.CollisionObject(_model(shapes))
            self._move(name, pose)

    def _move(self, name, pose):
        if name in self._objects:
            self._objects[name].setTransform(fcl.Transform(pose[:3, :3].copy(), pose[:3, 3].copy()))

    def _pose(self, posture):
        poses = link_poses(self._robot, posture, base_pose(self._world, self._world.arm.name))
        for link, pose in zip(self._robot.links, poses, strict=True):
            self._move(link.name, pose)
        if self._held:
            tool = poses[self._robot.link_index(self._robot.arm.tool)]
            self._move(self._held.body, tool @ self._held.tool_from_body)

    def collisions(self, postures):
        """The pairs that cross at some posture, but for links under three joints apart."""
        found = set()
        for posture in postures:
            self._pose(posture)
            found |= {(a, b) for a, b in self.pairs if fcl.collide(*map(self._objects.get, (a, b)))}
        return found

    def distance(self, postures, pairs):
        """The least distance [m] within any of the pairs, at any of the postures."""
        least = np.inf
        for posture in postures:
            self._pose(posture)
            least = min(least, *(fcl.distance(*map(self._objects.get, pair)) for pair in pairs))
        return max(least, 0.0)
