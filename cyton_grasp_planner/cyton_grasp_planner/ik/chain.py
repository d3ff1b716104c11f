"""The joints between a robot's base and one link, in the form that the solver walks fastest."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    Frame,
    along,
    apply,
    compose,
    cross,
    load,
    norm,
    row,
    scale,
    sub,
    vec,
)
from cyton_grasp_planner.jit import inline, inner
from cyton_grasp_planner.model.robot import Joint, Robot

_JOINT = np.dtype(
    [
        ("slides", "i8"),
        ("variable", "i8"),  # The joint's value is gain * values[variable] + offset.
        ("gain", "f8"),
        ("offset", "f8"),
        ("origin", "f8", (3, 4)),  # On the joint before. Every joint moves about or along its Z.
    ],
    align=True,
)
_VARIABLE = np.dtype([("lower", "f8"), ("upper", "f8"), ("wraps", "i8")], align=True)


class Chain(NamedTuple):
    """A serial chain. Its *values* are those of the driven joints that move the tip.

    Attributes:
        joints: The moving joints from the base down, with the fixed ones folded in.
        variables: Limits for each value; one that `wraps` has a full turn or more.
        drivers: Each value's place in the robot's posture.
        last_from_tip: (4, 4) The tip on the last joint.
        wrist: [m] The last joint's origin, in the tip's frame.
        span: [m] No posture puts the last joint farther than this from the first.
        length: [m] The distance that counts as much as a radian.
    """

    joints: Records
    variables: Records
    drivers: Ints
    last_from_tip: Floats
    wrist: Floats
    span: float
    length: float


def default_tip(robot: Robot) -> str:
    """The arm's tool, or else the end of the longest chain.

    Where that chain forks into equals, as it does at a hand's fingers, it is the link that they
    share, or a shapeless frame fixed to it.
    """
    if robot.arm:
        return robot.arm.tool
    paths = {link.name: robot.path_to(link.name) for link in robot.links}
    moves = {name: [j for j in path if j.kind != "fixed"] for name, path in paths.items()}
    most = max(map(len, moves.values()))
    longest = [chain for chain in moves.values() if len(chain) == most]
    common = [joint for joint in longest[0] if all(joint in chain for chain in longest)]
    ends = [name for name in paths if moves[name] == (common or longest[0])]
    palms = {chain[len(common)].parent for chain in longest if 0 < len(common) < most}
    if len(palms) == 1:
        below = robot.descendants(palm := palms.pop())
        ends = [n for n in ends if n == palm or (n in below and not robot.link(n).collisions)]
    return max(ends, key=lambda name: len(paths[name]))


def _z_onto(axis: tuple[float, float, float]) -> Floats:
    x = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    x /= np.linalg.norm(x)
    pose = np.eye(4)
    pose[:3, :3] = np.column_stack([x, np.cross(axis, x), axis])
    return pose


def _drive(robot: Robot, joint: Joint) -> tuple[int, float, float]:
    matrix, offsets = robot.coupling
    index = robot.moving.index(joint)
    driver = int(np.abs(matrix[index]).argmax())
    return driver, matrix[index, driver], offsets[index]


@lru_cache(maxsize=64)
def chain_to(robot: Robot, tip: str) -> Chain:
    """The chain from the base to a link. Treat it as read-only."""
    path = robot.path_to(tip)
    drives = {joint: _drive(robot, joint) for joint in path if joint.kind != "fixed"}
    drivers = sorted({driver for driver, _, _ in drives.values()})
    joints, pending, travel = [], np.eye(4), 0.0
    for joint in path:
        pending = pending @ joint.parent_from_joint
        if joint in drives:
            driver, gain, offset = drives[joint]
            slides, aligned = joint.kind == "prismatic", _z_onto(joint.axis)
            joints.append((slides, drivers.index(driver), gain, offset, (pending @ aligned)[:3]))
            pending = aligned.T
            if slides and gain:
                travel += np.abs(gain * robot.limits[:, driver] + offset).max()
    variables = []
    for driver in drivers:
        lower, upper = robot.limits[:, driver]
        moved = [(j.kind, abs(gain)) for j, (d, gain, _) in drives.items() if d == driver]
        variables.append((lower, upper, upper - lower >= math.tau and moved == [("revolute", 1)]))
    links = sum(math.hypot(*joint[4][:, 3]) for joint in joints[1:])
    wrist = -pending[:3, 3] @ pending[:3, :3]
    return Chain(
        np.array(joints, dtype=_JOINT),
        np.array(variables, dtype=_VARIABLE),
        np.array(drivers, dtype=np.int64),
        np.array(pending, order="C"),
        wrist,
        float(links + travel),
        (links + math.hypot(*wrist)) / 4 or 0.25,
    )


@inline
def too_far(chain: Chain, target: Frame, tolerance: float) -> bool:
    """Whether the links, laid end to end, would still fall short of a pose of the tip."""
    if len(chain.joints) == 0:
        return False
    first = load(chain.joints[0].origin)[3]
    slack = tolerance * (1.0 + norm(vec(chain.wrist)))
    return norm(sub(apply(target, vec(chain.wrist)), first)) > chain.span + slack


@inner
def tip_and_jacobian(chain: Chain, values: Floats, columns: Floats) -> Frame:
    """The tip's frame. Row i of `columns` (values, 6) gets its twist for value i.

    The linear part is divided by `chain.length`.
    """
    for i in range(len(values)):
        for k in range(6):
            columns[i, k] = 0.0
    frame = UNMOVED
    for joint in chain.joints:
        x, y, z, origin = compose(frame, load(joint.origin))
        i, axis = joint.variable, scale(z, joint.gain)
        value = joint.gain * values[i] + joint.offset
        if joint.slides:
            frame, linear = (x, y, z, along(origin, z, value)), axis
        else:
            cos, sin = math.cos(value), math.sin(value)
            frame = along(scale(x, cos), y, sin), along(scale(y, cos), x, -sin), z, origin
            linear = cross(origin, axis)
            for k in range(3):
                columns[i, 3 + k] += axis[k]
        for k in range(3):
            columns[i, k] += linear[k]
    frame = compose(frame, load(chain.last_from_tip))
    for i in range(len(values)):
        swept = cross((columns[i, 3], columns[i, 4], columns[i, 5]), frame[3])
        moved = scale(along(row(columns, i), swept, 1.0), 1.0 / chain.length)
        columns[i, 0], columns[i, 1], columns[i, 2] = moved
    return frame
