"""Where every link is at a posture, and how each moves with the joints."""

from functools import lru_cache

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.vec import ZERO, add, cross, load, rotate, scale, sub, vec
from cyton_grasp_planner.ik.chain import chain_to, default_tip
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.kinematics.tree import FIXED, REVOLUTE, joint_table, place_links
from cyton_grasp_planner.model.robot import Robot


@tight
def _place(joints: Records, base: Floats, postures: Floats, poses: Floats, twists: Floats) -> None:
    for n in range(len(postures)):
        place_links(joints, load(base), postures[n], poses[n])
        for joint in joints:
            frame, above = load(poses[n, joint.child]), load(poses[n, joint.parent])
            parent, child = twists[n, joint.parent], twists[n, joint.child]
            for i in range(postures.shape[1]):
                spin = parent[3, i], parent[4, i], parent[5, i]
                swept = cross(spin, sub(frame[3], above[3]))
                shift = add((parent[0, i], parent[1, i], parent[2, i]), swept)
                moves = joint.kind != FIXED and joint.driver == i
                axis = scale(rotate(frame, vec(joint.axis)), joint.gain) if moves else ZERO
                if joint.kind == REVOLUTE:
                    spin = add(spin, axis)
                else:
                    shift = add(shift, axis)
                for k in range(3):
                    child[k, i], child[3 + k, i] = shift[k], spin[k]


@lru_cache(maxsize=64)
def _tip(robot: Robot) -> str:
    return default_tip(robot)


class Linkage:
    """A robot on its base, and the joints that a stack of tasks may move.

    A *motion* has a number for each of those joints, in radians, or for a slide in lengths.

    Attributes:
        robot: The robot.
        base: (4, 4) Its base's pose in the world.
        tip: The link that tasks mean by default.
        length: [m] The distance that counts as much as a radian: a quarter of the arm's length.
        free: The indices, in a posture, of the joints that may move.
        units: (free,) [rad or m] Of each.
    """

    def __init__(self, robot: Robot, base: Floats, free: Ints) -> None:
        self.robot, self.base, self.free = robot, np.array(base, dtype=float, order="C"), free
        self.tip = _tip(robot)
        self.length = chain_to(robot, self.tip).length
        slides = np.array([joint.kind == "prismatic" for joint in robot.driven], dtype=bool)
        self.units = np.where(slides, self.length, 1.0)[free]

    def place(self, postures: Floats) -> tuple[Floats, Floats]:
        """Poses (n, links, 4, 4) and Jacobians (n, links, 6, free) at postures (n, driven)."""
        size = len(postures), len(self.robot.links)
        poses, twists = np.zeros((*size, 4, 4)), np.zeros((*size, 6, postures.shape[1]))
        poses[..., 3, 3] = 1.0
        _place(joint_table(self.robot), self.base, np.array(postures, order="C"), poses, twists)
        twists = twists[..., self.free] * self.units
        twists[..., :3, :] /= self.length
        return poses, twists


class State:
    """A linkage at a posture.

    Attributes:
        linkage: The linkage.
        posture: (driven,).
        poses: (links, 4, 4) In the world.
        jacobians: (links, 6, free) Each link's shift, in lengths, and turn for a unit motion.
    """

    def __init__(self, linkage: Linkage, posture: Floats) -> None:
        self.linkage, self.posture = linkage, posture
        (self.poses,), (self.jacobians,) = linkage.place(posture[None])

    def index(self, link: str | None) -> int:
        """The place of a link, or by default of the tip; raises `UnknownNameError`."""
        return self.linkage.robot.link_index(link or self.linkage.tip)

    def link(self, link: str | None) -> tuple[Floats, Floats]:
        """A link's pose and its Jacobian."""
        index = self.index(link)
        return self.poses[index], self.jacobians[index]

    def moved(self, motion: Floats) -> Floats:
        """The posture after a motion. Rounding never carries it past a limit."""
        posture = self.posture.copy()
        posture[self.linkage.free] += motion * self.linkage.units
        inside = np.clip(posture, *self.linkage.robot.limits)
        return np.where(np.abs(inside - posture) < 1e-12, inside, posture)
