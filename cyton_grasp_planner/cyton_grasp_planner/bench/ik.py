"""Inverse kinematics on reachable poses, from the middle of each arm's range, beside TRAC-IK."""

import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from cyton_grasp_planner.bench.data import HANDS, data_dir
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import to_quaternion, to_rpy
from cyton_grasp_planner.ik import stack, tasks
from cyton_grasp_planner.ik.solver import IkSolver, warm_up
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.robot import Robot

_POSES, _OTHER_POSES = 10_000, 2_000
_TOLERANCE = 1e-5  # [m and rad]
_TIME_LIMIT = 0.005  # [s]
_PUBLISHED = {"Panda": (99.88, 370.0)}  # [%], [us] From TRAC-IK's README, by the same protocol.

# Each joint's type, offset [m], axis, and limits.
_ARMS = {
    "UR-like": [
        ("revolute", "0 0 0.089", "0 0 1", -6.283, 6.283),
        ("revolute", "0 0.136 0", "0 1 0", -6.283, 6.283),
        ("revolute", "0.425 -0.12 0", "0 1 0", -3.141, 3.141),
        ("revolute", "0.392 0 0", "0 1 0", -6.283, 6.283),
        ("revolute", "0 0.093 0", "0 0 -1", -6.283, 6.283),
        ("revolute", "0 0.082 -0.095", "0 1 0", -6.283, 6.283),
    ],
    "SCARA": [
        ("revolute", "0 0 0.3", "0 0 1", -2.3, 2.3),
        ("revolute", "0.35 0 0", "0 0 1", -2.5, 2.5),
        ("prismatic", "0.3 0 0", "0 0 -1", 0.0, 0.2),
        ("revolute", "0 0 -0.05", "0 0 1", -3.1, 3.1),
    ],
    "telescopic": [
        ("revolute", "0 0 0.4", "0 0 1", -2.9, 2.9),
        ("revolute", "0 0.15 0", "0 1 0", -2.9, 2.9),
        ("prismatic", "0 0 0", "0 0 1", 0.3, 1.2),
        ("revolute", "0 0 0", "0 0 1", -2.9, 2.9),
        ("revolute", "0 0 0", "0 1 0", -1.6, 1.6),
        ("revolute", "0 0 0.2", "0 0 1", -2.9, 2.9),
    ],
}

Solve = Callable[[int], Floats | None]


def run() -> list[Figure]:
    """The share solved in time, by forward kinematics of the answers, and the mean time."""
    warm_up()
    figures = _compare("Alpha", load_robot("cyton_alpha", visuals=False), _POSES)
    try:
        panda = load_robot(data_dir() / "robots" / HANDS["Panda"][0], visuals=False)
        figures += _compare("Panda", panda, _POSES)
    except InputError as error:
        print(f"Skipped the Panda: {error}", file=sys.stderr)
    for name in _ARMS:
        figures += _compare(name, other_arm(name), _OTHER_POSES)
    return [*figures, _stack_step()]


def other_arm(name: str) -> Robot:
    """One of `_ARMS`."""
    joints = [(kind, xyz, "0 0 0", *rest) for kind, xyz, *rest in _ARMS[name]]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "arm.urdf")).write_text(_urdf(joints), encoding="utf-8")
        return load_robot(path)


def _urdf(joints: list[tuple[object, ...]]) -> str:
    parts = [f'<link name="l{i}"/>' for i in range(len(joints) + 1)]
    for i, (kind, xyz, rpy, axis, lower, upper) in enumerate(joints):
        parts.append(
            f'<joint name="j{i}" type="{kind}"><parent link="l{i}"/><child link="l{i + 1}"/>'
            f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>'
            f'<limit lower="{lower}" upper="{upper}" effort="1" velocity="1"/></joint>'
        )
    return f'<robot name="arm">{"".join(parts)}</robot>'


def _compare(name: str, robot: Robot, count: int) -> list[Figure]:
    solver, middle = IkSolver(robot, tolerance=_TOLERANCE), robot.limits.mean(axis=0)
    lower, upper = robot.limits
    postures = np.random.default_rng(0).uniform(lower, upper, (count, len(middle)))
    poses = link_pose(robot, postures, solver.tip)
    began = time.process_time()
    solver.solve_many(poses, middle)
    batch = 1e6 * (time.process_time() - began) / count

    ours = _score(solver, poses, lambda i: solver.solve(poses[i], middle), strict=True)
    theirs: tuple[float | None, float | None] = _PUBLISHED.get(name, (None, None))
    peer = "TRAC-IK, as published" if name in _PUBLISHED else ""
    if trac_ik := _trac_ik(solver, poses, middle):
        theirs, peer = _score(solver, poses, trac_ik, strict=False), "TRAC-IK"
    target = theirs[1] and theirs[1] / 3
    return [
        Figure(f"IK poses solved, {name}", ours[0], "%", True, peer, theirs[0], 99.9),
        Figure(f"IK time for one call, {name}", ours[1], "us", False, peer, theirs[1], target),
        Figure(f"IK time in a batch, {name}", batch, "us", False, scales=True),
    ]


def _score(solver: IkSolver, poses: Floats, solve: Solve, *, strict: bool) -> tuple[float, float]:
    """The share solved [%], and the mean CPU time [us].

    TRAC-IK, for which `strict` is false, races two threads, so it is charged half of its time, as
    if it had two idle cores. It keeps its own time limit, and its tolerance is on each axis.
    """
    robot, times = solver.robot, np.empty(len(poses))
    found = np.full((len(poses), len(robot.driven)), np.nan)
    for i in range(len(poses)):
        began = time.process_time()
        posture = solve(i)
        times[i] = time.process_time() - began
        if posture is not None:
            found[i] = posture
    reached = link_pose(robot, found, solver.tip)
    shifts = np.linalg.norm((reached - poses)[:, :3, 3], axis=1)
    turns = np.linalg.norm((reached - poses)[:, :3, :3], axis=(1, 2)) / np.sqrt(2)
    good = np.maximum(shifts, turns) <= _TOLERANCE * (1.0 if strict else 2.0)
    good &= ((found >= robot.limits[0] - 1e-6) & (found <= robot.limits[1] + 1e-6)).all(axis=1)
    good &= (times <= _TIME_LIMIT) | (not strict)
    return 100 * float(good.mean()), 1e6 * float(times.mean()) / (1 if strict else 2)


def _trac_ik(solver: IkSolver, poses: Floats, middle: Floats) -> Solve | None:
    """Its compiled entry point, on the same chain, with the poses already converted."""
    try:
        import pytracik  # type: ignore[import-not-found, import-untyped, unused-ignore]
    except ImportError:
        return None
    robot, joints = solver.robot, list[tuple[object, ...]]()
    for joint in robot.path_to(solver.tip):
        origin, limits = joint.parent_from_joint, (joint.lower, joint.upper)
        words = [" ".join(map(str, each)) for each in (origin[:3, 3], to_rpy(origin), joint.axis)]
        joints.append((joint.kind, *words, *((0, 0) if joint.kind == "fixed" else limits)))
    with _hushed():
        settings = _TIME_LIMIT, _TOLERANCE, pytracik.SolveType.Speed
        peer = pytracik.TRAC_IK("l0", f"l{len(joints)}", _urdf(joints), *settings)
    goals = np.hstack([poses[:, :3, 3], to_quaternion(poses)]).tolist()
    start = middle[: len(solver.joints)].copy()

    def solve(index: int) -> Floats | None:
        # Its limit is on the wall clock, so on a busy machine it gets the CPU time that it lost.
        deadline = time.process_time() + 1.8 * _TIME_LIMIT
        while time.process_time() < deadline:
            if (result := pytracik.ik(peer, start, *goals[index]))[0] >= 0:
                return np.concatenate([result[1:], middle[len(start) :]])
        return None

    return solve


@contextlib.contextmanager
def _hushed() -> Iterator[None]:
    """Send what a compiled library prints to standard error, where it cannot spoil JSON."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def _stack_step() -> Figure:
    world = load_world("box_world", visuals=False)
    arm, posture = stack.TaskStack(world), world.arm.posture
    wishes: list[tasks.Task] = [
        tasks.Position((0.38, 0.05, 0.45)),
        tasks.Gaze((0.45, 0.05, 0.4)),
        tasks.Posture(posture),
    ]
    arm.step(wishes, posture, 0.01)
    began = time.process_time()
    for _ in range(300):
        posture = arm.step(wishes, posture, 0.01).posture
    spent = 1e6 * (time.process_time() - began) / 300
    return Figure("A step of three tasks among obstacles, Alpha", spent, "us", False, scales=True)
