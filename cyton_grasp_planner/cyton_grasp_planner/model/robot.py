"""One model for every robot: a tree of links whose joints are linear in a few driven values."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats, frozen
from cyton_grasp_planner.model.shapes import Shape
from cyton_grasp_planner.model.traits import Traits

_LIMIT_SLACK = 1e-6  # Lets a limit that was rounded in print be typed back.


@dataclass(frozen=True, eq=False)
class Inertial:
    """Mass [kg], its centre [m], and the (3, 3) inertia about it [kg m^2], in the link's frame."""

    mass: float
    center: Floats
    inertia: Floats


@dataclass(frozen=True, eq=False)
class Link:
    """A rigid part of a robot.

    A `material` of None leaves the choice to whoever uses it. `youngs` [Pa] makes its contacts
    soft. An `auxiliary` link is no part of the robot's file: it is a frame that a joint needs.
    """

    name: str
    collisions: tuple[Shape, ...] = ()
    visuals: tuple[Shape, ...] = ()
    inertial: Inertial | None = None
    material: str | None = None
    youngs: float | None = None
    auxiliary: bool = False


@dataclass(frozen=True)
class Gains:
    """A servo's effort is `kp * error + kd * rate of error`, in N m and rad, or N and m."""

    kp: float
    kd: float


@dataclass(frozen=True)
class CollisionRules:
    """Links of one robot that never collide with each other, beyond those joined by a joint.

    Attributes:
        pairs: Each is two names, sorted.
        rest_gap: [m] Nor do links that are nearer than this at rest, if it is above zero.
    """

    pairs: frozenset[tuple[str, str]] = frozenset()
    rest_gap: float = 0.0


@dataclass(frozen=True)
class Mimic:
    """Makes a joint's value `multiplier * leader + offset`."""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Joint:
    """Places a child link at `parent_from_joint`, then moves it about or along the unit `axis`.

    Values are in rad or m, `velocity` per second, and `effort` in N m or N. Whatever has no limit,
    such as a continuous joint's angle, is infinite. A driven joint may state its servo's `gains`,
    and its value at `rest`. `damping` is effort for each unit of speed, and `friction` an effort.
    """

    name: str
    kind: Literal["fixed", "revolute", "prismatic"]
    parent: str
    child: str
    parent_from_joint: Floats = field(default_factory=lambda: np.eye(4))
    axis: tuple[float, float, float] = (1.0, 0.0, 0.0)
    lower: float = -math.inf
    upper: float = math.inf
    velocity: float = math.inf
    effort: float = math.inf
    mimic: Mimic | None = None
    gains: Gains | None = None
    damping: float = 0.0
    friction: float = 0.0
    rest: float = 0.0

    def check(self, value: float) -> None:
        """Raise `InputError` unless the value is a number within the limits."""
        if not math.isfinite(value):
            raise InputError(f"joint {self.name!r} is {value}, not a finite number")
        if not self.lower - _LIMIT_SLACK <= value <= self.upper + _LIMIT_SLACK:
            turning = self.kind == "revolute"
            unit, slip, factor = ("rad", "degrees", math.pi / 180) if turning else ("m", "mm", 1e-3)
            likely = abs(value) > (math.pi if turning else 1.0)
            fits = likely and self.lower <= value * factor <= self.upper
            raise InputError(
                f"joint {self.name!r} is {value:g}, outside its limits of {self.lower:g} to "
                f"{self.upper:g} {unit}"
                + (f"; if that is in {slip}, give {value * factor:.4g}" if fits else "")
            )


@dataclass(frozen=True, eq=False)
class ArmRoles:
    """What makes a robot an arm that can pick.

    Attributes:
        hand_base: The link where the hand begins.
        tool: The link whose origin lies between the fingers, with +Z as the approach.
        rest: Driven joint values at rest, by name.
    """

    hand_base: str
    tool: str
    rest: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Robot:
    """A tree of links. Links and joints keep their file order.

    A *posture* is an array with one value for each of the `driven` joints.

    Raises:
        InputError: The joints do not make one tree of the links, or a mimic joint has no leader.
    """

    name: str
    links: tuple[Link, ...]
    joints: tuple[Joint, ...]
    arm: ArmRoles | None = None
    source: Path | None = None
    rules: CollisionRules = field(default_factory=CollisionRules, kw_only=True)
    traits: Traits | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        for kind, names in (
            ("links are named", [link.name for link in self.links]),
            ("joints are named", [joint.name for joint in self.joints]),
            ("joints have the child", [joint.child for joint in self.joints]),
        ):
            if len(set(names)) < len(names):
                raise InputError(f"two {kind} {max(names, key=names.count)!r}")
        for joint in self.joints:
            for name in (joint.parent, joint.child):
                self.link(name, f"joint {joint.name!r}")
        if len(self.descendants(self.base_link)) < len(self.links):
            raise InputError("its joints form a loop")
        _ = self.coupling

    @cached_property
    def _link_indices(self) -> dict[str, int]:
        return {link.name: index for index, link in enumerate(self.links)}

    def link_index(self, name: str, where: str = "") -> int:
        """A link's place in `links`; raises `UnknownNameError`."""
        if name not in self._link_indices:
            raise UnknownNameError("link", name, self._link_indices, where or self.name)
        return self._link_indices[name]

    def link(self, name: str, where: str = "") -> Link:
        """A link by name; raises `UnknownNameError`."""
        return self.links[self.link_index(name, where)]

    def joint(self, name: str, where: str = "") -> Joint:
        """A joint by name; raises `UnknownNameError`."""
        for joint in self.joints:
            if joint.name == name:
                return joint
        raise UnknownNameError("joint", name, [j.name for j in self.moving], where or self.name)

    @cached_property
    def base_link(self) -> str:
        """The root of the tree."""
        children = {joint.child for joint in self.joints}
        roots = [link.name for link in self.links if link.name not in children]
        if len(roots) != 1:
            raise InputError(f"a robot needs exactly one root link, not {roots}")
        return roots[0]

    @cached_property
    def moving(self) -> tuple[Joint, ...]:
        """Every joint that is not fixed."""
        return tuple(joint for joint in self.joints if joint.kind != "fixed")

    @cached_property
    def driven(self) -> tuple[Joint, ...]:
        """The moving joints that follow no other."""
        return tuple(joint for joint in self.moving if joint.mimic is None)

    @cached_property
    def limits(self) -> Floats:
        """(2, driven): the lowest and the highest posture."""
        return frozen([[j.lower for j in self.driven], [j.upper for j in self.driven]])

    @cached_property
    def coupling(self) -> tuple[Floats, Floats]:
        """A matrix and an offset such that `matrix @ posture + offset` gives the moving joints."""
        matrix = np.zeros((len(self.moving), len(self.driven)))
        offset = np.zeros(len(self.moving))
        for index, follower in enumerate(self.moving):
            joint, gain, seen = follower, 1.0, {follower}
            while joint.mimic:
                offset[index] += gain * joint.mimic.offset
                gain *= joint.mimic.multiplier
                joint = self.joint(joint.mimic.leader, f"mimic of joint {joint.name!r}")
                if joint in seen or joint.kind == "fixed":
                    raise InputError(f"joint {follower.name!r} mimics no driven joint")
                seen.add(joint)
            matrix[index, self.driven.index(joint)] = gain
        return frozen(matrix), frozen(offset)

    @property
    def rest(self) -> Floats:
        """The posture at rest: the arm's own, and otherwise the nearest to each joint's."""
        given = self.arm.rest if self.arm else {}
        return np.asarray(np.clip([given.get(j.name, j.rest) for j in self.driven], *self.limits))

    def posture(
        self, values: Mapping[str, float] | Sequence[float] | Floats, default: Floats | None = None
    ) -> Floats:
        """A checked posture, from all the driven values in order or from some of them by name.

        Joints left out take `default`, or else `rest`. Values for mimic joints are ignored.

        Raises:
            InputError: A name is unknown, or a value is not finite or is past a limit.
        """
        names = [joint.name for joint in self.driven]
        if not isinstance(values, Mapping):
            if len(values) != len(names):
                raise InputError(
                    f"{self.name} takes {len(names)} joint values ({', '.join(names)}), "
                    f"not {len(values)}"
                )
            values = dict(zip(names, values, strict=True))
        posture = np.array(self.rest if default is None else default, dtype=float)
        for name, value in values.items():
            if (joint := self.joint(name)) in self.driven:
                joint.check(value)
                posture[names.index(name)] = min(max(value, joint.lower), joint.upper)
        return posture

    def joint_values(self, posture: Floats) -> dict[str, float]:
        """Every moving joint's value, by name."""
        values = self.coupling[0] @ posture + self.coupling[1]
        return dict(zip((joint.name for joint in self.moving), values.tolist(), strict=True))

    def released(self, joints: Collection[str] | None = None) -> "Robot":
        """A copy in which some mimic joints are driven, so that they can move on alone.

        By default they are all those of breakaway and compliant DOFs.
        """
        if joints is None:
            dofs = self.traits.dofs if self.traits else ()
            joints = [name for dof in dofs if dof.kind != "rigid" for name in dof.ratios]
        at_rest, freed = self.joint_values(self.rest), []
        for joint in self.joints:
            if joint.mimic and joint.name in joints:
                leader = self.joint(joint.mimic.leader)
                free = replace(joint, mimic=None, rest=at_rest[joint.name])
                freed.append(replace(free, gains=leader.gains, effort=leader.effort))
            else:
                freed.append(joint)
        return replace(self, joints=tuple(freed))

    def descendants(self, link: str) -> list[str]:
        """The link and all below it, parents first."""
        names = [self.link(link).name]
        for name in names:
            names += [joint.child for joint in self.joints if joint.parent == name]
        return names

    def path_to(self, link: str) -> list[Joint]:
        """The joints from the base down to a link."""
        above = {joint.child: joint for joint in self.joints}
        path, name = [], self.link(link).name
        while name in above:
            path.append(above[name])
            name = above[name].parent
        return path[::-1]

    def subtree(self, base_link: str) -> "Robot":
        """The part from a link down, such as an arm's hand. Asking again gives the same object."""
        if base_link == self.base_link:
            return self
        if base_link not in self._subtrees:
            self._subtrees[base_link] = self._cut(set(self.descendants(base_link)))
        return self._subtrees[base_link]

    @cached_property
    def _subtrees(self) -> dict[str, "Robot"]:
        return {}

    def _cut(self, names: set[str]) -> "Robot":
        return replace(
            self,
            links=tuple(link for link in self.links if link.name in names),
            joints=tuple(joint for joint in self.joints if joint.parent in names),
            arm=None,
            rules=replace(
                self.rules, pairs=frozenset(p for p in self.rules.pairs if names.issuperset(p))
            ),
            traits=None,
        )
