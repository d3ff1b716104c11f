"""How fast the box world simulates, and how well its arm follows."""

import time

import numpy as np

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.physics.engine import Physics
from cyton_hw_driver.following.follower import Follower
from cyton_hw_driver.following.goal import Goal, Waypoint
from cyton_sim_bridge.simulation.simulator import PERIOD, Simulator

_ROUNDS = 10
_SWING = 0.5  # rad, out and back at 1 rad/s.
_DROP = 0.02  # m
_REAL_TIME_TARGET = 10.0


def run() -> list[Figure]:
    """Time the world at rest, with the arm moving, and with every die tumbling as well."""
    simulator = Simulator(Physics(load_world("box_world")))
    follower = Follower(simulator.arm, simulator)
    simulator.advance(1.0, follower)
    figures = [
        Figure(
            f"box world, {case}",
            _real_time_factor(simulator, follower, swing, drop),
            "x real time",
            target=_REAL_TIME_TARGET,
            scales=True,
        )
        for case, swing, drop in (
            ("at rest", False, False),
            ("arm moving", True, False),
            ("arm moving, all dice dropped each second", True, True),
        )
    ]
    follower.submit(_swing(simulator))
    lag = 0.0
    while follower.moving:
        simulator.advance(PERIOD, follower)
        state = simulator.read()
        lag = max(lag, float(np.abs(state.position - state.setpoint).max()))
    return [
        *figures,
        Figure("joint error, reversing at 1 rad/s", lag, "rad", higher_is_better=False),
    ]


def _real_time_factor(simulator: Simulator, follower: Follower, swing: bool, drop: bool) -> float:
    rng = np.random.default_rng(0)
    began, simulated = time.process_time(), simulator.now()
    for _ in range(_ROUNDS):
        if swing:
            follower.submit(_swing(simulator))
        for placed in simulator.physics.world.bodies:
            if drop and not placed.fixed:
                pose = placed.world_from_body.copy()
                rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
                pose[:3, :3] = rotation * np.linalg.det(rotation)
                pose[2, 3] += _DROP
                simulator.set_body_pose(placed.name, pose)
        simulator.advance(2 * _SWING, follower)
    return (simulator.now() - simulated) / (time.process_time() - began)


def _swing(simulator: Simulator) -> Goal:
    """Every joint but the gripper, from rest toward upright and back."""
    joints = [joint for joint in simulator.arm.joints if not joint.allow_stalling]
    rest = np.array([joint.rest for joint in joints])
    away = rest - np.copysign(_SWING, rest)
    points = [Waypoint(_SWING, away.tolist()), Waypoint(2 * _SWING, rest.tolist())]
    return Goal([joint.name for joint in joints], points)
