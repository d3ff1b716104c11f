import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import from_position, from_rpy
from cyton_grasp_planner.kinematics.forward import link_pose, link_poses
from cyton_grasp_planner.model.robot import Joint, Link, Mimic, Robot

Z = (0.0, 0.0, 1.0)
SCARA = Robot(  # Listed from the tip, as nothing forbids.
    "scara",
    tuple(map(Link, ("tip", "fore", "upper", "base"))),
    (
        Joint("lift", "prismatic", "fore", "tip", from_position([2, 0, 0]), Z),
        Joint(
            "elbow", "revolute", "upper", "fore", from_position([1, 0, 0]), Z,
            mimic=Mimic("shoulder", -3, 0.2),
        ),
        Joint("shoulder", "revolute", "base", "upper", axis=Z),
    ),
)  # fmt: skip


def test_values_by_name_are_refused_with_the_way_to_make_a_posture():
    with pytest.raises(InputError, match=r"robot\.posture\(values\)"):
        link_pose(SCARA, {"lift": 0.1}, "tip")


def test_a_planar_arm_follows_its_closed_form():
    postures = np.random.default_rng(0).uniform(-3, 3, (20, 2))
    world_from_base = from_rpy([1, 2, 3], [0.1, 0.2, 0.3])
    poses = link_pose(SCARA, postures, "tip", world_from_base)
    for (lift, shoulder), pose in zip(postures, poses, strict=True):
        heading = 0.2 - 2 * shoulder
        end = np.exp(1j * shoulder) + 2 * np.exp(1j * heading)
        expected = from_rpy([end.real, end.imag, lift], [0, 0, heading])
        assert_allclose(pose, world_from_base @ expected, atol=1e-12)


def test_a_lone_link_is_at_its_base():
    place = from_position([1, 2, 3])
    assert_allclose(link_poses(Robot("post", (Link("post"),), ()), [], place), [place])


def test_a_posture_of_the_wrong_length_is_refused():
    with pytest.raises(InputError, match="takes 2 joint values"):
        link_poses(SCARA, [0, 0, 0])
