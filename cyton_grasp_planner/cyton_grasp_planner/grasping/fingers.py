"""Finds a hand's fingers, and which way each joint closes, from its geometry alone.

A finger is a chain that ends in a link with a shape. Its *flexors* are its sliding joints and the
joints parallel to its last one. Its other joints, such as a spread or a thumb's opposition, only
shape the hand before it closes.
"""

from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.skin import Skin
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.robot import Joint, Robot

_PARALLEL = 0.85  # The cosine between two axes that curl a finger together.
_WRIST_JOINTS = 2  # More than these before the fingers part, and it is an arm.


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


def travel(robot: Robot) -> Floats:
    """(2, driven): the joint limits, with half a turn standing in for a joint that has none."""
    return np.where(np.isfinite(robot.limits), robot.limits, [[-np.pi / 2], [np.pi / 2]])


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
        index: tuple(joint for joint in robot.path_to(link.name) if joint.kind != "fixed")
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
            f"{robot.source or robot.name}: {shared} joints precede the fingers, so this is an arm; "
            f"name its hand with --base-link, such as {ends[0][shared].parent!r}"
        )
    return {index: path[shared if len(ends) > 1 else 0 :] for index, path in paths.items()}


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
        flexors = tuple(
            joint
            for joint, axis in zip(joints, axes, strict=True)
            if joint.kind == "prismatic" or abs(axis @ axes[-1]) > _PARALLEL
        )
        tip_links = tuple(index for index, chain in chains.items() if chain == joints)
        local = (points[skin.on(tip_links)] - frames[-1][:3, 3]) @ frames[-1][:3, :3]
        reach = np.linalg.norm(local, axis=1)
        far = reach >= (np.median(reach) if joints[-1].kind == "revolute" else 0.0)
        links = tuple(i for i, chain in chains.items() if chain and chain == joints[: len(chain)])
        fingers.append(Finger(joints, flexors, links, tip_links, local[far].mean(axis=0)))
    return fingers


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
                if not directions[index] and not curl[index] and span[index] > 0:
                    curl[index] = np.sign(gain * (axis @ axes[-1]))
            trials = middle + np.outer([-0.25, 0.25], curl * span)
            before, after = _remoteness(robot, skin, fingers, points, trials)
            directions += curl if after < before else -curl
    return directions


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
            total += np.linalg.norm(tips[:, None] - rest, axis=2).mean(axis=1)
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
