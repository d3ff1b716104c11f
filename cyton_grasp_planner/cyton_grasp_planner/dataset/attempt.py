"""One try at picking a body up, and what was seen of it."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.dataset.geometry import pose_from_message
from cyton_grasp_planner.dataset.series import Samples, nanoseconds
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.scene import roles_of

HOLD_TIME = 2.0
"""[s] For which a lifted body must stay in the hand, unless the hand puts it down sooner."""

_STATUSES = ("ok", "invalid request", "no solution", "busy", "unavailable", "failed", "canceled")
_REFUSED = ("invalid request", "busy")
_STILL = 0.01  # [rad or m]


@dataclass(eq=False)
class Attempt:
    """Times are in seconds on the bag's `Timeline`.

    Attributes:
        name: When it began [ns], by the planner's clock or else the recorder's. Marks use this.
        recorded: [ns] When it began, by the recorder's clock.
        body: The body's name.
        started: When the pick was asked for.
        planned: When the arm set off.
        closing: When the fingers began to close.
        closed: When they had, or None if it never got that far.
        ended: When the lift was over.
        lift: [m] How far the hand was to rise.
        released: When the hand was seen to let go on purpose, if it was.
        status: How the planner said that it ended; "seen" if it was found from the fingers.
        message: The planner's words.
        seed: The planner's.
        friction: As the request overrode it.
        posture: Joint values when it began, if they were recorded.
        world_from_body: Where the planner took the body to be.
        world_from_hand: The grasp that it chose.
        epsilon: Of that grasp.
    """

    name: int
    recorded: int
    body: str
    started: float
    planned: float
    closing: float
    closed: float | None
    ended: float
    lift: float
    released: float = math.inf
    status: str = "seen"
    message: str = ""
    seed: int = 0
    friction: float | None = None
    posture: Mapping[str, float] = field(default_factory=dict)
    world_from_body: Floats | None = None
    world_from_hand: Floats | None = None
    epsilon: float | None = None

    @property
    def refused(self) -> bool:
        """Whether it was turned away unread, so that what the arm did then was not its doing."""
        return self.status in _REFUSED and self.world_from_hand is None


def attempt_from_message(message: Any, time: float, recorded: int) -> Attempt:
    """The attempt in a `GraspAttempt` that ended at `time`, and was recorded at `recorded` [ns]."""
    end, name = nanoseconds(message.header.stamp), nanoseconds(message.started)

    def when(stamp: Any) -> float:
        return time - max(end - nanoseconds(stamp), 0) * 1e-9

    stages = {s: when(t) for s, t in zip(message.stages, message.stage_starts, strict=False)}
    code, started, posture = message.status.code, when(message.started), message.posture
    attempt = Attempt(
        name=name,
        recorded=max(recorded - max(end - name, 0), 0),
        body=message.body,
        started=started,
        planned=stages.get("open", time),
        closing=stages.get("close", started),
        closed=stages.get("hold"),
        ended=time,
        lift=message.lift,
        status=_STATUSES[code] if code < len(_STATUSES) else f"code {code}",
        message=message.status.message,
        seed=message.seed,
        friction=message.friction or None,
        posture=dict(zip(posture.name, map(float, posture.position), strict=False)),
    )
    with suppress(InputError):
        if len(posture.name):
            attempt.world_from_body = pose_from_message(message.body_pose, "body_pose")
        if len(message.grasp.joints.name):
            attempt.world_from_hand = pose_from_message(message.grasp.pose.pose, "grasp.pose")
            attempt.epsilon = message.grasp.epsilon
    return attempt


@dataclass(frozen=True, eq=False)
class Episode:
    """An attempt with the part of the recording that bears on it.

    Attributes:
        attempt: What was tried.
        world: As it stood then, if the recording says.
        arms: Postures of the "real" and "sim" arms, the "target", and the reported "joints".
        sightings: The body's position and quaternion in the world, by "physics" or a "tracker".
        until: [s] Where the recording ends.
        forces: [N] With which each simulated link pressed on the body after the lift.
        facts: What the driver said of the real arm.
    """

    attempt: Attempt
    world: World | None
    arms: Mapping[str, Samples]
    sightings: Mapping[str, Samples]
    until: float
    forces: Mapping[str, float] | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)

    def took_part(self, arm: str) -> bool:
        """False for an arm that was absent, or stood still while another made the attempt."""

        def moved(samples: Samples) -> bool:
            times = np.linspace(self.attempt.started, self.attempt.ended, 50)
            return bool(np.ptp(samples.at(times), axis=0).max() > _STILL)

        return arm in self.arms and (
            moved(self.arms[arm]) or not any(map(moved, self.arms.values()))
        )

    def arm_for(self, source: str) -> str | None:
        """The arm whose hand a source of sightings saw the body with, if any was recorded."""
        names = ("sim", "joints") if source == "physics" else ("real", "joints", "sim", "target")
        return next((name for name in names if name in self.arms), None)

    def hand_poses(self, arm: str, times: ArrayLike, *, tool: bool = False) -> Floats:
        """(..., 4, 4) `world_from_hand`, or `world_from_tool`."""
        assert self.world
        placed, roles = self.world.arm, roles_of(self.world.arm.robot)
        link, base = roles.tool if tool else roles.hand_base, base_pose(self.world, placed.name)
        return link_pose(placed.robot, self.arms[arm].at(times), link, base)
