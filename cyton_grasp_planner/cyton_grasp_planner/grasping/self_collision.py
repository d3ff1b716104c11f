"""Which pairs of a hand's links can meet, and whether they do."""

import itertools

import numpy as np

from cyton_grasp_planner.collision.distance import any_pair_within
from cyton_grasp_planner.collision.rules import ignored_pairs
from cyton_grasp_planner.geometry.arrays import Bools, Floats, Ints
from cyton_grasp_planner.geometry.forest import Forest
from cyton_grasp_planner.grasping.fingers import driver_of, finger_chains, travel
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.tolerances import SKIN

_RUBBING = 3e-4  # [m] Links that are this close at rest were built to slide on each other.


class SelfCollision:
    """The link pairs of a hand that must be kept apart.

    Left out are a link and those of its own finger that it carries, the palm and what is hinged to
    it, the links of a gripper with one driven joint (its limits keep them apart), links that
    touch at rest, and those that the hand's file rules out.

    Attributes:
        pairs: (n, 2) link indices.
    """

    def __init__(self, robot: Robot, forest: Forest) -> None:
        self._robot, self._forest = robot, forest
        chains = finger_chains(robot)
        drivers = {i: {driver_of(robot, j)[0] for j in chain} for i, chain in chains.items()}
        alone = len(set().union(*drivers.values())) <= 1
        pairs, beside = [], []
        for a, b in itertools.combinations(sorted(chains, key=lambda i: len(chains[i])), 2):
            if tuple(sorted((robot.links[a].name, robot.links[b].name))) in ignored_pairs(robot):
                continue
            on_one_finger = chains[a] and chains[a] == chains[b][: len(chains[a])]
            hinged = not chains[a] and len(chains[b]) <= 1
            adjacent = bool(on_one_finger or hinged or len(drivers[a] | drivers[b]) <= 1)
            carries = robot.links[b].name in robot.descendants(robot.links[a].name)
            if not (adjacent and (carries or alone or chains[a] == chains[b])):
                pairs.append((a, b))
                beside.append(adjacent)
        self.pairs: Ints = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        rubbing = self._touching(np.array([robot.rest, travel(robot).mean(axis=0)]), _RUBBING)
        self.pairs = self.pairs[~np.where(beside, rubbing.any(axis=0), rubbing.all(axis=0))]

    def collides(self, postures: Floats) -> Bools:
        """For each posture (n, driven), whether any pair touches."""
        return np.asarray(self._touching(postures, 2 * SKIN).any(axis=1))

    def _touching(self, postures: Floats, margin: float) -> Bools:
        touching = np.zeros((len(postures), len(self.pairs)), dtype=bool)
        _test_all(self._forest, self.pairs, link_poses(self._robot, postures), margin, touching)
        return touching


@tight
def _test_all(forest: Forest, pairs: Ints, poses: Floats, margin: float, touching: Bools) -> None:
    for i in range(len(poses)):
        for k in range(len(pairs)):
            touching[i, k] = any_pair_within(forest, pairs[k : k + 1], poses[i], margin)
