"""Aims a browser's camera."""

from typing import Any

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats

FIELD_OF_VIEW = 0.7
"""[rad] From top to bottom."""

_FROM = np.array([0.55, -0.72, 0.42])  # The way from the scene to the camera.
_ROOM = 1.25
_LEFT = np.array([-0.24, -0.18, 0.0])  # [radii] Aiming there keeps the scene from under the box.


def aim(camera: Any, points: Floats) -> None:
    """Bring points, of shape (n, 3), into view."""
    low, high = points.min(axis=0), points.max(axis=0)
    radius = max(float(np.linalg.norm(high - low)) / 2, 0.01)
    middle = (low + high) / 2 + radius * _LEFT
    camera.position = middle + _FROM * _ROOM * radius / np.sin(FIELD_OF_VIEW / 2)
    camera.look_at = middle
