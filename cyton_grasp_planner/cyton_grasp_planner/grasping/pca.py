"""Eigengrasps from recorded postures, by principal component analysis."""

from dataclasses import dataclass

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.grasping.eigengrasps import Eigengrasps
from cyton_grasp_planner.grasping.fingers import travel
from cyton_grasp_planner.grasping.hand import prepare_hand
from cyton_grasp_planner.model.hand import MOST_EIGENGRASPS
from cyton_grasp_planner.model.robot import Robot

_SPREAD = 2.0  # Standard deviations at an amplitude of 1.
_LEAST_RATE = 0.1  # Of the fastest flexor's rate, so that one that the records never use can close.
_NOISE = 1e-10  # A share of the variance that is only rounding.


@dataclass(frozen=True, eq=False)
class Fit:
    """Eigengrasps, and how well they describe the postures that they came from.

    Attributes:
        eigengrasps: The closure, and then the principal components of what it leaves.
        explained: (k,) each one's share of the variance.
        principal: The shares of all the plain principal components, which no basis can better.
    """

    eigengrasps: Eigengrasps
    explained: Floats
    principal: Floats


def fit_eigengrasps(
    hand: Robot, postures: Floats, *, variance: float = 0.95, count: int | None = None
) -> Fit:
    """Fit eigengrasps whose first is the closure, from the open hand through the mean posture.

    Args:
        hand: The hand.
        postures: (n, driven) [rad or m].
        variance: Keep the fewest eigengrasps that explain this share.
        count: Keep this many instead, the closure included, or as many as the postures vary in.

    Raises:
        InputError: An argument is out of range, or the postures do not differ.
    """
    if not 0 < variance <= 1:
        raise InputError(f"variance is a share above 0 and up to 1, not {variance:g}")
    if count is not None and not 1 <= count <= MOST_EIGENGRASPS:
        raise InputError(f"count must be from 1 to {MOST_EIGENGRASPS}, not {count}")
    if not len(postures) or np.ptp(postures, axis=0).max() < 1e-9:
        raise InputError("PCA needs at least two postures that differ")
    mean = postures.mean(axis=0)
    opened, closing = _closure_through(hand, mean)
    centered, axis = postures - mean, closing / np.linalg.norm(closing)
    total, along = (centered**2).sum(), centered @ axis
    _, strengths, directions = np.linalg.svd(centered - np.outer(along, axis), full_matrices=False)
    varied = strengths[strengths**2 > _NOISE * total]
    explained = np.append(along @ along, varied**2) / total
    kept = count or int(np.searchsorted(explained.cumsum(), variance - 1e-9)) + 1
    kept = min(kept, len(explained), MOST_EIGENGRASPS)
    rows = directions * (_SPREAD * strengths / np.sqrt(len(postures)))[:, None]
    principal = np.linalg.svd(centered, compute_uv=False) ** 2 / total
    basis = np.vstack([closing, rows[: kept - 1]])
    return Fit(Eigengrasps(opened, basis), explained[:kept], principal)


def _closure_through(hand: Robot, mean: Floats) -> tuple[Floats, Floats]:
    """An open posture, and the travel from it through `mean` until some flexor meets its limit."""
    anatomy, limits = prepare_hand(hand).anatomy, travel(hand)
    flexors = anatomy.closing != 0
    opened = np.where(flexors, anatomy.posture(0.0), mean)
    room = (np.where(anatomy.closing > 0, limits[1], limits[0]) - opened) * flexors
    shares = np.divide(mean - opened, room, out=np.zeros(len(mean)), where=flexors)
    if (fastest := shares.max()) < 1e-3:
        return opened, room
    rates = np.maximum(shares / fastest, _LEAST_RATE)
    opened = np.clip(mean - fastest * rates * room, *limits)
    return opened, np.clip(opened + rates * room, *limits) - opened
