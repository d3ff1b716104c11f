"""A prioritised stack of tasks on joint velocities, inside hard limits."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.ik.clearance import Clearance, hand_links
from cyton_grasp_planner.ik.hierarchy import Constraints, Level, feasible, solve_curved
from cyton_grasp_planner.ik.state import Linkage, State
from cyton_grasp_planner.ik.tasks import Position, Task
from cyton_grasp_planner.kinematics.forward import base_pose
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World

DAMPING = 0.1
"""Directions in which the joints have less leverage than this fade out."""

_DEFAULT_SPEED = {"revolute": 1.0, "prismatic": 0.1}  # Per second, where the model gives no limit.
_BRAKING = 10.0  # [1/s] A gap may close at this times what is left of it above its margin.
_CUSHION = 1e-4  # [m] Aimed at beyond a margin, since gaps are not quite linear in the joints.
_STRICT = 3  # Tries at a step that must brake as planned. Later ones need only keep the margins.
_CUTS = 5  # Tries with every task. Later ones are shorter, and for the first task alone.
_TRIES = 8


class Step(NamedTuple):
    """One control period.

    Attributes:
        posture: (driven,) At its end.
        velocity: (driven,) [rad/s or m/s] During it.
        blocked: Two things whose distance holds the arm back, if any do.
    """

    posture: Floats
    velocity: Floats
    blocked: tuple[str, str] | None


class Stride(NamedTuple):
    """How bold one motion may be.

    Attributes:
        caps: (free,) The most that each joint may move.
        damping: See `solve_levels`.
        braking: The share of what a gap has to spare that it may lose.
        retreat: [m] The most that a gap that is too small must gain.
    """

    caps: Floats
    damping: float
    braking: float
    retreat: float


class TaskStack:
    """Moves an arm to meet tasks in order, so that a lower one never disturbs a higher.

    Above them all stand the joints' limits on position and speed, and the distance between things.
    A stack keeps nothing from one call to the next, so threads may share it.

    Args:
        scene: A world, or a robot alone at the origin.
        margin: [m] The distance to keep from everything, or None to ignore collisions.
        name: Which of a world's robots; by default its arm, or its only robot.
        joints: Those that may move; by default all but the hand's.
        speed: The share of each joint's speed limit that may be used.
        gain: [1/s] How fast errors decay.
        retreat: [m/s] How fast things part that begin too close. At 0 they just get no closer.
        held: A body of the world that rides on the tool, and its pose there.
        touching: Bodies that the hand, and what it holds, may touch.

    Attributes:
        linkage: The robot, and its free joints.
        clearance: What must stay apart, if anything.
        speeds: (free,) [1/s] The fastest motion.

    Raises:
        InputError: A name is unknown, or a number is out of range.
    """

    def __init__(
        self,
        scene: World | Robot,
        *,
        margin: float | None = 0.005,
        name: str | None = None,
        joints: Collection[str] | None = None,
        speed: float = 1.0,
        gain: float = 5.0,
        retreat: float = 0.02,
        held: tuple[str, Floats] | None = None,
        touching: Collection[str] = (),
    ) -> None:
        for label, value, most in (("speed", speed, 1.0), ("gain", gain, 1000.0)):
            if not 0 < value <= most:
                raise InputError(f"{label} is {value}, but must be above 0 and at most {most:g}")
        for label, value in (("margin", margin or 0.0), ("retreat", retreat)):
            if not 0 <= value < math.inf:
                raise InputError(f"{label} is {value}, but must be 0 or more")
        world = World((PlacedRobot(scene.name, scene),)) if isinstance(scene, Robot) else scene
        name = name or (world.robots[0] if len(world.robots) == 1 else world.arm).name
        robot = world.robot(name).robot
        driven, hand = [joint.name for joint in robot.driven], hand_links(robot)
        if joints is None:
            joints = [joint.name for joint in robot.driven if joint.parent not in hand]
        if unknown := [joint for joint in joints if joint not in driven]:
            raise UnknownNameError("driven joint", unknown[0], driven, "joints")
        if not joints:
            raise InputError(f"{robot.name} has no joint that may move")
        self.linkage = Linkage(
            robot, base_pose(world, name), np.flatnonzero(np.isin(driven, [*joints]))
        )
        tops = [
            j.velocity if 0 < j.velocity < math.inf else _DEFAULT_SPEED[j.kind]
            for j in robot.driven
        ]
        self.speeds = speed * np.array(tops)[self.linkage.free] / self.linkage.units
        self.gain, self._retreat = gain, retreat
        self.clearance = (
            None if margin is None else Clearance.of(world, name, margin, held, touching)
        )

    def step(self, tasks: Sequence[Task], posture: ArrayLike, seconds: float) -> Step:
        """The motion for one control period.

        Args:
            tasks: The most important first.
            posture: (driven,) Now. A joint that is past a limit comes back to it.
            seconds: The period; 0.1 at most.

        Raises:
            InputError: The posture or the period is malformed, or a task names what is not there.
        """
        if not 0 < seconds <= 0.1:
            raise InputError(f"a period is above 0 and at most 0.1 s, not {seconds}")
        state, share = self.state(posture), min(self.gain * seconds, 1.0)
        equations = [task.equations(state) for task in tasks]
        levels = [(each.jacobian, share * each.error + seconds * each.rate) for each in equations]
        limits = Stride(self.speeds * seconds, DAMPING, _BRAKING * seconds, self._retreat * seconds)
        moved, blocked = self.advance(tasks, state, levels, limits)
        return Step(moved.posture, (moved.posture - state.posture) / seconds, blocked)

    def state(self, posture: ArrayLike) -> State:
        """The linkage at a posture; raises `InputError` if that is malformed."""
        robot, values = self.linkage.robot, np.array(posture, dtype=float)
        if values.shape != (len(robot.driven),) or not np.isfinite(values).all():
            raise InputError(
                f"a posture of {robot.name} is {len(robot.driven)} finite joint values"
            )
        return State(self.linkage, values)

    def too_near(self, posture: ArrayLike) -> tuple[str, str] | None:
        """Two things that are nearer than their margin at a posture, if any are."""
        return self.clearance.breach(self.state(posture)) if self.clearance else None

    def room(self, state: State) -> Floats:
        """(2, free) The motions that take each joint to its lower and its upper limit."""
        linkage = self.linkage
        return np.asarray((linkage.robot.limits - state.posture)[:, linkage.free] / linkage.units)

    def advance(
        self, tasks: Sequence[Task], state: State, levels: list[Level], stride: Stride
    ) -> tuple[State, tuple[str, str] | None]:
        """Make one motion, given a level for each task, and say what holds it back.

        The result is measured: if a gap has fallen short after all, its slope there becomes another
        constraint, and the motion is found again.
        """

        def levels_at(motion: Floats) -> list[Level]:
            there, both = State(self.linkage, state.moved(motion)), zip(tasks, levels, strict=False)
            return [(task.equations(there).jacobian, wanted) for task, (_, wanted) in both]

        caps, damping, braking, retreat = stride
        clearance, length, eye = self.clearance, self.linkage.length, np.eye(len(caps))
        near, pairs, blocked = Constraints(eye[:0], np.empty(0)), np.empty(0, dtype=int), None
        if clearance:
            horizon = clearance.margins.max() + 4 * length * min(caps.sum(), 0.25) + 0.01
            gaps, slopes = clearance.measure(state, horizon)
            spare, least = gaps - clearance.margins, np.minimum(gaps, clearance.margins)
            floors = -braking * np.maximum(spare - _CUSHION, 0.0)
            floors[spare < 0] = np.minimum(_CUSHION - spare[spare < 0], retreat)
            promised = np.where(gaps < horizon, gaps + np.minimum(floors, 0.0), least)
            pairs = np.flatnonzero((gaps < horizon) & (np.abs(slopes).max(axis=1) > 1e-9))
            near = Constraints(slopes[pairs] / length, floors[pairs] / length)
        for attempt in range(_TRIES):
            if attempt >= _CUTS:
                levels, caps = levels[:1], caps / 4
            lower, upper = np.clip(self.room(state), -caps, caps)
            limits = Constraints.between(eye, lower, upper).joined(near)
            limits, start = feasible(limits, np.clip(0.0, lower, upper))
            motion = solve_curved(levels, levels_at, limits, start, caps, damping)
            motion = np.where(np.abs(motion) > 1e-14, motion, 0.0).clip(lower, upper)
            moved = State(self.linkage, state.moved(motion))
            if not clearance:
                return moved, None
            gaps, slopes = clearance.measure(moved, promised.max() + _CUSHION)
            # Holding the first tries to the promise keeps a flat face from rocking on an obstacle.
            aims = np.maximum(promised - _CUSHION / 4, least) if attempt < _STRICT else least
            if not (short := gaps < aims - 1e-12).any():
                pressed = pairs[near.rows @ motion - near.floors < 1e-9]
                return moved, clearance.names(pressed[0]) if len(pressed) else blocked
            blocked = clearance.names(int((gaps - aims).argmin()))
            short &= (gaps > 0) | (least <= 0)  # A capsule's depth says nothing of the true gap.
            floors = (aims + _CUSHION / 4 - gaps + slopes @ motion)[short]
            near = near.joined(Constraints(slopes[short] / length, floors / length))
            pairs = np.append(pairs, np.flatnonzero(short))
        return state, blocked


def warm_up() -> None:
    """Compile the kernels of the stack and of signed distance."""
    block = (Shape(Box((0.1, 0.1, 0.1))),)
    slider = Joint("slider", "prismatic", "base", "tip", lower=0.0, upper=1.0)
    robot = Robot("slider", (Link("base"), Link("tip", block)), (slider,))
    world = World((PlacedRobot("arm", robot),), (PlacedBody("block", Body("block", block)),))
    TaskStack(world).step([Position((1.0, 0.0, 0.0))], [0.0], 0.01)
