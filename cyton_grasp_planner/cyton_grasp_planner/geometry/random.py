"""Seeded random numbers for compiled code. Each stream has its own state, so threads do not mix."""

import numpy as np

from cyton_grasp_planner.geometry.arrays import Ints
from cyton_grasp_planner.geometry.vec import Vec, dot, unit
from cyton_grasp_planner.jit import inline, inner


@inline
def _scramble(value: int) -> int:
    """The SplitMix64 finaliser."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def start_stream(state: Ints, seed: int, stream: int) -> None:
    """Set `state` (1,) to the start of one of a seed's streams."""
    state[0] = _scramble(_scramble(seed + 1) + stream)


@inline
def uniform(state: Ints) -> float:
    """From 0 up to 1."""
    state[0] = np.int64(np.uint64(state[0]) + np.uint64(0x9E3779B97F4A7C15))
    return (_scramble(state[0]) & (2**53 - 1)) / 2.0**53


@inline
def signed(state: Ints) -> float:
    """From -1 up to 1."""
    return 2.0 * uniform(state) - 1.0


@inline
def in_cube(state: Ints) -> Vec:
    """A point with each coordinate from -1 up to 1."""
    return signed(state), signed(state), signed(state)


@inner
def direction(state: Ints) -> Vec:
    """A unit vector, uniform on the sphere."""
    while True:
        point = in_cube(state)
        if 1e-4 < dot(point, point) <= 1.0:
            return unit(point)
