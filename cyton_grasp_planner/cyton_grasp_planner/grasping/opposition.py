"""Measures how well a hand's fingertips oppose one another."""

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.fingers import Finger, tip_positions
from cyton_grasp_planner.model.robot import Robot


class Tips:
    """The fingertips and the ways they close. A lone finger gets the palm as its opposite."""

    def __init__(
        self, robot: Robot, fingers: list[Finger], closing: Floats, palm: Floats, opened: Floats
    ) -> None:
        self._robot, self._fingers, self._closing = robot, fingers, closing
        self._anvil = None
        if len(fingers) == 1:
            path = tip_positions(robot, fingers, opened + np.outer([0.8, 0.9, 1.0], closing))
            distances = np.linalg.norm(palm - path, axis=2).min(axis=0)
            self._anvil = palm[np.argsort(distances)[:8]].mean(axis=0)

    def at(self, postures: Floats) -> tuple[Floats, Floats]:
        """Positions and unit closing directions, each (postures, tips, 3)."""
        points = tip_positions(self._robot, self._fingers, postures)
        ahead = tip_positions(self._robot, self._fingers, postures + 1e-4 * self._closing)
        pushes = unit(ahead - points)
        if self._anvil is None:
            return points, pushes
        return np.hstack([points, points * 0 + self._anvil]), np.hstack([pushes, -pushes])


def opposition(points: Floats, pushes: Floats) -> tuple[Floats, Floats]:
    """For each tip: how far it and its best partner are from closing on each other, and which."""
    toward = unit(points[:, None] - points[:, :, None])
    aim = np.einsum("nfgd,nfd->nfg", toward, pushes)
    cost = 2 - aim - aim.swapaxes(1, 2) + 9 * np.eye(points.shape[1])
    return cost.min(axis=2), cost.argmin(axis=2)


def unanswered(pushes: Floats) -> Floats:
    """For each tip: how much of its push the others cannot cancel by pushing gently themselves."""
    residual, shares = pushes.copy(), np.zeros((*pushes.shape[:2], pushes.shape[1]))
    for other in list(range(pushes.shape[1])) * 6:  # Coordinate descent on a ridge regression.
        push, old = pushes[:, None, other], shares[..., other]
        new = np.maximum((old - (residual * push).sum(axis=2)) / 1.1, 0.0)
        new[:, other] = 0.0
        residual += (new - old)[..., None] * push
        shares[..., other] = new
    return np.asarray((residual**2).sum(axis=2))


def unit(vectors: Floats) -> Floats:
    """Vectors (..., 3) scaled to length 1; zero stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
