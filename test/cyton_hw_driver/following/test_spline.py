import numpy as np
import pytest
from scipy.interpolate import BPoly

from cyton_hw_driver.following.spline import Spline


@pytest.mark.parametrize("order", [1, 2, 3], ids=["linear", "cubic", "quintic"])
def test_it_agrees_with_scipy(order):
    rng = np.random.default_rng(order)
    times = np.cumsum(rng.uniform(0.1, 2, 6))
    knots = rng.normal(size=(6, order, 3))
    spline, reference = Spline(times, knots), BPoly.from_derivatives(times, knots)
    for time in rng.uniform(times[0], times[-1], 50):
        position, velocity = spline.sample(time)
        assert position == pytest.approx(reference(time), abs=1e-9)
        assert velocity == pytest.approx(reference(time, 1), abs=1e-9)
    middles = (times[:-1] + times[1:]) / 2
    positions, velocities = spline.sweep(3)
    assert positions[:, 1] == pytest.approx(reference(middles), abs=1e-9)
    assert velocities[:, 1] == pytest.approx(reference(middles, 1), abs=1e-9)


def test_it_rests_beyond_its_ends():
    spline = Spline(np.array([1.0, 2.0]), np.array([[[3.0]], [[5.0]]]))
    assert np.ravel(spline.sample(0.0)).tolist() == [3, 0]
    assert np.ravel(spline.sample(2.0)).tolist() == [5, 0]
