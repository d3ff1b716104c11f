from dataclasses import replace

import numpy as np
import pytest

from cyton_grasp_planner.motion.trajectory import rounded, timed, top_speeds
from support.arms import assert_within_limits, box_world, followed, odd_arm, random_postures


def trajectory_through(waypoints, is_clear, speed=1.0):
    robot = box_world().arm.robot
    names = [joint.name for joint in robot.driven]
    return robot, timed(robot, rounded(robot, waypoints, is_clear), names, speed)


@pytest.mark.parametrize("angle", [1e-6, 0.01, 0.2, 1.5])
def test_a_straight_move_takes_the_least_time(angle):
    _, trajectory = trajectory_through(np.outer([0, angle], np.eye(8)[0]), None)
    least = angle + 0.25 if angle > 0.25 else 2 * np.sqrt(angle / 4)
    assert least * (1 - 1e-6) <= trajectory.duration < least * 1.02


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("speed", [1.0, 0.3])
def test_limits_hold_and_cubics_keep_to_the_chords(seed, speed):
    waypoints = random_postures(box_world().arm.robot, 5, seed)
    robot, trajectory = trajectory_through(waypoints, lambda bend: True, speed)
    assert_within_limits(robot, trajectory, speed)
    np.testing.assert_allclose(trajectory.positions[[0, -1]], waypoints[[0, -1]], atol=1e-12)
    starts, chords = trajectory.positions[:-1], np.diff(trajectory.positions, axis=0)
    offsets = followed(robot, trajectory, waypoints[0], rate=30)[:, None] - starts
    shares = ((offsets * chords).sum(axis=2) / (chords**2).sum(axis=1)).clip(0, 1)
    assert np.linalg.norm(offsets - shares[..., None] * chords, axis=2).min(axis=1).max() < 6e-4


def test_the_arm_stops_at_a_corner_that_cannot_be_rounded():
    waypoints = np.zeros((3, 8))
    waypoints[1:, 0], waypoints[2, 1] = 1.0, 1.0
    robot, sharp = trajectory_through(waypoints, lambda bend: False)
    assert_within_limits(robot, sharp)
    np.testing.assert_array_equal(sharp.positions[~sharp.velocities.any(axis=1)], waypoints)
    assert trajectory_through(waypoints, lambda bend: True)[1].duration < sharp.duration - 0.3


def test_a_mimic_joint_limits_its_leader():
    robot = odd_arm(0)
    joints = tuple(replace(joint, velocity=3.0) for joint in robot.joints)
    assert top_speeds(replace(robot, joints=joints)).tolist() == [3, 3, 3, 2, 3, 3, 3]
    assert np.isfinite(top_speeds(robot)).all()
