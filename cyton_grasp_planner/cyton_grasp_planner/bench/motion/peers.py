"""OMPL's RRT-Connect on python-fcl, and TOPP-RA, set up as their users would."""

import time
from functools import lru_cache
from importlib import import_module
from itertools import pairwise
from typing import Any

import fcl
import numpy as np

from cyton_grasp_planner.bench.motion.problems import Problem
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.drives import Drives
from cyton_grasp_planner.motion.pairs import self_pairs

JOINTS = 7
"""The Panda's, without its fingers."""


def _peer(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f"it needs its peer: pip install {name.partition('.')[0]}") from None


@lru_cache(maxsize=64)
def _geometry(shape: Shape) -> Any:
    if isinstance(shape.geometry, Box):
        return fcl.Box(*shape.geometry.size)
    if isinstance(shape.geometry, Cylinder):
        return fcl.Cylinder(shape.geometry.radius, shape.geometry.length)
    mesh, model = shape.mesh, fcl.BVHModel()
    model.beginModel(len(mesh.vertices), len(mesh.faces))
    model.addSubModel(np.array(mesh.vertices), np.array(mesh.faces))
    model.endModel()
    return model


class FclChecker:
    """An arm of meshes among primitives, with FCL's broad phase and our compiled kinematics."""

    def __init__(self, world: World) -> None:
        self._robot = robot = world.arm.robot
        self._links = {
            index: fcl.CollisionObject(_geometry(link.collisions[0]))
            for index, link in enumerate(robot.links)
            if link.collisions
        }
        self._pairs = [(self._links[p["a"]], self._links[p["b"]]) for p in self_pairs(robot)]
        self._bodies = [
            fcl.CollisionObject(
                _geometry(each.body.shapes[0]), fcl.Transform(pose[:3, :3], pose[:3, 3])
            )
            for each in world.bodies
            for pose in [each.world_from_body]
        ]
        self._arm, self._others = (fcl.DynamicAABBTreeCollisionManager() for _ in range(2))
        self._arm.registerObjects(list(self._links.values())[1:])
        self._others.registerObjects(self._bodies)
        self._arm.setup()
        self._others.setup()
        self._request = fcl.CollisionRequest()

    def clear(self, posture: Floats) -> bool:
        """Whether nothing collides."""
        poses = link_poses(self._robot, posture)
        for index, link in self._links.items():
            link.setTransform(fcl.Transform(poses[index, :3, :3], poses[index, :3, 3]))
        self._arm.update()
        data = fcl.CollisionData(self._request)
        self._arm.collide(self._others, data, fcl.defaultCollisionCallback)
        if data.result.is_collision:
            return False
        return not any(fcl.collide(a, b, self._request) for a, b in self._pairs)

    def clear_along(self, path: Floats, spacing: float) -> bool:
        """Whether nothing collides at samples `spacing` [rad] apart along straight edges."""
        return all(
            self.clear(posture)
            for a, b in pairwise(path)
            for posture in np.linspace(a, b, int(np.linalg.norm(b - a) / spacing) + 2)
        )


def seed_ompl() -> None:
    """Make its runs repeat, and keep it quiet."""
    util = _peer("ompl.util")
    util.setLogLevel(util.LogLevel.LOG_NONE)
    util.RNG.setSeed(1)


def ompl_path(problem: Problem, checker: FclChecker, limit: float) -> tuple[Floats | None, float]:
    """RRT-Connect's first path, with OMPL's defaults and no simplifying, and its CPU time [s]."""
    base, geometric = _peer("ompl.base"), _peer("ompl.geometric")
    space, posture = base.RealVectorStateSpace(), problem.start.copy()
    for lower, upper in problem.world.arm.robot.limits.T[:JOINTS]:
        space.addDimension(float(lower), float(upper))

    def valid(state: Any) -> bool:
        posture[:JOINTS] = state[0:JOINTS]
        return checker.clear(posture)

    setup, ends = geometric.SimpleSetup(space), (space.allocState(), space.allocState())
    ends[0][0:JOINTS], ends[1][0:JOINTS] = (
        q[:JOINTS].tolist() for q in (problem.start, problem.goal)
    )
    setup.setStateValidityChecker(valid)
    setup.setStartAndGoalStates(*ends)
    setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
    setup.setup()
    began = time.process_time()
    setup.solve(base.PlannerTerminationCondition(lambda: time.process_time() > began + limit))
    spent = time.process_time() - began
    if not setup.haveExactSolutionPath():
        return None, spent
    states = setup.getSolutionPath().getStates()
    return np.array([[*state[0:JOINTS], *problem.start[JOINTS:]] for state in states]), spent


def toppra_duration(drives: Drives, waypoints: Floats) -> float:
    """[s] TOPP-RA's time for the spline through waypoints, which for two is the straight line."""
    toppra, constraint = _peer("toppra"), _peer("toppra.constraint")
    places = np.append(0, np.cumsum(np.linalg.norm(np.diff(waypoints, axis=0), axis=1)))
    velocity, acceleration, torque = (
        np.outer(each, [-1, 1]) for each in (drives.velocity, drives.acceleration, drives.torque)
    )
    limits = [
        constraint.JointVelocityConstraint(velocity),
        constraint.JointAccelerationConstraint(acceleration),
        constraint.JointTorqueConstraint(drives.dynamics.torques, torque, np.zeros(len(torque))),
    ]
    grid = np.linspace(0, places[-1], 40 * len(waypoints))
    solver = toppra.algorithm.TOPPRA(limits, toppra.SplineInterpolator(places, waypoints), grid)
    pace = solver.compute_parameterization(0, 0)[1]
    return float((2 * np.diff(grid) / (pace[1:] + pace[:-1])).sum())
