"""A robot and its world as movers, and the pairs of them that must stay apart."""

from collections.abc import Collection
from functools import lru_cache
from itertools import product

import numpy as np

from cyton_grasp_planner.collision.movers import Mover, movers_of
from cyton_grasp_planner.collision.parts import Part, checked_pose, parts_of, parts_of_shapes
from cyton_grasp_planner.collision.rules import ignored_pairs
from cyton_grasp_planner.collision.screws import slide, spin
from cyton_grasp_planner.errors import UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.kinematics.tree import FIXED, REVOLUTE, joint_table
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import World

Track = tuple[Floats, Floats]
"""A frame's pose in the world at time 0, and the chain of screws that carries it."""

_STILL = np.empty((0, 7))


def link_tracks(robot: Robot, start: Floats, end: Floats, base: Track) -> list[Track]:
    """Each link's track, as the joints move steadily between two postures."""
    poses, chains = link_poses(robot, start, base[0]), [base[1]] * len(robot.links)
    for parent, child, kind, driver, gain, _, axis, _ in joint_table(robot).tolist():
        chains[child] = chains[parent]
        if kind != FIXED and (rate := gain * (end[driver] - start[driver])):
            vector = poses[child, :3, :3] @ axis * rate
            screw = spin(vector, poses[child, :3, 3]) if kind == REVOLUTE else slide(vector)
            chains[child] = np.vstack([chains[parent], screw])
    return list(zip(poses, chains, strict=True))


@lru_cache(maxsize=16)
def _link_parts(robot: Robot) -> list[tuple[Part, ...]]:
    return [parts_of_shapes(link.collisions, f"link {link.name!r}") for link in robot.links]


def link_movers(robot: Robot, tracks: list[Track], prefix: str = "") -> list[Mover]:
    """The links' parts, each named by `prefix` and its link."""
    links = zip(robot.links, _link_parts(robot), tracks, strict=True)
    return [m for link, parts, track in links for m in movers_of(prefix + link.name, parts, *track)]


def surroundings(world: World, name: str | None, tracks: list[Track]) -> list[Mover]:
    """All of a world but the robot `name`. Only what is mounted on that robot's links moves."""
    movers, known = [], {name: tracks}
    for placed in world.robots:
        if placed.name == name:
            continue
        pose, chain = np.eye(4), _STILL
        if placed.mount:
            carrier, link = placed.mount
            pose, chain = known[carrier][world.robot(carrier).robot.link_index(link)]
        base = pose @ checked_pose(placed.parent_from_base, f"the pose of {placed.name!r}"), chain
        known[placed.name] = link_tracks(placed.robot, placed.posture, placed.posture, base)
        movers += link_movers(placed.robot, known[placed.name], f"{placed.name}/")
    for body in world.bodies:
        pose = checked_pose(body.world_from_body, f"the pose of {body.name!r}")
        movers += movers_of(body.name, parts_of(body.body, body.name), pose, _STILL)
    return movers


@lru_cache(maxsize=16)
def _welded(robot: Robot) -> dict[str, list[str]]:
    """For each link, all the links that fixed joints make one with it."""
    groups = {link.name: [link.name] for link in robot.links}
    for joint in robot.joints:
        if joint.kind == "fixed":
            merged = groups[joint.parent] + groups[joint.child]
            groups.update(dict.fromkeys(merged, merged))
    return groups


@lru_cache(maxsize=16)
def neighbours(robot: Robot) -> frozenset[tuple[str, str]]:
    """Links of one piece, pieces with the nearest above that has a shape, and a file's pairs."""
    groups, pairs = _welded(robot), set[tuple[str, str]]()
    for name, group in groups.items():
        above = (groups[joint.parent] for joint in reversed(robot.path_to(name)))
        shaped = (g for g in above if g != group and any(robot.link(n).collisions for n in g))
        pairs.update((name, other) for other in group + next(shaped, []))
    return frozenset(pairs) | ignored_pairs(robot)


def mounts(world: World, name: str | None) -> list[tuple[str, str]]:
    """The links that are bolted together where the robot `name` rides or carries another."""
    pairs: list[tuple[str, str]] = []
    for rider in world.robots:
        if rider.mount and name in (rider.name, rider.mount[0]):
            ends = (rider, rider.robot.base_link), (world.robot(rider.mount[0]), rider.mount[1])
            first, second = (
                [
                    n if placed.name == name else f"{placed.name}/{n}"
                    for n in _welded(placed.robot)[link]
                ]
                for placed, link in ends
            )
            pairs += product(first, second)
    return pairs


def check_names(pairs: Collection[tuple[str, str]], robot: Robot, movers: list[Mover]) -> None:
    """Raise `UnknownNameError` if a pair names neither a link nor a mover."""
    known = dict.fromkeys([link.name for link in robot.links] + [mover.name for mover in movers])
    for name in (name for pair in pairs for name in pair):
        if name not in known:
            raise UnknownNameError("link or body", name, known, "ignore")
