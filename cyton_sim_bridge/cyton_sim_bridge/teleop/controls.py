"""What a gamepad's sticks and a keyboard's keys mean."""

from collections.abc import Sequence

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.teleop.pilot import Jog
from cyton_sim_bridge.teleop.settings import Settings

_DEAD_ZONE = 0.1  # A stick that is let go comes to rest within this.
# Each pair moves one thing up and down.
_JOINT_KEYS = ("1q", "2w", "3e", "4r", "5t", "6y", "7u")
_TOOL_KEYS = ("ws", "ad", "rf", "lj", "ik", "uo")
_GRIPPER_KEYS = "]["


def from_gamepad(
    axes: Sequence[float], buttons: Sequence[int], model: ArmModel, settings: Settings
) -> Jog:
    """Read a gamepad. Nothing moves unless exactly one of the two mode buttons is held.

    Raises:
        InputError: An axis or button is missing, or an axis is outside -1 to 1.
    """
    if max(settings.joy_axes) >= len(axes) or max(settings.joy_buttons) >= len(buttons):
        raise InputError(
            f"there are only {len(axes)} axes and {len(buttons)} buttons; "
            "set joy_axes and joy_buttons to suit this gamepad"
        )
    sticks = np.array([axes[i] for i in settings.joy_axes])
    if not (np.abs(sticks) <= 1.001).all():
        raise InputError(f"the axes are {sticks.tolist()}, not all from -1 to 1")
    sticks = np.sign(sticks) * np.maximum(np.abs(sticks) - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE)
    tool, joints, close, open_, down, up = (bool(buttons[i]) for i in settings.joy_buttons)
    if tool == joints:
        return Jog()
    shares = sticks.tolist() if tool else [*sticks.tolist(), up - down]
    return _jog(shares, open_ - close, tool, model, settings)


def from_key(key: str, tool: bool, model: ArmModel, settings: Settings) -> Jog:
    """Read a key, in tool mode or else in joint mode. One that means nothing stops the arm."""
    pairs = (*(_TOOL_KEYS if tool else _JOINT_KEYS), _GRIPPER_KEYS)
    *shares, gripper = ((key == pair[0]) - (key == pair[1]) for pair in pairs)
    return _jog(shares, gripper, tool, model, settings)


def key_help(tool: bool, model: ArmModel) -> str:
    """The keys of one mode, a line for each pair."""
    moves = ["x", "y", "z", "roll", "pitch", "yaw"]
    joints = [model.names[i] for i in model.arm_joints]
    pairs = zip(_TOOL_KEYS, moves, strict=True) if tool else zip(_JOINT_KEYS, joints, strict=False)
    listed = [*pairs, (_GRIPPER_KEYS, "gripper")]
    return "\n".join(f"  {keys[0]} {keys[1]}  {name}" for keys, name in listed)


def _jog(
    shares: Sequence[float], gripper: float, tool: bool, model: ArmModel, settings: Settings
) -> Jog:
    """From shares of full speed, of the tool's six directions or of the arm's joints."""
    by_joint = dict.fromkeys(model.hand_joints, gripper)
    if not tool:
        by_joint |= dict(zip(model.arm_joints, shares, strict=False))
    speeds = settings.joint_speed * model.max_speed
    rates = {model.names[i]: share * float(speeds[i]) for i, share in by_joint.items()}
    if not tool:
        return Jog(rates)
    return Jog(rates, np.repeat([settings.linear_speed, settings.angular_speed], 3) * shares)
