"""Interpolation between waypoints."""

import numpy as np

from cyton_hw_driver.config.arm import Array

# Hermite bases, by the number of derivatives that a knot gives. Rows: powers of the segment's
# phase, lowest first. Columns: position, velocity, acceleration at its start, then at its end.
_BASES = {
    1: np.array([[1.0, 0], [-1, 1]]),
    2: np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [-3, -2, 3, -1], [2, 1, -2, 1]]),
    3: np.array(
        [
            [1, 0, 0, 0, 0, 0],
            [0, 1, 0, 0, 0, 0],
            [0, 0, 0.5, 0, 0, 0],
            [-10, -6, -1.5, 10, -4, 0.5],
            [15, 8, 1.5, -15, 7, -1],
            [-6, -3, -0.5, 6, -3, 0.5],
        ]
    ),
}


class Spline:
    """Lines through positions; with velocities, cubics; with accelerations too, quintics."""

    def __init__(self, times: Array, knots: Array) -> None:
        """Fit the segments.

        Args:
            times: Strictly increasing, shape (points,), with at least two points [s].
            knots: Position and up to two derivatives, shape (points, 1 to 3, joints).
        """
        self._times = times
        self._knots = knots
        self._spans = np.diff(times)
        order = knots.shape[1]
        scale = (self._spans[:, None] ** np.arange(order))[:, :, None]
        ends = np.concatenate([knots[:-1] * scale, knots[1:] * scale], axis=1)
        self._position = _BASES[order] @ ends
        self._powers = np.arange(2 * order)
        self._velocity = (self._position * self._powers[:, None])[:, 1:] / self._spans[
            :, None, None
        ]

    def sample(self, time: float) -> tuple[Array, Array]:
        """Return position and velocity, each of shape (joints,). Beyond its ends it is at rest."""
        segment = int(np.searchsorted(self._times, time, side="right")) - 1
        if not 0 <= segment < len(self._spans):
            position = self._knots[0 if segment < 0 else -1, 0]
            return position, np.zeros_like(position)
        terms = ((time - self._times[segment]) / self._spans[segment]) ** self._powers
        return terms @ self._position[segment], terms[:-1] @ self._velocity[segment]

    def sweep(self, count: int) -> tuple[Array, Array]:
        """Sample each segment evenly: positions and velocities, shape (segments, count, joints)."""
        terms = np.linspace(0, 1, count)[:, None] ** self._powers
        return terms @ self._position, terms[:, :-1] @ self._velocity
