import numpy as np
import pytest
from numpy.testing import assert_allclose
from trimesh import transformations as oracle

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry import pose

ANGLES = np.random.default_rng(0).uniform(-1, 1, (50, 3)) * [np.pi, np.pi / 2, np.pi]


def test_the_three_spellings_agree_with_another_library():
    for rpy in ANGLES:
        matrix = pose.from_rpy([1, 2, 3], rpy)
        assert_allclose(matrix, oracle.compose_matrix(angles=rpy, translate=[1, 2, 3]), atol=1e-14)
        assert_allclose(pose.to_rpy(matrix), rpy, atol=1e-10)
        xyzw = np.roll(oracle.quaternion_from_euler(*rpy), -1)
        assert_allclose(pose.to_quaternion(matrix), xyzw * np.sign(xyzw[3]), atol=1e-14)
        assert_allclose(pose.from_quaternion([1, 2, 3], -7 * xyzw), matrix, atol=1e-14)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("short", [0, 1e-12, 1e-9, 2e-8, 1e-6])
def test_euler_angles_survive_gimbal_lock(sign, short):
    matrix = pose.from_rpy([0, 0, 0], [0.4, sign * (np.pi / 2 - short), -1.1])
    assert_allclose(pose.from_rpy([0, 0, 0], pose.to_rpy(matrix)), matrix, atol=3e-8)


def test_inverse_and_points():
    a_from_b = pose.from_rpy([1, 2, 3], [0, 0, np.pi / 2])
    assert_allclose(pose.transform_points(a_from_b, [[1, 0, 0]]), [[1, 3, 3]])
    for rpy in ANGLES:
        matrix = pose.from_rpy(rpy[::-1], rpy)
        assert_allclose(pose.invert(matrix), np.linalg.inv(matrix), atol=1e-14)


@pytest.mark.parametrize("angle", [0, 1e-9, 0.3, np.pi])
def test_difference(angle):
    first = pose.from_rpy([1, 1, 1], ANGLES[0])
    second = first @ pose.from_rpy([0.3, 0.4, 0], [0, angle, 0])
    assert_allclose(pose.difference(first, second), [0.5, angle], rtol=1e-6, atol=1e-15)


@pytest.mark.parametrize(
    ("position", "quaternion", "message"),
    [
        ([0, 0], [0, 0, 0, 1], "position must be 3"),
        ([0, np.nan, 0], [0, 0, 0, 1], "position must be 3 finite"),
        ([0, 0, 0], "up", "quaternion_xyzw must be 4"),
        ([0, 0, 0], [0, 0, 0, 0], "quaternion_xyzw is zero"),
    ],
)
def test_bad_poses_are_named(position, quaternion, message):
    with pytest.raises(InputError, match=message):
        pose.from_quaternion(position, quaternion)
