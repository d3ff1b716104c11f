import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import from_rpy
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.kinematics.jacobian import jacobian
from support.arms import box_world, odd_arm, random_postures


@pytest.mark.parametrize("link", ["left_finger", "link3", "base_link", "l9"])
def test_matches_finite_differences(link):
    robot = odd_arm(0) if link == "l9" else box_world().arm.robot
    base, step = from_rpy((1, 2, 3), (0.3, -0.5, 2)), 1e-6
    for posture in random_postures(robot, 5):
        nudges = step * np.eye(len(posture))
        after, before = (link_pose(robot, posture + s * nudges, link, base) for s in (1, -1))
        turns = Rotation.from_matrix(after[:, :3, :3] @ before[:, :3, :3].transpose(0, 2, 1))
        expected = np.hstack([(after - before)[:, :3, 3], turns.as_rotvec()]).T / (2 * step)
        np.testing.assert_allclose(jacobian(robot, posture, link, base), expected, atol=1e-8)


def test_refuses_a_batch():
    with pytest.raises(InputError, match="one posture"):
        jacobian(odd_arm(0), np.zeros((2, 7)), "l9")
