"""What the planner would choose now, and how a grasp fares in the hold test."""

import ctypes
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

from cyton_grasp_planner.dataset.attempt import Attempt
from cyton_grasp_planner.errors import CytonGraspError, InputError, UnknownNameError
from cyton_grasp_planner.formats.fields import to_number
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import difference, invert, to_quaternion
from cyton_grasp_planner.grasping import target
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.grasping.planner import plan_grasps
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import MOST_FRICTION
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.world import World
from cyton_grasp_planner.motion.reach import ArmReach

_CHOICES = {"style": ("any", "power", "precision"), "method": ("anneal", "forward")}
_RANGES = {
    "steps": (1, 10**12),
    "seed": (0, 2**53),
    "count": (1, 1000),
    "friction": (0.0, MOST_FRICTION),
    "clearance": (0.0, 1.0),
}


@dataclass(frozen=True)
class PlannerSettings:
    """Arguments of `plan_grasps`. None takes the attempt's own, or else what a pick uses."""

    steps: int | None = None
    seed: int | None = None
    count: int = 3
    friction: float | None = None
    clearance: float | None = None
    style: Any = "any"
    method: Any = "anneal"

    @classmethod
    def parse(cls, text: str) -> "PlannerSettings":
        """From "steps=5000,style=power", or "default"; raises `InputError`."""
        values: dict[str, Any] = {}
        for entry in text.replace(",", " ").split() if text != "default" else ():
            name, _, value = entry.partition("=")
            if name in _CHOICES:
                if value not in _CHOICES[name]:
                    raise UnknownNameError(name, value, _CHOICES[name])
                values[name] = value
            elif name in _RANGES:
                (low, high), number = _RANGES[name], to_number(value, name)
                values[name] = type(low)(number)
                if not low <= number <= high or values[name] != number:
                    kind = "whole number" if isinstance(low, int) else "number"
                    raise InputError(f"{name} must be a {kind} from {low:g} to {high:g}: {value}")
            else:
                raise UnknownNameError("setting", name, [each.name for each in fields(cls)])
        return replace(cls(), **values)

    def __str__(self) -> str:
        changed = [f.name for f in fields(self) if getattr(self, f.name) != f.default]
        return ",".join(f"{name}={getattr(self, name)}" for name in changed) or "default"


def pose_fields(pose: Floats) -> dict[str, list[float]]:
    """A pose as in a grasp file."""
    return {"position": pose[:3, 3].tolist(), "quaternion_xyzw": to_quaternion(pose).tolist()}


def forget_prepared(*, objects: bool) -> None:
    """Empty the planner's cache of scenes, and perhaps that of objects, which a long bag fills."""
    target.forget(objects=objects)
    with suppress(AttributeError):  # Only glibc has this, and needs it: its heap fragments.
        ctypes.CDLL(None).malloc_trim(0)


@lru_cache(maxsize=1)
def _hold_test(hand: Robot, body: Body, friction: float | None) -> Any:
    from cyton_grasp_planner.physics.hold import HoldTest, mute_mujoco

    mute_mujoco()
    return HoldTest(hand, body, friction)


def hold_test(
    hand: Robot, body: Body, grasp: Grasp, friction: float | None, trials: int, threads: int
) -> dict[str, Any]:
    """The verdict of `cyton-grasp shake`, and the share of `trials` under noise that hold."""
    from cyton_grasp_planner.physics.shake import Noise, shake

    try:
        (result,) = shake(_hold_test(hand, body, friction), [grasp], Noise(trials), threads=threads)
    except CytonGraspError as error:
        return {"held": None, "failure": str(error), "hold_rate": None}
    verdict = result.verdict
    return {"held": verdict.held, "failure": verdict.failure, "hold_rate": result.hold_rate}


def replan(
    world: World,
    attempt: Attempt,
    posture: Floats,
    settings: PlannerSettings,
    trials: int,
    threads: int,
) -> dict[str, Any]:
    """The best grasp within reach in the attempt's scene, or why there is none.

    Whatever friction the settings plan with, the hold test has the attempt's.
    """
    placed, seed = (
        world.body(attempt.body),
        attempt.seed if settings.seed is None else settings.seed,
    )
    entry: dict[str, Any] = {"settings": str(settings), "found": False}
    try:
        lift = {"lift": attempt.lift} if attempt.status != "seen" else {}
        reach = ArmReach(world, attempt.body, posture, seed=seed, **lift)
        grasp = plan_grasps(
            reach.hand,
            placed.body,
            obstacles=reach.obstacles,
            count=settings.count,
            steps=settings.steps,
            seed=seed,
            threads=threads,
            friction=attempt.friction if settings.friction is None else settings.friction,
            clearance=reach.clearance if settings.clearance is None else settings.clearance,
            style=settings.style,
            method=settings.method,
            reach=reach,
        ).grasps[0]
    except CytonGraspError as error:
        return entry | {"failure": str(error)}
    entry |= {"found": True, **pose_fields(grasp.object_from_hand), "joints": dict(grasp.joints)}
    entry |= {"epsilon": grasp.epsilon, "score": grasp.score, "distance": None, "angle": None}
    if attempt.world_from_hand is not None:
        chosen = invert(placed.world_from_body) @ attempt.world_from_hand
        entry["distance"], entry["angle"] = difference(chosen, grasp.object_from_hand)
    entry["hold_test"] = hold_test(
        reach.hand, placed.body, grasp, attempt.friction, trials, threads
    )
    return entry
