"""Prepares a robot for `collision.kinetic`."""

from collections.abc import Iterable

import numpy as np

from cyton_grasp_planner.collision.kinetic import MOVER, OBJECT, OBSTACLE, WAITING, Front, Rig
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.kinematics.tree import FIXED, JOINT, PRISMATIC, joint_table
from cyton_grasp_planner.model.robot import Robot


def rig_of(robot: Robot, forest: Forest, pairs: Iterable[Iterable[int]], limits: Floats) -> Rig:
    """The hand with its fixed joints folded away.

    Args:
        robot: The hand.
        forest: One tree for each of its links.
        pairs: The links that block each other, by index.
        limits: (2, driven), finite.
    """
    above = {int(joint["child"]): joint for joint in joint_table(robot)}
    steps, reaches, starts = [], [], [0]
    for index, link in enumerate(robot.links):
        path, carried = [], np.eye(4)
        for joint in robot.path_to(link.name) if link.collisions else ():
            record = above[robot.link_index(joint.child)].copy()
            carried = carried @ joint.parent_from_joint
            if record["kind"] != FIXED:
                record["origin"], carried = carried[:3], np.eye(4)
                path.append(record)
        corners = np.vstack([np.zeros((0, 3)), *(shape.mesh.vertices for shape in link.collisions)])
        reach = float(np.linalg.norm(transform_points(carried, corners), axis=1).max(initial=0.0))
        lengths = [reach]
        for record in reversed(path):
            if record["kind"] == PRISMATIC:
                reach += np.abs(
                    record["gain"] * limits[:, record["driver"]] + record["offset"]
                ).max()
            lengths.append(reach)
            reach += float(np.linalg.norm(record["origin"][:, 3]))
        end = np.zeros(1, dtype=JOINT)[0]
        end["child"], end["origin"] = index, carried[:3]
        steps += [*path, end]
        reaches += lengths[::-1]
        starts.append(len(steps))
    shaped = [index for index, link in enumerate(robot.links) if link.collisions]
    every = [(index, what) for what in (OBJECT, OBSTACLE) for index in shaped]
    return Rig(
        np.array(steps, dtype=JOINT),
        np.array(starts),
        np.array(reaches),
        forest,
        np.array([*every, *map(tuple, pairs)], dtype=np.int64).reshape(-1, 2),
        np.array(limits, dtype=float, order="C"),
    )


def new_front(rig: Rig, room: int = 1 << 16) -> Front:
    """Working space, with room for this many pairs of nodes to wait."""
    return Front(np.zeros(len(rig.starts) - 1, dtype=MOVER), np.empty(room, dtype=WAITING))
