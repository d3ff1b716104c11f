"""Inverse kinematics on reachable poses of the Cyton Alpha, from the middle of its range."""

import time

import numpy as np

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.ik.solver import IkSolver, warm_up
from cyton_grasp_planner.kinematics.forward import link_pose

_POSES = 10_000
_TOLERANCE = 1e-6


def run() -> list[Figure]:
    """The share of poses solved, by forward kinematics of the answers, and the time for each."""
    warm_up()
    robot = load_robot("cyton_alpha", visuals=False)
    solver, middle = IkSolver(robot, tolerance=_TOLERANCE), robot.limits.mean(axis=0)
    lower, upper = robot.limits
    postures = np.random.default_rng(0).uniform(lower, upper, (_POSES, len(middle)))
    poses = link_pose(robot, postures, solver.tip)

    began = time.process_time()
    found, _ = solver.solve_many(poses, middle)
    batch = time.process_time() - began
    for pose in poses:
        solver.solve(pose, middle)
    singly = time.process_time() - began - batch

    errors = np.abs(link_pose(robot, found, solver.tip) - poses).max(axis=(1, 2))
    inside = ((found >= lower) & (found <= upper)).all(axis=1)
    solved = 100 * float(((errors <= _TOLERANCE) & inside).mean())
    return [
        Figure("IK poses solved, Alpha", solved, "%", target=99.9),
        Figure("IK time in a batch, Alpha", 1e6 * batch / _POSES, "us", False, scales=True),
        Figure("IK time for one call, Alpha", 1e6 * singly / _POSES, "us", False, scales=True),
    ]
