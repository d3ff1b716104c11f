"""Tries small changes to the best grasps so far, judged by their true contacts."""

import numpy as np
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.geometry.arrays import Records
from cyton_grasp_planner.grasping.layout import Hand
from cyton_grasp_planner.grasping.selection import Candidate
from cyton_grasp_planner.grasping.starts import CHAIN

_PARENTS, _CHILDREN = 3, 4
_SHIFT, _TURN, _BEND = 0.03, 0.05, 0.05  # Spreads: in hand lengths, rad, and shares of a range.


class Pedigree:
    """The best chains after each batch of a search.

    A batch's parents come from a fixed number of earlier batches, so that threads cannot change
    them. There are none until the search has found as many grasps as it wants.
    """

    def __init__(self, wanted: int, *, by_score: bool) -> None:
        self._wanted, self._by_score = wanted, by_score
        self._best: list[Candidate] = []
        self._history: list[list[Candidate]] = [[]]

    def add(self, candidates: list[Candidate]) -> None:
        """Take in the next batch."""
        self._wanted -= len(candidates)
        self._best = sorted([*self._best, *candidates], key=self._merit, reverse=True)[:_PARENTS]
        self._history.append(self._best if self._wanted <= 0 else [])

    def parents(self, batch: int) -> list[Candidate] | None:
        """Those of a batch, or None if the batches that they come from are not all in."""
        needed = max(batch - 1 - batch // 4, 0)
        return self._history[needed] if needed < len(self._history) else None

    def _merit(self, candidate: Candidate) -> float:
        return candidate.score if self._by_score else float(candidate.row[0]["epsilon"])


def children_of(parents: list[Candidate], hand: Hand, rng: np.random.Generator) -> Records:
    """`CHAIN` records near the parents', ready to be finished."""
    children = np.concatenate(
        [parents[k % len(parents)].chain for k in range(_CHILDREN)], dtype=CHAIN
    )
    sizes = rng.uniform(0.3, 1.5, (_CHILDREN, 1))
    moving = sizes * (rng.random((_CHILDREN, 1)) < 0.7)
    turns = Rotation.from_rotvec(moving * rng.normal(0, _TURN, (_CHILDREN, 3))).as_matrix()
    moves = np.tile(np.eye(4), (_CHILDREN, 1, 1))
    moves[:, :3, :3], moves[:, :3, 3] = turns, hand.center - turns @ hand.center
    moves[:, :3, 3] += moving * rng.normal(0, _SHIFT * hand.length, (_CHILDREN, 3))
    children["pose"] = children["pose"] @ moves
    spans = (hand.drivers["upper"] - hand.drivers["lower"]) * hand.drivers["in_finger"]
    bends = rng.normal(0, _BEND, (_CHILDREN, len(spans))) * sizes * spans
    children["offsets"][:, : len(spans)] += bends * (rng.random(bends.shape) < 0.4)
    return children
