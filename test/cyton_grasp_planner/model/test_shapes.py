import math

import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.model.shapes import Box, Cylinder, Sphere


@pytest.mark.parametrize("size", [-0.01, math.nan, math.inf])
@pytest.mark.parametrize("make", [lambda s: Box((1, s, 1)), Sphere, lambda s: Cylinder(1, s)])
def test_a_negative_or_endless_size_is_refused(make, size):
    with pytest.raises(InputError, match=f"must be finite and not negative, but are .*{size}"):
        make(size)
