"""Trajectory messages for tests."""

from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint


def move(seconds, **positions) -> JointTrajectory:
    """One waypoint: `move(0.5, wrist_yaw=0.3)`."""
    point = JointTrajectoryPoint(
        positions=[float(value) for value in positions.values()],
        time_from_start=Duration(seconds=seconds).to_msg(),
    )
    return JointTrajectory(joint_names=list(positions), points=[point])
