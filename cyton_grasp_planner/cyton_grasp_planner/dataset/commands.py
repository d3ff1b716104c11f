"""Which replayed messages could move something."""

import re
import struct
from typing import Literal

Allowed = Literal["none", "sim", "real"]
"""Which arms a replay may move."""

_TYPES = re.compile(
    r"^(trajectory_msgs|moveit_msgs|ackermann_msgs|actionlib_msgs)/|/(srv|action)/"
    r"|/(Twist|TwistStamped|Joy|JointJog|Float64MultiArray)$|Command|Cmd|Goal$"
)
_NAMES = re.compile(
    r"(?i)command(?!/status$)|cmd|goal|teleop|setpoint|desired|script|/_action/|joy\b"
    r"|target_(pose|frame|wrench)|equilibrium|/reference$"
)
_FOR_SIMULATOR = re.compile(r"/(command/(joints|pose)|sim/joint_trajectory)$")
_STAMPED = re.compile(r"/(JointState|JointTrajectory|JointJog|Joy|\w+Stamped)$")


def is_command(topic: str, kind: str) -> bool:
    """Whether a topic's name or type is that of a command, in our graph or by common usage."""
    return bool(_TYPES.search(kind) or _NAMES.search(topic))


def may_send(topic: str, kind: str, allowed: Allowed, *, simulator_only: bool) -> bool:
    """Whether a replay may publish there.

    Args:
        topic: Its full name, after remapping.
        kind: Its type.
        allowed: What the user asked for.
        simulator_only: Whether our simulator runs, and no driver does.
    """
    if allowed == "real" or not is_command(topic, kind):
        return True
    return allowed == "sim" and simulator_only and bool(_FOR_SIMULATOR.search(topic))


def restamped(kind: str, data: bytes, shift: int) -> bytes:
    """A serialized command with its stamp later by `shift` [ns], since old ones are refused."""
    if not _STAMPED.search(kind) or len(data) < 12:
        return data
    form = "<iI" if data[1] else ">iI"
    seconds, nanoseconds = struct.unpack_from(form, data, 4)
    if not (seconds or nanoseconds):
        return data
    seconds, nanoseconds = divmod(seconds * 10**9 + nanoseconds + shift, 10**9)
    return data[:4] + struct.pack(form, min(max(seconds, 0), 2**31 - 1), nanoseconds) + data[12:]
