"""Works out how a hand grasps: where its fingers meet, from which side, and in what postures."""

from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.eigengrasps import Eigengrasps, principal_postures
from cyton_grasp_planner.grasping.fingers import (
    Finger,
    closing_directions,
    closing_groups,
    driver_of,
    find_fingers,
    tip_positions,
    travel,
)
from cyton_grasp_planner.grasping.self_collision import SelfCollision
from cyton_grasp_planner.grasping.skin import Skin
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.robot import Robot

_TRIALS, _ELITE = 2000, 150  # Random postures, and how many of the best-opposed describe the hand.
_SNAP = np.cos(np.radians(12))  # A guessed direction this near an axis of the base is that axis.


@dataclass(frozen=True, eq=False)
class Anatomy:
    """What the planner knows of a hand. Points and directions are in its base link's frame.

    Attributes:
        groups: The fingers, with those that close by the same joints together.
        working: The fingers that meet the object; the others are linkages.
        closing: (driven,) each flexor's travel from open to shut; 0 for the other joints.
        eigengrasps: The first amplitude is the closure, from 0 at the open posture to 1.
        ready: The closure at which the fingertips best oppose one another.
        center: [m] The point between the fingertips then.
        approach: The unit direction from the palm toward the object.
        across: The unit direction along which the fingers oppose.
        apertures: [m] The distance between opposed tips, at evenly spaced closures from 0 to 1.
    """

    groups: list[list[Finger]]
    working: list[Finger]
    closing: Floats
    eigengrasps: Eigengrasps
    ready: float
    center: Floats
    approach: Floats
    across: Floats
    apertures: Floats

    def posture(self, closure: float) -> Floats:
        """The mean posture at a closure."""
        return self.eigengrasps.origin + closure * self.closing


def analyse(robot: Robot, skin: Skin, self_collision: SelfCollision) -> Anatomy:
    """Work out a hand's anatomy from its joints and collision shapes."""
    limits = travel(robot)
    fingers = find_fingers(robot, skin)
    directions = closing_directions(robot, skin, fingers)
    if not directions.any():
        raise InputError(f"{robot.source or robot.name}: no finger joint has any range to close in")
    in_fingers = np.zeros(len(directions), dtype=bool)
    in_fingers[[driver_of(robot, joint)[0] for f in fingers for joint in f.joints]] = True
    shaping = in_fingers & (directions == 0)
    opened = np.where(directions > 0, limits[0], limits[1])
    opened = np.where(shaping, limits.mean(axis=0), np.where(in_fingers, opened, robot.rest))
    closing = directions * (limits[1] - limits[0])
    groups = closing_groups(robot, fingers)
    working = [f for group in groups for f in _working(robot, group, opened, closing)]
    palm = skin.posed(opened)[0][~skin.on([link for f in fingers for link in f.links])]
    if len(working) == 1 and not len(palm):
        raise InputError(f"{robot.source or robot.name}: its one finger has nothing to close on")
    tips = _Tips(robot, working, closing, palm, opened)

    rng = np.random.default_rng(0)
    shapes = np.where(shaping, rng.uniform(limits[0], limits[1], (_TRIALS, len(opened))), opened)
    closures = rng.uniform(0.15, 0.85, _TRIALS)
    postures = shapes + closures[:, None] * closing
    points, pushes = tips.at(postures)
    cost = (_opposition(points, pushes)[0] + 2 * _unanswered(pushes)).mean(axis=1).round(6)
    order = np.argsort(cost, kind="stable")[: 6 * _ELITE]
    clash = self_collision.collides(postures[order]) | self_collision.collides(shapes[order])
    elite = order[np.argsort(clash, kind="stable")[:_ELITE]]
    ready = 0.5 if len(groups) == 1 else float(np.median(closures[elite]))
    opened = shapes[elite].mean(axis=0)

    points, pushes = (values[0] for values in tips.at((opened + ready * closing)[None]))
    facing = _opposition(points[None], pushes[None])[1][0]
    center = (points + points[facing]).mean(axis=0) / 2
    across = _snapped(np.linalg.svd(pushes if len(groups) > 1 else points - center)[2][0])
    approach = _approach(robot, working, opened, palm, center)
    approach = _snapped(approach - across * (approach @ across))
    across = _unit(across - approach * (approach @ across))

    # A finger that bends far back is no more open for it.
    steps = np.linspace(0, 1, 21)
    path = tips.at(opened + steps[:, None] * closing)[0]
    widest = steps[np.linalg.norm(path - center, axis=2).mean(axis=1)[steps < ready].argmax()]
    opened, closing = opened + widest * closing, (1 - widest) * closing
    path = tips.at(opened + steps[:, None] * closing)[0]
    gaps = (
        (path - path[:, facing]) * np.sign((points - points[facing]) @ across)[:, None]
    ) @ across
    eigengrasps = principal_postures(robot, working, opened, closing, shapes[elite] * shaping)
    ready = (ready - widest) / (1 - widest)
    return Anatomy(
        groups, working, closing, eigengrasps, ready, center, approach, across, gaps.mean(axis=1)
    )


class _Tips:
    """The fingertips and the ways they close. A lone finger gets the palm as its opposite."""

    def __init__(
        self, robot: Robot, fingers: list[Finger], closing: Floats, palm: Floats, opened: Floats
    ) -> None:
        self._robot, self._fingers, self._closing = robot, fingers, closing
        self._anvil = None
        if len(fingers) == 1:
            shut = tip_positions(robot, fingers, opened + closing)[0]
            self._anvil = palm[np.linalg.norm(palm - shut, axis=1).argmin()]

    def at(self, postures: Floats) -> tuple[Floats, Floats]:
        """Positions and unit closing directions, each (postures, tips, 3)."""
        points = tip_positions(self._robot, self._fingers, postures)
        ahead = tip_positions(self._robot, self._fingers, postures + 1e-4 * self._closing)
        pushes = _unit(ahead - points)
        if self._anvil is None:
            return points, pushes
        return np.hstack([points, points * 0 + self._anvil]), np.hstack([pushes, -pushes])


def _opposition(points: Floats, pushes: Floats) -> tuple[Floats, Floats]:
    """For each tip: how far it and its best partner are from closing on each other, and which."""
    toward = _unit(points[:, None] - points[:, :, None])
    aim = np.einsum("nfgd,nfd->nfg", toward, pushes)
    cost = 2 - aim - aim.swapaxes(1, 2) + 9 * np.eye(points.shape[1])
    return cost.min(axis=2), cost.argmin(axis=2)


def _unanswered(pushes: Floats) -> Floats:
    """For each tip: how much of its push the others cannot cancel by pushing gently themselves."""
    residual, shares = pushes.copy(), np.zeros((*pushes.shape[:2], pushes.shape[1]))
    for other in list(range(pushes.shape[1])) * 6:  # Coordinate descent on a ridge regression.
        push, old = pushes[:, None, other], shares[..., other]
        new = np.maximum((old - (residual * push).sum(axis=2)) / 1.1, 0.0)
        new[:, other] = 0.0
        residual += (new - old)[..., None] * push
        shares[..., other] = new
    return np.asarray((residual**2).sum(axis=2))


def _working(robot: Robot, group: list[Finger], opened: Floats, closing: Floats) -> list[Finger]:
    """Of fingers that close together, those whose tips end up nearest the middle."""
    if len(group) <= 2:
        return group
    tips = tip_positions(robot, group, opened + np.outer([0.0, 1.0], closing))
    moved = np.linalg.norm(tips[1] - tips[0], axis=1)
    reach = np.linalg.norm(tips[1], axis=1)
    outer = reach > reach.max() - 0.15 * max(np.ptp(tips[0], axis=0))
    return [
        f for f, keep in zip(group, outer & (moved > 0.3 * moved.max()), strict=True) if keep
    ] or group


def _approach(
    robot: Robot, fingers: list[Finger], posture: Floats, palm: Floats, center: Floats
) -> Floats:
    """From the knuckles to the centre; for sliding fingers, from the nearest part of the palm."""
    if all(finger.flexors[0].kind == "revolute" for finger in fingers):
        knuckles = [robot.link_index(finger.flexors[0].child) for finger in fingers]
        return np.asarray(center - link_poses(robot, posture)[knuckles, :3, 3].mean(axis=0))
    if not len(palm):
        return center
    distances = np.linalg.norm(palm - center, axis=1)
    return np.asarray(center - palm[distances < 1.5 * distances.min()].mean(axis=0))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def _snapped(direction: Floats) -> Floats:
    direction = _unit(direction)
    return np.round(direction) + 0.0 if np.abs(direction).max() > _SNAP else direction
