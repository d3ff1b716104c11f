import numpy as np
import pytest
from scipy.optimize import minimize

from cyton_grasp_planner.motion.banded import SOFT, minimise, rows


def dense(group, size):
    matrix = np.zeros((len(group.first), size + 8))
    for row, first, values in zip(matrix, group.first, group.values, strict=True):
        row[4 + first : 8 + first] = values
    return np.column_stack([matrix[:, 4 : 3 + size], group.border])


@pytest.mark.parametrize("seed", range(5))
def test_it_matches_slsqp(seed):
    rng, size = np.random.default_rng(seed), 13
    first = np.tile(np.arange(-2, size - 2), 3)
    soft, firm = (
        rows(first, rng.normal(size=(len(first), 4)), rng.normal(size=len(first)), bounds, weight)
        for bounds, weight in ((rng.normal(0, 3, len(first)), SOFT), (0.3, 1e3))
    )
    costs, a, b = rng.normal(size=size), dense(soft, size), dense(firm, size)
    expected = minimize(
        lambda x: costs @ x + np.square(a @ x - soft.bounds).sum() / 2,
        np.zeros(size),
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda x: 0.3 - b @ x},
        tol=1e-10,
    ).x
    assert (b @ expected).max() > 0.299
    np.testing.assert_allclose(minimise(costs, [soft, firm], 1e-7), expected, atol=1e-4)
