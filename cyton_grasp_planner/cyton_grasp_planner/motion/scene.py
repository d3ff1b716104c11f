"""A world's arm among everything else in it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.pose import IDENTITY
from cyton_grasp_planner.ik.chain import default_tip
from cyton_grasp_planner.kinematics.forward import base_pose, link_poses
from cyton_grasp_planner.kinematics.tree import joint_table
from cyton_grasp_planner.model.robot import ArmRoles, Robot
from cyton_grasp_planner.model.shapes import Shape
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.cell import Cell, first_block, measure
from cyton_grasp_planner.motion.easing import ease
from cyton_grasp_planner.motion.ground import GROUND, level_links
from cyton_grasp_planner.motion.outlines import forest_with_hulls, outline_of
from cyton_grasp_planner.motion.pairs import (
    CLEARANCE,
    GIVE,
    TOUCH,
    hand_links,
    levers,
    pair_table,
    part_table,
    self_pairs,
)
from cyton_grasp_planner.motion.rough import Outline

_DIRECTIONS = np.indices((5, 5, 5)).reshape(3, -1).T - 2.0
_DIRECTIONS = _DIRECTIONS[np.abs(_DIRECTIONS).max(axis=1) == 2]
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Held:
    """A body of the world that rides on the arm's tool link; its pose in the world is ignored."""

    body: str
    tool_from_body: Floats


def roles_of(robot: Robot) -> ArmRoles:
    """An arm's hand and tool; raises `InputError` if the robot has none."""
    if robot.arm is None:
        raise InputError(f"{robot.name} is not an arm: it names no hand and no tool")
    return robot.arm


@lru_cache(maxsize=16)
def _as_arm(robot: Robot, tip: str | None) -> Robot:
    tool = robot.link(tip, "tip").name if tip else default_tip(robot)
    moving = [joint for joint in robot.path_to(tool) if joint.kind != "fixed"]
    if not moving:
        raise InputError(f"no joint of {robot.name} moves {tool!r}")
    return replace(robot, arm=ArmRoles(moving[-1].child, tool, {}))


def armed(world: World, tip: str | None = None) -> World:
    """The world, if it has an arm. Otherwise its robot with the most joints becomes one.

    That robot's tool is `tip`, or else the end of its longest chain, and its hand is whatever the
    last joint before the tool carries.
    """
    if any(placed.robot.arm for placed in world.robots) or not world.robots:
        return world
    old = max(world.robots, key=lambda placed: len(placed.robot.driven))
    new = replace(old, robot=_as_arm(old.robot, tip))
    return replace(world, robots=tuple(new if each is old else each for each in world.robots))


def standing_links(world: World) -> list[tuple[str, tuple[Shape, ...], Floats]]:
    """The name, shapes and world pose of each solid link of the robots other than the arm."""
    found = []
    for placed in world.robots:
        if placed is not world.arm:
            poses = link_poses(placed.robot, placed.posture, base_pose(world, placed.name))
            for link, pose in zip(placed.robot.links, poses, strict=True):
                if link.collisions:
                    found.append((f"{placed.name}/{link.name}", link.collisions, pose))
    return found


class ArmScene:
    """Collision checks for `world.arm`, against itself, other robots, and bodies.

    Arm links go by their own names, other robots' links by `robot/link`, and bodies by theirs.
    Threads may share a scene.

    Args:
        world: Where everything is.
        held: The body in the hand, if any.
        touching: A body that the hand may touch, such as the one that it is about to grasp.

    Attributes:
        robot: The arm.
        cell: What the compiled planner takes.
        touches: Whether `eased` found things touching at either end.
    """

    touches = False

    def __init__(self, world: World, held: Held | None = None, *, touching: str = "") -> None:
        self.robot = robot = world.arm.robot
        tool = robot.link_index(roles_of(robot).tool)
        named = [(link.name, link.collisions, i, IDENTITY) for i, link in enumerate(robot.links)]
        named += [(name, shapes, -1, pose) for name, shapes, pose in standing_links(world)]
        handled = []
        for name in (touching, held.body if held else ""):
            if name:
                handled.append(len(named) + world.bodies.index(world.body(name)))
        self._held = handled[-1] if held else -1
        for placed in world.bodies:
            link, pose = -1, placed.world_from_body
            if held and held.body == placed.name:
                link, pose = tool, held.tool_from_body
            if np.shape(pose) != (4, 4) or not np.isfinite(pose).all():
                raise InputError(f"the pose of {placed.name!r} is not a finite 4x4 matrix")
            named.append((placed.name, placed.body.shapes, link, pose))
        self._names, self._shapes = [part[0] for part in named], tuple(part[1] for part in named)
        self._original: ArmScene | None = None
        parts = part_table([part[1:] for part in named])

        solid = np.array([bool(part[1]) for part in named])
        checked = np.outer(solid & (parts["link"] >= 0), solid & (parts["link"] < 0))
        if held:
            checked[self._held, : len(robot.links)] = solid[: len(robot.links)]
        hand = np.ix_(hand_links(robot), handled)
        checked[hand] = checked.T[hand] = False
        base = np.array(base_pose(world, world.arm.name), dtype=float, order="C")
        for index, placed in enumerate(world.bodies, len(named) - len(world.bodies)):
            if placed.body is GROUND:
                checked[level_links(robot, base), index] = False
        first, second = np.nonzero(checked)
        pairs = np.concatenate([pair_table(first, second, CLEARANCE), self_pairs(robot)])
        pair_levers = levers(robot, parts, pairs)
        moves = pair_levers.any(axis=1)
        self.cell = Cell(
            joint_table(robot),
            base,
            forest_with_hulls(self._shapes, len(robot.links)),
            parts,
            pairs[moves],
            pair_levers[moves],
            np.zeros((2, len(robot.driven))),
        )

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.cell, self._shapes)

    @property
    def outline(self) -> Outline:
        """The cell's outline, made on first use."""
        return (self._original or self)._outline

    def collision(self, posture: ArrayLike) -> tuple[str, str] | None:
        """Two things that touch at a posture, if any do."""
        gaps = measure(self.cell, self._postures(np.asarray(posture)[None]), TOUCH)[0]
        return self.names(int(gaps.argmin())) if (gaps < TOUCH).any() else None

    def obstruction(self, path: ArrayLike) -> tuple[str, str] | None:
        """Two things that come too close on the straight moves through postures (n, driven).

        None proves that everything stays 1.5 mm apart all the way, or as much as `eased` asks.
        """
        pair = first_block(self.cell, self._postures(path))
        return None if pair is None else self.names(pair)

    def names(self, pair: int) -> tuple[str, str]:
        """The two parts of one of the cell's pairs."""
        record = self.cell.pairs[pair]
        return self._names[record["a"]], self._names[record["b"]]

    def eased(
        self, start: Floats, goal: Floats, clearance: float = CLEARANCE, *, held_only: bool = False
    ) -> "ArmScene":
        """A copy that lets a move leave and reach postures where things are already close.

        Near each end, a pair may come a little closer than it is there. A pair that touches at the
        start is treated as if it were `GIVE` farther apart, in the direction that frees it best.

        Args:
            start: The posture to leave.
            goal: The posture to reach.
            clearance: [m] The margin from obstacles elsewhere, if both ends are not already nearer.
            held_only: Ease only the held body's pairs.
        """
        source, ends = self.cell.pairs, self._postures([start, goal])
        only, links = self._held if held_only else None, np.empty((len(self.robot.links), 4, 4))
        cell = self.cell._replace(pairs=np.empty_like(source), ends=ends)
        options = links, float(clearance), TOUCH, -2 if only is None else only
        touches = ease(cell, source, *options)
        if touches:
            source, touching = source.copy(), measure(self.cell, ends[:1], TOUCH)[0] < TOUCH
            for index in np.flatnonzero(touching & (only is None or source["a"] == only)):
                source["shift"][index] = self._way_out(source[index : index + 1], start)
            ease(cell, source, *options)
        scene = self.with_cell(cell)
        scene.touches = touches
        return scene

    def with_cell(self, cell: Cell) -> "ArmScene":
        """A copy whose pairs have other margins."""
        scene = object.__new__(ArmScene)
        scene.__dict__ = self.__dict__ | {"cell": cell, "_original": self._original or self}
        return scene

    def _way_out(self, pair: Records, posture: Floats) -> Floats:
        trials = np.repeat(pair, len(_DIRECTIONS))
        trials["shift"] = GIVE * _DIRECTIONS
        gaps = measure(self.cell._replace(pairs=trials), posture[None], 2 * GIVE)[0]
        return np.asarray(trials["shift"][gaps.argmax()])

    def _postures(self, values: ArrayLike) -> Floats:
        postures, size = np.array(values, dtype=float, order="C"), len(self.robot.driven)
        if postures.shape[1:] != (size,) or not np.isfinite(postures).all():
            raise InputError(f"a posture of {self.robot.name} is {size} finite joint values")
        return postures
