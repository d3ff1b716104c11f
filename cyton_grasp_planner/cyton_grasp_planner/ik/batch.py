"""One compiled entry to the search. In NumPy, checking a pose takes longer than solving it."""

import math

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.vec import compose, dot, load, store
from cyton_grasp_planner.ik.chain import Chain
from cyton_grasp_planner.ik.descent import Scratch
from cyton_grasp_planner.ik.search import search
from cyton_grasp_planner.jit import inline, kernel

DONE, BAD_START, NOT_FINITE, NOT_RIGID = range(4)


@inline
def _finite(matrix: Floats) -> bool:
    finite = True
    for i in range(matrix.shape[0]):
        for k in range(matrix.shape[1]):
            finite = finite and math.isfinite(matrix[i, k])
    return finite


@kernel
def search_postures(
    chain: Chain,
    limits: Floats,
    base_from_frame: Floats,
    poses: Floats,
    starts: Floats,
    seed: int,
    attempts: int,
    tolerance: float,
    closest: bool,
    found: Floats,
    counts: Ints,
) -> int:
    """`search`, for whole postures, and for poses in any frame. Returns `DONE`, or what is wrong.

    The starts are moved inside the `limits` (2, driven).
    """
    if not _finite(starts):
        return BAD_START
    targets = np.empty((len(poses), 4, 4))
    for n in range(len(poses)):
        if not _finite(poses[n]):
            return NOT_FINITE
        x, y, z, _ = frame = load(poses[n])
        stretch = max(abs(dot(x, x) - 1), abs(dot(y, y) - 1), abs(dot(z, z) - 1))
        if max(stretch, abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x))) > 1e-3:
            return NOT_RIGID
        store(targets[n], compose(load(base_from_frame), frame))
    size = len(chain.drivers)
    firsts, values = np.empty((len(starts), size)), np.empty((len(poses), found.shape[1], size))
    for n in range(len(starts)):
        for i in range(starts.shape[1]):
            starts[n, i] = min(max(starts[n, i], limits[0, i]), limits[1, i])
        for i in range(size):
            firsts[n, i] = starts[n, chain.drivers[i]]
    spare = np.empty((3, size))
    scratch = Scratch(np.empty((size, 6)), spare[0], spare[1], spare[2])
    search(chain, targets, firsts, seed, attempts, tolerance, closest, values, counts, scratch)
    for n in range(len(poses)):
        for k in range(counts[n]):
            for i in range(starts.shape[1]):
                found[n, k, i] = starts[0, i]
            for i in range(size):
                found[n, k, chain.drivers[i]] = values[n, k, i]
    return DONE
