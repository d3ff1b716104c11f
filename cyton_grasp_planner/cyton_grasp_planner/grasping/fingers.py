"""Finds a hand's fingers, and which way each joint closes, from its geometry alone.

A finger is a chain that ends in a link with a shape. Its *flexors* are its sliding joints and the
joints parallel to its last one. Its other joints, such as a spread or a thumb's opposition, only
shape the hand before it closes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, frozen
from cyton_grasp_planner.grasping.skin import Skin
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.hand import overrides_of
from cyton_grasp_planner.model.robot import Joint, Robot

_PARALLEL = 0.85  # The cosine between two axes that curl a finger together.
_WRIST_JOINTS = 2  # More than these before the fingers part, and it is an arm.
_FINGER_JOINTS = 6  # More than these in one chain, and it is a limb of a whole robot.


@dataclass(frozen=True, eq=False)
class Finger:
    """One chain from the palm.

    Attributes:
        joints: Its moving joints, from the palm outward.
        flexors: Those of them that close it.
        links: Its links that have shapes, by index.
        tip_links: Those of them past its last joint.
        tip: The middle of its far end [m], in the frame of its last joint's child.
    """

    joints: tuple[Joint, ...]
    flexors: tuple[Joint, ...]
    links: tuple[int, ...]
    tip_links: tuple[int, ...]
    tip: Floats


@lru_cache(maxsize=32)
def travel(robot: Robot) -> Floats:
    """(2, driven): the range that each driven joint may use.

    Its limits are narrowed to keep its mimics within theirs, unless that would take away half the
    range: files often give a mimic limits of the wrong sign. Half a turn stands in for no limit.
    """
    limits, given = np.array(robot.limits), overrides_of(robot)
    for joint, offset in zip(robot.moving, robot.coupling[1], strict=True):
        index, gain = driver_of(robot, joint)
        if joint.mimic and gain and joint.lower < joint.upper:
            low, high = sorted([(joint.lower - offset) / gain, (joint.upper - offset) / gain])
            low, high = max(low, limits[0, index]), min(high, limits[1, index])
            whole = np.ptp(robot.limits[:, index])
            if high - low > (whole / 2 if np.isfinite(whole) else 0.0):
                limits[:, index] = low, high
    limits = np.where(np.isfinite(limits), limits, [[-np.pi / 2], [np.pi / 2]])
    for values in (by_driver(robot, given.open), by_driver(robot, given.closed)):
        limits = np.array([np.fmin(limits[0], values), np.fmax(limits[1], values)])
    return frozen(limits)


def by_driver(robot: Robot, values: Mapping[str, float], default: Floats | None = None) -> Floats:
    """(driven,): the values that are named, and for the rest `default`, or else NaN."""
    given = np.array([values.get(joint.name, np.nan) for joint in robot.driven], dtype=float)
    return given if default is None else np.where(np.isnan(given), default, given)


def driver_of(robot: Robot, joint: Joint) -> tuple[int, float]:
    """The driven joint that moves this one, by index, and the gain between them."""
    gains = robot.coupling[0][robot.moving.index(joint)]
    index = int(np.abs(gains).argmax())
    return index, float(gains[index])


def tip_positions(robot: Robot, fingers: list[Finger], postures: Floats) -> Floats:
    """(..., fingers, 3) in the hand's frame, for postures (..., driven)."""
    frames = [robot.link_index(finger.joints[-1].child) for finger in fingers]
    poses = link_poses(robot, postures)[..., frames, :3, :]
    return np.asarray(np.einsum("...fij,fj->...fi", poses, [[*f.tip, 1.0] for f in fingers]))


def finger_chains(robot: Robot) -> dict[int, tuple[Joint, ...]]:
    """For each link that has a shape, the moving joints between it and the palm.

    Raises:
        InputError: The robot has no fingers, or has a whole arm before them.
    """
    paths = {
        index: tuple(joint for joint in robot.path_to(link.name) if _moves(robot, joint))
        for index, link in enumerate(robot.links)
        if link.collisions
    }
    ends = _longest(list(paths.values()))
    if not ends:
        raise InputError(
            f"{robot.source or robot.name}: no link below {robot.base_link!r} has both a moving "
            "joint and a collision shape, so there are no fingers to grasp with"
        )
    shared = 0
    while all(len(end) > shared + 1 and end[shared] is ends[0][shared] for end in ends):
        shared += 1
    if shared > _WRIST_JOINTS:
        raise InputError(
            f"{robot.source or robot.name}: {shared} joints precede the fingers, so this is an "
            f"arm; name its hand with --base-link, such as {ends[0][shared].parent!r}"
        )
    if len(longest := max(ends, key=len)) - shared > _FINGER_JOINTS:
        raise InputError(
            f"{robot.source or robot.name}: {len(longest)} joints lead to {longest[-1].child!r}, "
            "so this is a whole robot; name the link where its hand begins with --base-link"
        )
    return {index: path[shared if len(ends) > 1 else 0 :] for index, path in paths.items()}


def _moves(robot: Robot, joint: Joint) -> bool:
    if joint.kind == "fixed":
        return False
    index, gain = driver_of(robot, joint)
    return bool(gain and np.ptp(robot.limits[:, index]))


def _longest(paths: list[tuple[Joint, ...]]) -> list[tuple[Joint, ...]]:
    return [
        path
        for path in dict.fromkeys(paths)
        if path and not any(other != path and other[: len(path)] == path for other in paths)
    ]


def find_fingers(robot: Robot, skin: Skin) -> list[Finger]:
    """The fingers, in file order."""
    chains, middle = finger_chains(robot), travel(robot).mean(axis=0)
    poses, points = link_poses(robot, middle), skin.posed(middle)[0]
    fingers = []
    for joints in _longest(list(chains.values())):
        frames = [poses[robot.link_index(joint.child)] for joint in joints]
        axes = [frame[:3, :3] @ joint.axis for frame, joint in zip(frames, joints, strict=True)]
        flexors = _flexors(robot, joints, axes)
        tip_links = tuple(index for index, chain in chains.items() if chain == joints)
        local = (points[skin.on(tip_links)] - frames[-1][:3, 3]) @ frames[-1][:3, :3]
        reach = np.linalg.norm(local, axis=1)
        far = reach >= (np.median(reach) if joints[-1].kind == "revolute" else 0.0)
        links = tuple(i for i, chain in chains.items() if chain and chain == joints[: len(chain)])
        fingers.append(Finger(joints, flexors, links, tip_links, local[far].mean(axis=0)))
    return fingers


def _flexors(robot: Robot, joints: tuple[Joint, ...], axes: list[Floats]) -> tuple[Joint, ...]:
    given = by_driver(robot, overrides_of(robot).closing)
    drivers = [driver_of(robot, joint)[0] for joint in joints]
    guessed = [
        joint.kind == "prismatic" or abs(axis @ axes[-1]) > _PARALLEL
        for joint, axis in zip(joints, axes, strict=True)
    ]
    curling = {driver for driver, guess in zip(drivers, guessed, strict=True) if guess}
    return tuple(
        joint
        for joint, driver, guess in zip(joints, drivers, guessed, strict=True)
        if (given[driver] != 0 if guess else abs(given[driver]) == 1 and driver not in curling)
    )


def closing_directions(robot: Robot, skin: Skin, fingers: list[Finger]) -> Floats:
    """(driven,): +1 or -1 for the way that each flexor closes, and 0 for the other joints.

    A finger's flexors all curl it one way; that way is the one that takes its tip nearer to the
    rest of the hand.
    """
    limits = travel(robot)
    middle, span = limits.mean(axis=0), limits[1] - limits[0]
    poses, points = link_poses(robot, middle), skin.posed(middle)[0]
    directions = np.zeros(len(middle))
    for finger in fingers:
        turning = [joint for joint in finger.flexors if joint.kind == "revolute"]
        for joints in [turning, *([j] for j in finger.flexors if j.kind == "prismatic")]:
            curl = np.zeros(len(middle))
            axes = [poses[robot.link_index(j.child), :3, :3] @ j.axis for j in joints]
            for joint, axis in zip(joints, axes, strict=True):
                index, gain = driver_of(robot, joint)
                if not directions[index] and not curl[index]:
                    curl[index] = np.sign(gain * (axis @ axes[-1]))
            reach = 0.25 if len(fingers) > 1 else 0.5  # A lone jaw meets its partner at a limit.
            trials = middle + np.outer([-reach, reach], curl * span)
            before, after = _remoteness(robot, skin, fingers, points, trials)
            directions += curl if after < before else -curl
    return by_driver(robot, overrides_of(robot).closing, directions)


def _remoteness(
    robot: Robot, skin: Skin, fingers: list[Finger], points: Floats, postures: Floats
) -> Floats:
    """For each posture, how far the tips are from the other fingers, which stay at `points`."""
    total = np.zeros(len(postures))
    for finger, tips in zip(
        fingers, tip_positions(robot, fingers, postures).swapaxes(0, 1), strict=True
    ):
        others = [link for other in fingers if other is not finger for link in other.links]
        rest = points[skin.on(others) if others else ~skin.on(finger.links)]
        if len(rest):
            distances = np.linalg.norm(tips[:, None] - rest, axis=2)
            # A lone finger closes on a fixed jaw, which is a small part of the palm.
            total += distances.mean(axis=1) if others else distances.min(axis=1)
    return total


def closing_groups(robot: Robot, fingers: list[Finger]) -> list[list[Finger]]:
    """The fingers, with those that share a driven flexor together."""
    groups: list[tuple[set[int], list[Finger]]] = []
    for finger in fingers:
        drivers, members = {driver_of(robot, joint)[0] for joint in finger.flexors}, [finger]
        for group in [group for group in groups if group[0] & drivers]:
            groups.remove(group)
            drivers, members = drivers | group[0], group[1] + members
        groups.append((drivers, members))
    return [members for _, members in groups]


def working_fingers(
    robot: Robot, groups: list[list[Finger]], opened: Floats, closing: Floats
) -> list[Finger]:
    """The fingers that meet the object: those that a hand file names, or else all but linkages."""
    given, fingers = overrides_of(robot), [finger for group in groups for finger in group]
    if not given.fingers:
        alone = len(groups) == 1
        return [f for group in groups for f in _outermost(robot, group, opened, closing, alone)]
    for name in given.fingers:
        if sum(robot.link_index(name) in finger.links for finger in fingers) != 1:
            tips = ", ".join(robot.links[finger.tip_links[-1]].name for finger in fingers)
            raise InputError(f"fingers: {name!r} is not on one finger that closes. Tips: {tips}")
    return [f for f in fingers if any(robot.link_index(n) in f.links for n in given.fingers)]


def _outermost(
    robot: Robot, group: list[Finger], opened: Floats, closing: Floats, alone: bool
) -> list[Finger]:
    """Of chains that close together, those whose tips move, and reach farthest from the roots."""
    if len(group) <= (2 if alone else 1):
        return group
    tips = tip_positions(robot, group, opened + np.outer([0.0, 0.5], closing))
    roots = link_poses(robot, opened)[[robot.link_index(f.joints[0].child) for f in group], :3, 3]
    moved = np.linalg.norm(tips[1] - tips[0], axis=1)
    reach = np.linalg.norm(tips[1] - roots.mean(axis=0), axis=1)
    keep = (reach > 0.75 * reach.max()) & (moved > 0.3 * moved.max())
    return [finger for finger, kept in zip(group, keep, strict=True) if kept] or group
