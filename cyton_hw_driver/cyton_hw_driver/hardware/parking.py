"""The way back to the rest pose, before the driver exits."""

from cyton_hw_driver.config.arm import Arm
from cyton_hw_driver.following.backend import ArmState
from cyton_hw_driver.following.goal import Goal, Waypoint

_SPEED = 0.75  # Of the limits: any Cyton is home within the 5 s that `ros2 launch` allows.
_PAUSE = 0.5  # s standing still first, for someone who pressed Ctrl-C to stop the arm.


def is_gripping(arm: Arm, state: ArmState) -> bool:
    """Return whether a gripper stands wider than it was told to, as it does around an object."""
    return any(
        joint.allow_stalling and position - setpoint > joint.goal_tolerance
        for joint, position, setpoint in zip(
            arm.joints, state.position, state.setpoint, strict=True
        )
    )


def parking_goal(arm: Arm, state: ArmState) -> Goal | None:
    """Return a straight move to the rest pose that leaves the gripper alone, or None if at rest."""
    away = [
        (joint, abs(joint.rest - setpoint))
        for joint, setpoint in zip(arm.joints, state.setpoint.tolist(), strict=True)
        if not joint.allow_stalling
    ]
    if all(distance <= joint.goal_tolerance for joint, distance in away):
        return None
    seconds = max(distance / joint.max_speed for joint, distance in away) / _SPEED
    point = Waypoint(seconds, [joint.rest for joint, _ in away])
    return Goal([joint.name for joint, _ in away], [point], delay=_PAUSE, goal_time_tolerance=1.0)
