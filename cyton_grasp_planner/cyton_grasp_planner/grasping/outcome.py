"""Why a candidate grasp was turned down."""

from enum import IntEnum


class Outcome(IntEnum):
    """How far a chain got."""

    GOOD = 0
    TOO_WIDE = 1
    OUT_OF_REACH = 2
    SELF_COLLISION = 3
    HITS_OBJECT = 4
    HITS_OBSTACLE = 5
    ONE_SIDED = 6
    NO_CLOSURE = 7
    UNFINISHED = 8


REASONS = {
    Outcome.TOO_WIDE: "too wide for the hand",
    Outcome.OUT_OF_REACH: "out of reach",
    Outcome.SELF_COLLISION: "with the fingers in each other's way",
    Outcome.HITS_OBJECT: "that hit the object on the way in",
    Outcome.HITS_OBSTACLE: "blocked by an obstacle",
    Outcome.ONE_SIDED: "that touch with fewer than two links",
    Outcome.NO_CLOSURE: "not in force closure",
    Outcome.UNFINISHED: "left unfinished",
}
"""Each reads on from a count: "12 out of reach"."""
