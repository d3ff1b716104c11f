"""Between ROS's trajectory messages and the follower's plain data."""

from collections.abc import Iterable

from builtin_interfaces.msg import Duration, Time
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance
from rclpy.duration import Duration as RosDuration

from cyton_hw_driver.following.goal import Goal, GoalError, Tolerance, Waypoint
from cyton_hw_driver.following.motion import Motion


def goal_from_message(request: FollowJointTrajectory.Goal, now: Time) -> Goal:
    """Translate an action goal that arrived at ROS time `now`.

    Raises:
        GoalError: If it asks for something that a position-controlled arm cannot do.
    """
    trajectory = request.trajectory
    if request.multi_dof_trajectory.points:
        raise GoalError("multi_dof_trajectory is not supported")
    if any(len(point.effort) for point in trajectory.points):
        raise GoalError("effort is not supported: the servos take positions")
    stamp = _seconds(trajectory.header.stamp)
    return Goal(
        joints=list(trajectory.joint_names),
        points=[
            Waypoint(_seconds(p.time_from_start), p.positions, p.velocities, p.accelerations)
            for p in trajectory.points
        ],
        delay=stamp - _seconds(now) if stamp else 0.0,
        path_tolerance=_tolerances(request.path_tolerance),
        goal_tolerance=_tolerances(request.goal_tolerance),
        goal_time_tolerance=_seconds(request.goal_time_tolerance),
    )


def feedback_to_message(motion: Motion, now: Time) -> FollowJointTrajectory.Feedback:
    """Describe a goal's progress at ROS time `now`."""
    feedback = FollowJointTrajectory.Feedback(joint_names=motion.names)
    feedback.header.stamp = now
    feedback.desired.positions = motion.desired.tolist()
    feedback.desired.velocities = motion.desired_velocity.tolist()
    feedback.actual.positions = motion.actual.tolist()
    feedback.error.positions = (motion.desired - motion.actual).tolist()
    elapsed = RosDuration(seconds=max(motion.elapsed, 0.0)).to_msg()
    feedback.desired.time_from_start = feedback.actual.time_from_start = elapsed
    return feedback


def _seconds(time: Time | Duration) -> float:
    return time.sec + time.nanosec / 1e9


def _tolerances(messages: Iterable[JointTolerance]) -> dict[str, Tolerance]:
    return {message.name: Tolerance(message.position, message.velocity) for message in messages}
