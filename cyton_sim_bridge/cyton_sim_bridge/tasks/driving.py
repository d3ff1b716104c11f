"""Leads a base along straight runs and turns on the spot, by its odometry."""

import math
from itertools import pairwise

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.motion.base import MARGIN, pose_of, stand_of, wrapped
from cyton_sim_bridge.tasks.rig import HaltError, Rig

_TOP_SPEED, _TOP_TURN = 0.4, 1.2  # [m/s], [rad/s]
_GAIN = 2.2  # [1/s] On what is left of a leg. It bears a lag of 0.15 s without overshoot.
_SIDE_GAIN = 6.0  # [rad/m] The heading that leads back to the line.
_ARRIVED, _FACING = 0.002, 0.004  # [m], [rad]
_STILL = 0.002, 0.004  # [m/s], [rad/s]
_STRAY = 0.75 * MARGIN  # [m] Of any part of it, from the path. This much is proved clear.
_PROMPT = 0.11  # [s] With longer gaps between reports it goes slower in proportion ...
_SLOWEST, _MEMORY = 0.2, 0.99  # ... down to this share, and forgets a gap at this rate.
_PATIENCE = 5.0  # [s] Without progress.


class StrayError(HaltError):
    """The base has left the corridor that was proved clear, and has come to rest at `stand`."""

    def __init__(self, distance: float, stand: Floats) -> None:
        super().__init__(
            f"the base has strayed {distance * 1000:.0f} mm from its path, at {_text(stand)}"
        )
        self.stand = stand


def drive(rig: Rig, path: Floats, radius: float) -> Floats:
    """Follow stands (n, 3) from `plan_drive`, and return the stand that odometry says it reached.

    The base is taken to be at the first, which ties its odometry to the world. However this ends,
    the base is told to stop.

    Args:
        rig: The robot.
        path: In the world.
        radius: [m] The base's, from its turning axis.

    Raises:
        StrayError: The base has strayed from the path.
        HaltError: It makes no progress.
    """
    report = rig.odometry()
    world_from_odom = pose_of(path[0]) @ invert(pose_of(report.stand))
    stand, strayed, lag = path[0].copy(), 0.0, 0.0
    try:
        for first, last in pairwise(path):
            best, since = math.inf, math.nan
            while True:
                before, report = report, rig.odometry()
                lag = max(report.time - before.time, _MEMORY * lag)
                seen = stand_of(world_from_odom @ pose_of(report.stand))
                stand = np.append(seen[:2], stand[2] + wrapped(seen[2] - stand[2]))
                speed, turn_rate, left, stray = _steer(first, last, stand, radius)
                if strayed or stray > _STRAY:
                    strayed, speed, turn_rate = max(strayed, stray), 0.0, 0.0
                still = np.less(np.abs([report.speed, report.turn_rate]), _STILL).all()
                if strayed and still:
                    raise StrayError(strayed, stand)
                if not left and still:
                    break
                if left < best - _ARRIVED / 2:
                    best, since = left, report.time
                elif report.time - since > _PATIENCE:
                    raise HaltError(
                        f"the base is stuck at {_text(stand)}: it has made no progress for "
                        f"{_PATIENCE:g} s. Is something in its way, or is cmd_vel not heard?"
                    )
                care = max(_PROMPT / max(lag, _PROMPT), _SLOWEST)
                rig.set_speed(care * speed, care * turn_rate)
    finally:
        rig.set_speed(0.0, 0.0)
    return stand


def _steer(first: Floats, last: Floats, stand: Floats, radius: float) -> tuple[float, ...]:
    """The speed, the turn rate, how far [m] is left of the leg (0 at its end), and how far off."""
    cos, sin = math.cos(first[2]), math.sin(first[2])
    dx, dy, turn = (last - stand).tolist()
    ahead, aside = cos * dx + sin * dy, cos * dy - sin * dx
    length = cos * (last[0] - first[0]) + sin * (last[1] - first[1])
    if abs(length) < _ARRIVED / 2:
        stray, speed = math.hypot(dx, dy), 0.0
        left = abs(turn) * radius if abs(turn) > _FACING else 0.0
        turn_rate = _GAIN * turn
    else:
        overrun = max(min(length, 0.0) - ahead, ahead - max(length, 0.0), 0.0)
        stray = math.hypot(aside, overrun) + abs(turn) * radius
        left = abs(ahead) if abs(ahead) > _ARRIVED else 0.0
        speed = min(max(_GAIN * ahead, -_TOP_SPEED), _TOP_SPEED)
        turn_rate = _GAIN * (turn + _SIDE_GAIN * aside * speed)
    if not left:
        return 0.0, 0.0, 0.0, stray
    return speed, min(max(turn_rate, -_TOP_TURN), _TOP_TURN), left, stray


def _text(stand: Floats) -> str:
    return f"({stand[0]:.2f}, {stand[1]:.2f})"
