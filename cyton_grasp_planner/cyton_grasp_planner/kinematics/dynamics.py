"""Inverse dynamics and the mass matrix, by the recursive Newton-Euler method."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.pose import IDENTITY, transform_points
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    ZERO,
    add,
    along,
    cross,
    dot,
    load,
    put,
    rotate,
    scale,
    store,
    sub,
    unrotate,
    vec,
)
from cyton_grasp_planner.jit import inner, tight
from cyton_grasp_planner.kinematics.tree import FIXED, PRISMATIC, child_frame, joint_table
from cyton_grasp_planner.model.inertia import joined, link_inertial
from cyton_grasp_planner.model.robot import Inertial, Joint, Link, Robot

GRAVITY = 9.81
"""[m/s^2] Along the world's -Z."""

_MASS = np.dtype([("mass", "f8"), ("frame", "f8", (3, 4))], align=True)  # Inertia, then centre.
_STATE = np.dtype(
    [("pose", "f8", (3, 4))]
    + [(name, "f8", (3,)) for name in ("spin", "spin_up", "push", "force", "moment")],
    align=True,
)


@inner
def _newton_euler(
    joints: Records, masses: Records, lift: Floats, motion: Floats, links: Records, out: Floats
) -> None:
    """One state's torques. Vectors are along the base's axes, and moments about its origin."""
    base = links[joints[0].parent]
    store(base.pose, UNMOVED)
    put(base.spin, ZERO)
    put(base.spin_up, ZERO)
    put(base.push, vec(lift))
    for joint in joints:
        parent, link, solid = links[joint.parent], links[joint.child], masses[joint.child]
        above = load(parent.pose)
        frame = child_frame(joint, above, motion[0])
        spin, spin_up, arm = vec(parent.spin), vec(parent.spin_up), sub(frame[3], above[3])
        push = add(vec(parent.push), add(cross(spin_up, arm), cross(spin, cross(spin, arm))))
        if joint.kind != FIXED:
            axis = scale(rotate(frame, vec(joint.axis)), joint.gain)
            rate, change = scale(axis, motion[1, joint.driver]), motion[2, joint.driver]
            if joint.kind == PRISMATIC:
                push = along(along(push, axis, change), cross(spin, rate), 2.0)
            else:
                spin_up = add(along(spin_up, axis, change), cross(spin, rate))
                spin = add(spin, rate)
        store(link.pose, frame)
        put(link.spin, spin)
        put(link.spin_up, spin_up)
        put(link.push, push)
        inertia = load(solid.frame)
        arm = rotate(frame, inertia[3])
        push = add(push, add(cross(spin_up, arm), cross(spin, cross(spin, arm))))
        force, own = scale(push, solid.mass), unrotate(frame, spin)
        twist = add(rotate(inertia, unrotate(frame, spin_up)), cross(own, rotate(inertia, own)))
        put(link.force, force)
        put(link.moment, add(rotate(frame, twist), cross(add(frame[3], arm), force)))
    for index in range(len(joints) - 1, -1, -1):
        joint = joints[index]
        parent, link = links[joint.parent], links[joint.child]
        force, moment, frame = vec(link.force), vec(link.moment), load(link.pose)
        if joint.kind != FIXED:
            felt = force if joint.kind == PRISMATIC else sub(moment, cross(frame[3], force))
            out[joint.driver] += joint.gain * dot(rotate(frame, vec(joint.axis)), felt)
        put(parent.force, add(vec(parent.force), force))
        put(parent.moment, add(vec(parent.moment), moment))


@tight
def _torques(
    joints: Records, masses: Records, lift: Floats, motions: Floats, links: Records, out: Floats
) -> None:
    for n in range(len(motions)):
        _newton_euler(joints, masses, lift, motions[n], links, out[n])


def _merged(parts: Sequence[Inertial]) -> tuple[float, Floats]:
    whole = joined(parts)
    return whole.mass, np.column_stack([whole.inertia, whole.center])


@lru_cache(maxsize=64)
def _mass_table(robot: Robot) -> Records:
    return np.array([_merged([link_inertial(link)]) for link in robot.links], dtype=_MASS)


class Dynamics:
    """A robot's rigid-body dynamics, without friction or rotors. Threads may share it.

    Arrays cover the driven joints, as (driven,) or, for many states at once, (n, driven). A mimic
    joint's load falls on the joint that drives it. Torques are in N m, or N for a prismatic joint.

    Args:
        robot: The robot.
        world_from_base: Gives the direction of gravity.
        payload: A link's name, a pose on that link, and the inertial of what it carries there.

    Attributes:
        estimated: The moving links whose inertia comes from their shapes, for want of a usable one.
    """

    def __init__(
        self,
        robot: Robot,
        world_from_base: Floats = IDENTITY,
        payload: tuple[str, Floats, Inertial] | None = None,
    ) -> None:
        self.robot, self._joints, self._masses = robot, joint_table(robot), _mass_table(robot)
        self._lift = GRAVITY * np.array(world_from_base[2, :3], dtype=float)
        if payload:
            name, pose, carried = payload
            turn, self._masses = pose[:3, :3], self._masses.copy()
            center = transform_points(pose, carried.center)
            placed = Inertial(carried.mass, center, turn @ carried.inertia @ turn.T)
            self._masses[robot.link_index(name)] = _merged(
                [link_inertial(robot.link(name)), placed]
            )

    @property
    def estimated(self) -> list[str]:
        """See the class."""
        return [
            link.name
            for link in self.robot.links
            if (link.collisions or link.visuals) and link_inertial(link) is not link.inertial
            if any(joint.kind != "fixed" for joint in self.robot.path_to(link.name))
        ]

    def torques(
        self, posture: ArrayLike, velocity: ArrayLike = 0.0, acceleration: ArrayLike = 0.0
    ) -> Floats:
        """What the joints must apply. With no motion given, that is what holds against gravity."""
        return self._solve(self._lift, posture, velocity, acceleration)

    def mass_matrix(self, posture: ArrayLike) -> Floats:
        """(driven, driven), or (n, driven, driven): torques = M @ acceleration + torques(q, v)."""
        postures = np.asarray(posture, dtype=float)[..., None, :]
        return self._solve(np.zeros(3), postures, 0.0, np.eye(postures.shape[-1]))

    def _solve(self, lift: Floats, *state: ArrayLike) -> Floats:
        size, shapes = len(self.robot.driven), [np.shape(values) for values in state]
        if shapes[0][-1:] != (size,) or any(shape[-1:] not in ((), (size,)) for shape in shapes):
            raise InputError(f"{self.robot.name} takes {size} joint values, not shapes {shapes}")
        shape = np.broadcast_shapes(*shapes)
        motions, out = np.empty((*shape[:-1], 3, size)), np.zeros(shape)
        for order, values in enumerate(state):
            motions[..., order, :] = values
        if size:
            links, flat = np.zeros(len(self._masses), dtype=_STATE), motions.reshape(-1, 3, size)
            _torques(self._joints, self._masses, lift, flat, links, out.reshape(-1, size))
        return out


def warm_up() -> None:
    """Compile the kernel."""
    hinge = Joint("hinge", "revolute", "base", "tip")
    Dynamics(Robot("pendulum", (Link("base"), Link("tip")), (hinge,))).torques([0.0])
