"""The first contact among many moving parts, most of which never come near each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.collision import screws
from cyton_grasp_planner.collision.parts import Part
from cyton_grasp_planner.collision.proximity import Gap, Posed, gap_between, touch
from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.tolerances import SKIN

_SLICES = 16  # A part's swept bound is one ball for each of this many spans of time.


class Mover(NamedTuple):
    """A named part, its pose at time 0, and the chain of screws that carries it."""

    name: str
    part: Part
    start: Floats
    chain: Floats

    def at(self, time: float) -> Posed:
        """The part at a time from 0 to 1."""
        return Posed(self.part, screws.pose_at(self.chain, self.start, time))


def movers_of(name: str, parts: Sequence[Part], start: Floats, chain: Floats) -> list[Mover]:
    """The parts of an owner that starts at a pose."""
    return [Mover(name, part, start @ part.owner_from_part, chain) for part in parts]


def close_pairs(
    movers: Sequence[Mover], pairs: Sequence[tuple[int, int]], clearance: float
) -> list[tuple[float, int, int]]:
    """The pairs whose swept bounds meet, each after the time when they first do, soonest first."""
    balls = np.empty((len(movers), _SLICES, 4))
    for mover, out in zip(movers, balls, strict=True):
        screws.swept_balls(mover.chain, mover.start, mover.part.radius, out)
    first, second = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    a, b = balls[first], balls[second]
    reach = a[..., 3] + b[..., 3] + clearance + 2 * SKIN
    meet = ~(np.linalg.norm(a[..., :3] - b[..., :3], axis=2) > reach)
    times = meet.argmax(axis=1) / _SLICES
    kept = np.flatnonzero(meet.any(axis=1))
    return sorted((float(times[i]), int(first[i]), int(second[i])) for i in kept)


def first_contact(
    movers: Sequence[Mover], pairs: Sequence[tuple[int, int]], clearance: float
) -> tuple[float, Gap, tuple[str, str]] | None:
    """When, where and between whom any of the pairs, by index, first comes within `clearance`."""
    best, found = 1.0, None
    for soonest, i, j in close_pairs(movers, pairs, clearance):
        if soonest >= best:
            break
        a, b = movers[i], movers[j]
        time = _pair_time(a, b, clearance, soonest, best)
        if time is not None and (found is None or time < best):
            best, found = time, (a, b)
    if found is None:
        return None
    a, b = found
    return best, gap_between(a.at(best), b.at(best), filled=best == 0.0), (a.name, b.name)


def _pair_time(a: Mover, b: Mover, clearance: float, soonest: float, end: float) -> float | None:
    # Nothing gets inside a mesh without crossing it, so only the start needs the inside test.
    if soonest == 0.0 and touch(Posed(a.part, a.start), Posed(b.part, b.start), clearance):
        return 0.0
    if a.part.radius > b.part.radius:  # The bound on acceleration grows with a's size.
        a, b = b, a
    chain = screws.against(a.chain, b.chain)
    if not len(chain):
        return None
    cores = clearance + a.part.padding + b.part.padding
    time, outcome = screws.advance(
        a.part.forest,
        a.start,
        a.part.radius,
        b.part.forest,
        b.start,
        b.part.radius,
        chain,
        cores,
        soonest,
        end,
        screws.MAX_STEPS,
    )
    if outcome == screws.UNSETTLED:
        raise NoSolutionError(
            f"The sweep of {a.name} against {b.name} is too long to settle: they are proved apart "
            f"only until time {time:.6g}. Split the motion."
        )
    return time if outcome == screws.CONTACT else None
