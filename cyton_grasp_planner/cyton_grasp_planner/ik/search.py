"""Seeded restarts and continuation: the global half of inverse kinematics."""

import math

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.random import start_stream, uniform
from cyton_grasp_planner.geometry.vec import load, scale, shifted, vec
from cyton_grasp_planner.ik.chain import Chain, too_far
from cyton_grasp_planner.ik.descent import POSE, Scratch, copy, descend, separation, slide, unwrap
from cyton_grasp_planner.jit import inline, stack_ints, tight

_DISTINCT = 0.15  # [rad] Solutions closer than this count as one.


@inline
def _scatter(chain: Chain, near: Floats, seed: int, attempt: int, values: Floats) -> None:
    state = stack_ints(1)
    start_stream(state, seed, attempt)
    for i in range(len(values)):
        lower, upper = chain.variables[i].lower, chain.variables[i].upper
        if upper - lower > math.tau:
            lower, upper = max(lower, near[i] - math.tau), min(upper, near[i] + math.tau)
        values[i] = lower + (upper - lower) * uniform(state)


@tight
def search(
    chain: Chain,
    targets: Floats,
    starts: Floats,
    seed: int,
    attempts: int,
    tolerance: float,
    closest: bool,
    found: Floats,
    counts: Ints,
    scratch: Scratch,
) -> None:
    """Look for distinct solutions to each of some poses.

    Args:
        chain: The chain.
        targets: (n, 4, 4) Poses of the tip in the base's frame.
        starts: (m, values) The first attempts begin at these; later ones begin at random.
        seed: The same for every target, so that no result depends on its place in the batch.
        attempts: The most descents for one target.
        tolerance: [m and rad].
        closest: Whether to slide each solution toward the first start.
        found: (n, wanted, values) Gets the solutions.
        counts: (n,) Gets how many there are.
        scratch: Working space.
    """
    for i in range(len(scratch.step)):
        scratch.step[i] = 0.0
    for n in range(len(targets)):
        target, count, attempt, last = load(targets[n]), 0, 0, attempts
        if too_far(chain, target, tolerance):
            last = 0
        while attempt < last and count < found.shape[1]:
            values = found[n, count]
            if attempt < len(starts):
                copy(starts[attempt], values)
            else:
                _scatter(chain, starts[0], seed, attempt, values)
            attempt += 1
            if not descend(chain, target, np.int64(POSE), tolerance, values, scratch):
                continue
            unwrap(chain, values, starts[0])
            if closest:
                slide(chain, target, tolerance, values, starts[0], scratch)
            new = True
            for k in range(count):
                new = new and separation(values, found[n, k]) > _DISTINCT
            if count == 0:  # Others exist in the same proportion as the first, or not at all.
                last = min(attempts, (attempt + 4) * 3 * found.shape[1])
            count += new
        counts[n] = count


@tight
def follow(
    chain: Chain,
    start: Floats,
    offset: Floats,
    rows: int,
    tolerance: float,
    jump: float,
    path: Floats,
    scratch: Scratch,
) -> int:
    """Carry the tip along a straight line in equal steps, each from the last one's solution.

    Args:
        chain: The chain.
        start: (4, 4) The tip's pose at `path[0]`, in the base's frame.
        offset: (3,) [m] From the line's start to its end.
        rows: `POSE` keeps the orientation, and `POSITION` lets it drift.
        tolerance: [m and rad].
        jump: [rad] A longer step than this has left the line, or passed a singularity.
        path: (steps + 1, values) The first row is given.
        scratch: Working space.

    Returns:
        How many steps were made.
    """
    for i in range(len(scratch.step)):
        scratch.step[i] = 0.0
    for k in range(1, len(path)):
        target = shifted(load(start), scale(vec(offset), k / (len(path) - 1)))
        copy(path[k - 1], path[k])
        if not descend(chain, target, rows, tolerance, path[k], scratch):
            return k - 1
        unwrap(chain, path[k], path[k - 1])
        if separation(path[k], path[k - 1]) > jump:
            return k - 1
    return len(path) - 1
