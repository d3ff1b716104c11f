"""A serial chain to and from a standard Denavit-Hartenberg table."""

import math
from dataclasses import dataclass, field

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.lines import dh_matrix, to_next_axis
from cyton_grasp_planner.geometry.pose import from_rotation, invert
from cyton_grasp_planner.model.robot import Joint, Link, Robot


@dataclass(frozen=True)
class DhRow:
    """The transform Rz(theta) Tz(d) Tx(a) Rx(alpha), in rad and m.

    The joint's value is added to `d` if it is `prismatic`, and otherwise to `theta`.
    """

    joint: str
    theta: float
    d: float
    a: float
    alpha: float
    prismatic: bool = False
    lower: float = -math.inf
    upper: float = math.inf

    @property
    def previous_from_next(self) -> Floats:
        """The transform with the joint at zero."""
        return dh_matrix(self.theta, self.d, self.a, self.alpha)


@dataclass(frozen=True, eq=False)
class DhTable:
    """The tip's pose is `base_from_first`, times each row's transform, times `last_from_tip`."""

    rows: tuple[DhRow, ...]
    base_from_first: Floats = field(default_factory=lambda: np.eye(4))
    last_from_tip: Floats = field(default_factory=lambda: np.eye(4))


def to_dh(robot: Robot, tip: str) -> DhTable:
    """The table of the chain from the base to a link, with a row for each moving joint.

    Where the convention leaves a choice, `theta` is kept within 90 degrees of zero, parallel axes
    get a `d` of zero, and so does all of the last row. A mimic joint's row takes its own value.

    Raises:
        InputError: The link is unknown, or no joint moves it.
    """
    joints, frames, base_from_link = [], [], np.eye(4)
    for joint in robot.path_to(tip):
        base_from_link = base_from_link @ joint.parent_from_joint
        if joint.kind != "fixed":
            joints.append(joint)
            frames.append(base_from_link)
    if not joints:
        raise InputError(f"no joint moves link {tip!r}, so it has no DH table")
    base_from_first = _frame_on_axis(frames[0][:3, 3], frames[0][:3, :3] @ joints[0].axis)
    rows, base_from_last = [], base_from_first
    for index, joint in enumerate(joints, start=1):
        parameters = (0.0, 0.0, 0.0, 0.0)
        if index < len(joints):
            last_from_next = invert(base_from_last) @ frames[index]
            direction = last_from_next[:3, :3] @ joints[index].axis
            parameters = to_next_axis(last_from_next[:3, 3], direction)
        prismatic = joint.kind == "prismatic"
        rows.append(DhRow(joint.name, *parameters, prismatic, joint.lower, joint.upper))
        base_from_last = base_from_last @ rows[-1].previous_from_next
    return DhTable(tuple(rows), base_from_first, invert(base_from_last) @ base_from_link)


def from_dh(table: DhTable, name: str = "chain") -> Robot:
    """A robot without shapes, whose links are `base_link`, `link1`, `link2`, ... and `tip`."""
    links = ["base_link", *(f"link{i + 1}" for i in range(len(table.rows))), "tip"]
    joints, origin = [], table.base_from_first
    for row, parent, child in zip(table.rows, links, links[1:], strict=False):
        joints.append(
            Joint(
                row.joint,
                "prismatic" if row.prismatic else "revolute",
                parent,
                child,
                origin,
                axis=(0.0, 0.0, 1.0),
                lower=row.lower,
                upper=row.upper,
            )
        )
        origin = row.previous_from_next
    joints.append(Joint("tip_mount", "fixed", links[-2], "tip", origin @ table.last_from_tip))
    return Robot(name, tuple(map(Link, links)), tuple(joints))


def _frame_on_axis(point: Floats, z: Floats) -> Floats:
    """The frame whose Z is a given line, and which is otherwise as near the base's as it can be."""
    x = np.eye(3)[0 if abs(z[0]) < 0.9 else 1]
    x = x - (x @ z) * z
    x /= np.linalg.norm(x)
    return from_rotation(point - (point @ z) * z, np.column_stack([x, np.cross(z, x), z]))
