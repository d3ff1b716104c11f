"""The served world, with its robots and bodies numbered as GraspIt! numbers them."""

import itertools
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from cyton_grasp_planner.cli.tcp.rig import Rig
from cyton_grasp_planner.collision.reference import ReferenceMesh
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.inertia import link_inertial
from cyton_grasp_planner.model.materials import DEFAULT_HAND_MATERIAL, DEFAULT_MATERIAL
from cyton_grasp_planner.model.names import untaken_name
from cyton_grasp_planner.model.robot import Link, Robot
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.physics.neighbours import neighbours

MAX_THINGS = 2000
"""Clients may load no more bodies and links than this."""


@dataclass(frozen=True, eq=False)
class Thing:
    """What the protocol calls a body: an object, an obstacle or a link.

    Attributes:
        label: Its name in the protocol, which another may have too.
        owner: Its name in the world, or that of its robot.
        link: The link's name, if it is one.
        body: Its shapes, of which a link may have none, its material and its centre of mass.
    """

    label: str
    owner: str
    link: str | None
    body: Body

    @cached_property
    def corners(self) -> Floats:
        """(8, 4): those of its bounding box, as homogeneous points."""
        bounds = self.body.mesh.bounds if self.body.shapes else np.zeros((2, 3))
        return np.array([(*corner, 1.0) for corner in itertools.product(*bounds.T)])

    @cached_property
    def triangles(self) -> ReferenceMesh:
        """Its surface, for collision tests."""
        return ReferenceMesh(self.body.mesh)


class Stage:
    """Where everything is now.

    Attributes:
        rigs: The robots, by number.
        things: The bodies and links, by number.
        bodies: The objects and obstacles, by their names in the world.
        floor: Whether the dynamics add a floor, as they do to our own worlds but not to GraspIt!'s.
    """

    def __init__(self, world: World) -> None:
        self.rigs: list[Rig] = []
        self.things: list[Thing] = []
        self.bodies: dict[str, PlacedBody] = {}
        self.floor = not world.order and bool(world.robots or world.bodies)
        placed: list[PlacedRobot | PlacedBody] = [*world.robots, *world.bodies]
        entries = {each.name: each for each in placed}
        for name in world.order or entries:
            self._add(entries[name], _stem(entries[name]) if world.order else name)
        # GraspIt! loads a mount piece with its connection, after the robots and bodies.
        self.things.sort(key=self._is_mount_piece)

    def add(self, placed: PlacedRobot | PlacedBody) -> None:
        """Add a robot or a body, under the next numbers. Raises `InputError` if it is full."""
        if len(self.things) >= MAX_THINGS:
            raise InputError(f"The world is full, at {MAX_THINGS} bodies.")
        taken, stem = {thing.owner for thing in self.things}, placed.name.replace("/", "_")
        self._add(replace(placed, name=untaken_name(stem, taken.__contains__)), placed.name)
        self.__dict__.pop("pairs", None)

    def _add(self, placed: PlacedRobot | PlacedBody, label: str) -> None:
        if isinstance(placed, PlacedBody):
            self.bodies[placed.name] = placed
            self.things.append(Thing(label, placed.name, None, placed.body))
            return
        self.rigs.append(rig := Rig(placed))
        self.things += [
            Thing(link.name, rig.name, link.name, _as_body(rig.robot, link))
            for link in rig.robot.links
            if not link.auxiliary
        ]

    def _is_mount_piece(self, thing: Thing) -> bool:
        robot = self.rig(thing.owner).robot if thing.link else None
        return bool(robot and robot.traits and thing.link == f"{robot.name}_mount")

    def rig(self, name: str) -> Rig:
        """A robot by its name in the world."""
        return next(rig for rig in self.rigs if rig.name == name)

    def carriers(self, rig: Rig) -> list[Rig]:
        """The robots under one, the nearest first."""
        if not rig.mount:
            return []
        under = self.rig(rig.mount[0])
        return [under, *self.carriers(under)]

    def world(self) -> World:
        """A snapshot."""
        rigs = sorted(self.rigs, key=lambda rig: len(self.carriers(rig)))
        return World(tuple(rig.placed() for rig in rigs), tuple(self.bodies.values()))

    def link_poses(
        self, rig: Rig, moved: Rig | None = None, states: Floats | None = None
    ) -> Floats:
        """(n, links, 4, 4): a robot's links in the world. See `poses`; n is 1 if they stay put."""
        values, base = rig.values[None], rig.parent_from_base[None]
        if rig is moved and states is not None:
            values, base = states[:, :-3], np.repeat(base, len(states), axis=0)
            base[:, :3, 3] += states[:, -3:]
        if rig.mount:
            under = self.rig(rig.mount[0])
            link = under.robot.link_index(rig.mount[1])
            base = self.link_poses(under, moved, states)[:, link] @ base
        return np.asarray(base[:, None] @ link_poses(rig.loose, rig.joints(values)))

    def base_pose(self, rig: Rig) -> Floats:
        """A robot's base in the world."""
        return np.asarray(self.link_poses(rig)[0, rig.robot.link_index(rig.robot.base_link)])

    def poses(self, moved: Rig | None = None, states: Floats | None = None) -> Floats:
        """(n, things, 4, 4): every thing in the world, now (n is 1) or as one robot moves.

        Args:
            moved: The robot.
            states: (n, dofs + 3) Its DOF values, and a shift of its base [m].
        """
        links = {rig.name: (rig.robot, self.link_poses(rig, moved, states)) for rig in self.rigs}
        poses = np.empty((1 if states is None else len(states), len(self.things), 4, 4))
        for index, thing in enumerate(self.things):
            if thing.link is None:
                poses[:, index] = self.bodies[thing.owner].world_from_body
            else:
                robot, placed = links[thing.owner]
                poses[:, index] = placed[:, robot.link_index(thing.link)]
        return poses

    @cached_property
    def pairs(self) -> np.ndarray:
        """(things, things): whether two can touch.

        Two obstacles cannot, nor links that are bolted or jointed together, or exempt by a rule.
        """
        world = self.world()
        part: dict[tuple[str, str | None], object] = {
            (name, None): "" if placed.fixed else name for name, placed in self.bodies.items()
        }
        for placed in world.robots:
            name, robot = placed.name, placed.robot
            part[name, robot.base_link] = part[placed.mount] if placed.mount else (name,)
            for link in robot.descendants(robot.base_link)[1:]:
                joint = robot.path_to(link)[-1]
                bolted = joint.kind == "fixed"
                part[name, link] = part[name, joint.parent] if bolted else (name, link)
        numbers = {(thing.owner, thing.link): index for index, thing in enumerate(self.things)}
        serial = {key: index for index, key in enumerate(part.values())}
        parts = np.array([serial[part[key]] for key in numbers])
        shaped = np.array([bool(thing.body.shapes) for thing in self.things], dtype=bool)
        pairs = (parts[:, None] != parts) & shaped[:, None] & shaped
        for first, second in neighbours(world):
            if first in numbers and second in numbers:
                pairs[numbers[first], numbers[second]] = False
                pairs[numbers[second], numbers[first]] = False
        return np.asarray(pairs)

    def boxes(self, poses: Floats) -> tuple[Floats, Floats]:
        """The low and high corners (..., things, 3) of things that are at (..., things, 4, 4)."""
        corners = self.corners(poses)
        return corners.min(axis=-2), corners.max(axis=-2)

    def corners(self, poses: Floats) -> Floats:
        """(..., things, 8, 3): where the corners of the things' own boxes are."""
        own = np.reshape([thing.corners for thing in self.things], (-1, 8, 4))
        return np.asarray(own @ np.swapaxes(poses[..., :3, :], -1, -2))


def _stem(placed: PlacedRobot | PlacedBody) -> str:
    """A name without the number that sets it apart from another body of the same file."""
    bare = re.sub(r"_[0-9]+$", "", placed.name)
    same = isinstance(placed, PlacedBody) and bare in (
        placed.body.name,
        Path(placed.body.name).stem,
    )
    return bare if same else placed.name


def _as_body(robot: Robot, link: Link) -> Body:
    hand = robot.descendants(robot.arm.hand_base if robot.arm else robot.base_link)
    default = DEFAULT_HAND_MATERIAL if robot.driven and link.name in hand else DEFAULT_MATERIAL
    center = link_inertial(link).center
    return Body(
        link.name,
        link.collisions,
        link.material or default,
        given_center=center,
        youngs=link.youngs,
    )
