"""Quadratic programs whose rows each touch a short run of variables, as along a trajectory.

It minimises `costs @ x + |A x - b|^2 / 2` over the *soft* rows, plus `weight * max(A x - b, 0)`
over the others. A large weight makes a row a constraint, and yet no program is infeasible. The
method is Mehrotra's interior point, on a banded matrix that is bordered by one last variable.
"""

import math
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.jit import inner, kernel

SOFT = 0.0
"""The weight that marks a least-squares row."""

_ITERATIONS = 40


class Rows(NamedTuple):
    """Rows of A and b.

    Attributes:
        first: (m,) The variable that each row's values begin at. Those out of range are fixed at 0.
        values: (m, width).
        border: (m,) The coefficient of the last variable.
        bounds: (m,) b.
        weights: (m,).
    """

    first: Ints
    values: Floats
    border: Floats
    bounds: Floats
    weights: Floats


def rows(
    first: Ints, values: Floats, border: Floats | float, bounds: Floats | float, weight: float
) -> Rows:
    """Rows from values (..., width), to whose leading shape the rest are broadcast."""
    shape = values.shape[:-1]
    index, last, limit, weights = (
        np.broadcast_to(each, shape).ravel() for each in (first, border, bounds, weight)
    )
    return Rows(index, values.reshape(-1, values.shape[-1]), last, limit, weights)


def minimise(costs: Floats, groups: list[Rows], tolerance: float = 1e-4) -> Floats:
    """The solution, to within `tolerance` of the least objective. The last cost is the border's."""
    first, values, border, bounds, weights = (
        np.concatenate(each) for each in zip(*groups, strict=True)
    )
    columns = first[:, None] + np.arange(values.shape[1])
    used = (values != 0) & (columns >= 0) & (columns < len(costs) - 1)
    ends = np.append(0, np.cumsum(used.sum(axis=1)))
    matrix = _Sparse(ends, columns[used].astype(np.uint32), values[used], border)
    return _solve(matrix, bounds, weights, costs, values.shape[1], tolerance)


class _Sparse(NamedTuple):
    ends: Ints
    columns: Ints
    values: Floats
    border: Floats


@inner
def _multiply(a: _Sparse, x: Floats, out: Floats) -> None:
    for i in range(len(out)):
        total = a.border[i] * x[len(x) - 1]
        for k in range(np.uint64(a.ends[i]), np.uint64(a.ends[i + 1])):
            total += a.values[k] * x[a.columns[k]]
        out[i] = total


@inner
def _factor(a: _Sparse, scales: Floats, band: Floats, last: Floats) -> None:
    """L D L' of A' diag(scales) A. `band[j, k]` is the entry of row j + k in column j."""
    size, width = len(last) - 1, band.shape[1]
    for j in range(size + 1):
        last[j] = 0.0
        for k in range(width):
            band[j, k] = 0.0
    for i in range(len(scales)):
        end = np.uint64(a.ends[i + 1])
        for k in range(np.uint64(a.ends[i]), end):
            j, value = a.columns[k], scales[i] * a.values[k]
            last[j] += value * a.border[i]
            for n in range(k, end):
                band[j, np.uint64(a.columns[n] - j)] += value * a.values[n]
        last[size] += scales[i] * a.border[i] ** 2
    for j in range(size):
        band[j, 0] = max(band[j, 0], 1e-10)
        column = band[j]
        for k in range(1, min(width, size - j)):
            ratio, later, source = column[k] / column[0], band[j + k], column[k:]
            for n in range(width - k):
                later[n] -= ratio * source[n]
            last[j + k] -= ratio * last[j]
        last[size] -= last[j] ** 2 / column[0]
    last[size] = max(last[size], 1e-10)


@inner
def _substitute(
    a: _Sparse, band: Floats, last: Floats, costs: Floats, y: Floats, x: Floats
) -> None:
    """Solve for x with the right-hand side `-costs - A' y`."""
    size, width = len(x) - 1, band.shape[1]
    for j in range(size + 1):
        x[j] = -costs[j]
    for i in range(len(y)):
        for k in range(np.uint64(a.ends[i]), np.uint64(a.ends[i + 1])):
            x[a.columns[k]] -= a.values[k] * y[i]
        x[size] -= a.border[i] * y[i]
    for j in range(size):
        ratio = x[j] / band[j, 0]
        for k in range(1, min(width, size - j)):
            x[j + k] -= ratio * band[j, k]
        x[size] -= ratio * last[j]
    x[size] /= last[size]
    for j in range(size - 1, -1, -1):
        total = x[j] - last[j] * x[size]
        for k in range(1, min(width, size - j)):
            total -= band[j, k] * x[j + k]
        x[j] = total / band[j, 0]


@kernel
def _solve(
    a: _Sparse, bounds: Floats, weights: Floats, costs: Floats, width: int, tolerance: float
) -> Floats:
    """Row i has A x - b = over - under, with multipliers z and `weights - z` on those two."""
    count, size = len(bounds), len(costs)
    x, step, last, band = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros((size, width))
    table, hard = np.zeros((12, count)), 1e-300
    under, over, z, d_under, d_over, d_z = (
        table[0],
        table[1],
        table[2],
        table[3],
        table[4],
        table[5],
    )
    scales, y, value, moved, aim_u, aim_o = (
        table[6],
        table[7],
        table[8],
        table[9],
        table[10],
        table[11],
    )
    for i in range(count):
        if weights[i] > 0.0:
            under[i], hard = max(bounds[i], 0.0) + 0.1, hard + 2.0
            z[i] = min(0.01 / under[i], 0.5 * weights[i])
            over[i] = max(-bounds[i], 0.0) + 0.01 / weights[i]
    left = 1.0  # Of the first residuals.
    for _ in range(_ITERATIONS):
        gap = 0.0
        _multiply(a, x, value)
        for i in range(count):
            value[i], scales[i], aim_u[i], aim_o[i] = value[i] - bounds[i], 1.0, 0.0, 0.0
            if weights[i] > 0.0:
                gap += under[i] * z[i] + over[i] * (weights[i] - z[i])
                scales[i] = 1.0 / (under[i] / z[i] + over[i] / (weights[i] - z[i]))
        if gap < tolerance and left < tolerance:
            break
        _factor(a, scales, band, last)
        length = 1.0
        for stage in range(2):
            for i in range(count):
                y[i] = value[i]
                if weights[i] > 0.0:
                    pull = aim_u[i] / z[i] - aim_o[i] / (weights[i] - z[i])
                    y[i] = z[i] + scales[i] * (value[i] + pull)
            _substitute(a, band, last, costs, y, step)
            _multiply(a, step, moved)
            steepest, after = 0.995, 0.0
            for i in range(count):
                if weights[i] > 0.0:
                    d_z[i], rest = y[i] - z[i] + scales[i] * moved[i], weights[i] - z[i]
                    d_under[i] = (aim_u[i] - under[i] * d_z[i]) / z[i] - under[i]
                    d_over[i] = (aim_o[i] + over[i] * d_z[i]) / rest - over[i]
                    steepest = max(steepest, -d_under[i] / under[i], -d_over[i] / over[i])
                    steepest = max(steepest, -d_z[i] / z[i], d_z[i] / rest)
            length = 0.995 / steepest
            if stage == 0:
                for i in range(count):
                    dual = z[i] + length * d_z[i]
                    after += (under[i] + length * d_under[i]) * dual
                    after += (over[i] + length * d_over[i]) * (weights[i] - dual)
                centre = (after / max(gap, 1e-300)) ** 2 * gap / hard
                for i in range(count):
                    aim_u[i] = centre - length * d_under[i] * d_z[i]
                    aim_o[i] = centre + length * d_over[i] * d_z[i]
        if not math.isfinite(step[size - 1] * length):
            break
        left *= 1.0 - length
        for j in range(size):
            x[j] += length * step[j]
        for i in range(count):
            under[i] += length * d_under[i]
            over[i] += length * d_over[i]
            z[i] += length * d_z[i]
    return x
