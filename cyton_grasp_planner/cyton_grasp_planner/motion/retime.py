"""The quickest way along a fixed path, under the limits on speed, acceleration and torque.

With x the squared pace along the path, every limit is linear in x at neighbouring samples. So it
is one banded linear program.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from cyton_grasp_planner.geometry.arrays import Floats, Ints, frozen
from cyton_grasp_planner.motion.banded import minimise, rows
from cyton_grasp_planner.motion.drives import Drives
from cyton_grasp_planner.motion.trajectory import Trajectory

_REFINEMENTS = 6
_TOLERABLE = 1.01  # An excess that is cheaper to mend by slowing the whole leg.


def retime(drives: Drives, legs: list[Floats], columns: Ints) -> Trajectory:
    """Pass through smooth, evenly sampled legs (n, driven), and stop at the end of each."""
    names = tuple(drives.robot.driven[index].name for index in columns)
    times, positions, velocities = (
        [np.zeros(1)],
        [legs[0][:1, columns]],
        [np.zeros((1, len(names)))],
    )
    for leg in legs:
        piece = _leg(drives, leg, names, columns)
        times.append(times[-1][-1] + piece.times[1:])
        positions.append(piece.positions[1:])
        velocities.append(piece.velocities[1:])
    return Trajectory(
        names, *(frozen(np.concatenate(each)) for each in (times, positions, velocities))
    )


def _leg(drives: Drives, leg: Floats, names: tuple[str, ...], columns: Ints) -> Trajectory:
    places = np.arange(len(leg), dtype=float)
    curve = CubicSpline(places, leg)
    slopes, bends = curve(places, 1), curve(places, 2)
    # Beside a position limit, a joint's cubic must not bulge past it.
    room = 3 * np.abs(drives.robot.limits[:, None] - leg).min(axis=0)
    slopes = slopes.clip(-0.4 * room, 0.4 * room)
    slopes[[0, -1]] = curve(places[[0, -1]], 1)
    ceiling = 1 / np.square(slopes / drives.velocity).max(axis=1).clip(1e-12)
    ceiling = np.minimum(ceiling, len(leg) / (np.abs(slopes) / drives.acceleration).max())
    unit, solve = float(np.median(ceiling)), drives.dynamics.torques
    weight = solve(leg)
    pushes = np.hstack(
        [slopes / drives.acceleration, (solve(leg, 0, slopes) - weight) / drives.torque]
    )
    swings = np.hstack(
        [bends / drives.acceleration, (solve(leg, slopes, bends) - weight) / drives.torque]
    )
    loads, first = (
        np.hstack([0 * weight, weight / drives.torque]),
        np.arange(len(leg) - 1)[:, None] - 1,
    )
    groups, firm = [], 10.0 * len(leg)
    for end, at in enumerate((slice(-1), slice(1, None))):
        values = pushes[at, :, None] * [-0.5, 0.5] + swings[at, :, None] * np.eye(2)[end]
        used = values.any(axis=2)
        for sign in (1, -1):
            index, bounds = np.broadcast_to(first, used.shape)[used], (1 - sign * loads[at])[used]
            groups.append(rows(index, sign * unit * values[used], 0.0, bounds, firm))
    inner, own = np.arange(len(leg) - 2), np.tile([1.0, 0.0], (len(leg) - 2, 1))
    groups.append(rows(inner, -own, 0.0, 0.0, firm))
    tried = []
    for _ in range(_REFINEMENTS):
        tops = rows(inner, own, 0.0, ceiling[1:-1] / unit, firm)
        found = minimise(np.append(-own[:, 0], 0.0), [*groups, tops])[:-1]
        pace = np.sqrt(unit * np.concatenate([[0], found.clip(1e-6), [0]]))
        times = np.append(0, np.cumsum(2 / (pace[1:] + pace[:-1])))
        piece = Trajectory(names, times, leg[:, columns], (slopes * pace[:, None])[:, columns])
        factor = drives.demand(piece, leg[0]).stretches.max() * (1 + 1e-9)
        tried.append(piece.stretched(factor) if np.isfinite(factor) else piece)
        if factor < _TOLERABLE:
            break
        # A kink, as where a joint meets its limit, slows only the samples beside it.
        excess = (np.abs(piece.sweep(2)[2]) / drives.acceleration[columns]).max(axis=(1, 2))
        worst = np.maximum(np.append(excess, 0), np.append(0, excess))
        ceiling = np.where(worst > _TOLERABLE**2, pace**2 / worst.clip(1), ceiling)
    return min(tried, key=lambda piece: piece.duration)
