"""Turn a hand's input into a stream of small joint commands."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import difference, from_rpy
from cyton_grasp_planner.ik.stack import TaskStack
from cyton_grasp_planner.model.world import World
from cyton_sim_bridge.mirror.model import ArmModel
from cyton_sim_bridge.teleop.settings import Settings
from cyton_sim_bridge.teleop.steps import between, capped, shifted, stack_in, step_tool

_LONGEST_STEP = 0.05  # [s] Time that a busy machine lost is not made up for.
_LEAD = 0.25  # [s] At full joint speed: how far a command may be ahead of an arm.
_IDLE_TIME = 0.3  # [s] Without a command, after which someone else may have moved the target.
_ABSURD_RATE = 10.0  # Times a joint's speed limit. More is a mistake of units, not a wish.
_ABSURD_TWIST = (5.0, 20.0)  # [m/s], [rad/s]
_ABSURD_POSITION = 1000.0  # [m]
_GLITCH = (0.1, 1.0)  # [m], [rad] No hand goes this far between two samples.
_LEASH = (0.02, 0.2)  # [m], [rad] How far the tracker's goal may be from the tool.
_ARRIVED = (2e-4, 2e-3)  # [m], [rad]
_TWIST_SLACK, _TRACKER_SLACK = 0.5, 0.95  # A tracker's user corrects by eye, so any gain will do.


@dataclass(frozen=True, eq=False)
class Jog:
    """A wish to move.

    Attributes:
        rates: By joint name [rad/s or m/s].
        twist: (6,) The tool's velocity [m/s], then its spin about its own origin [rad/s].
        frame: Whose axes the twist is along: "world", or "tool".
    """

    rates: Mapping[str, float] = field(default_factory=dict)
    twist: Floats = field(default_factory=lambda: np.zeros(6))
    frame: str = "world"


class Pilot:
    """Keeps the newest input of each source, and steps toward their sum. Times are steady [s].

    Attributes:
        model: The arm.
        settings: In force.
        obstacle: Why the last step did not move the arm as asked, or empty.
    """

    def __init__(self, world: World, settings: Settings) -> None:
        self.settings, self.obstacle = settings, ""
        self.see(world)
        self._world_from_tracking = from_rpy((0, 0, 0), settings.tracker_rpy)
        self._jogs: dict[str, tuple[float, Jog]] = {}
        self._clutched = False
        self._sample: tuple[float, str, Floats] | None = None
        self._owed = np.zeros(6)  # The tracker's motion that the tool has yet to make.
        self._command = self.model.robot.rest
        self._commanded = self._stepped = self._resume = -math.inf

    def see(self, world: World, held: str = "") -> None:
        """Learn where the same arm and everything else now are, and which body it holds."""
        self.model, self._scene = ArmModel(world), (world, held)
        self._stack: TaskStack | None = None

    @property
    def stack(self) -> TaskStack:
        """What moves the tool. It is made on first use, since scenes come far more often."""
        self._stack = self._stack or stack_in(*self._scene, self.settings.joint_speed)
        return self._stack

    def jog(self, source: str, jog: Jog, now: float) -> None:
        """Replace a source's input. Speeds over the settings' are lowered to them.

        Raises:
            InputError: A joint is unknown, or a number is absurd. The source has then stopped.
        """
        self.drop(source)
        names = self.model.names
        for name, rate in jog.rates.items():
            if name not in names:
                raise UnknownNameError("joint", name, names)
            if not abs(rate) <= _ABSURD_RATE * self.model.max_speed[names.index(name)]:
                raise InputError(f"the velocity of {name} is {rate:g}; use rad/s, or m/s")
        if not (np.abs(jog.twist) <= np.repeat(_ABSURD_TWIST, 3)).all():
            raise InputError(f"the twist is {jog.twist.tolist()}; use m/s and rad/s")
        self._jogs[source] = now, jog

    def drop(self, source: str) -> None:
        """Stop following a source until its next input."""
        self._jogs.pop(source, None)
        if source == "tracker":
            self._sample, self._owed = None, np.zeros(6)

    def clutch(self, engaged: bool) -> None:
        """Couple the tool to the tracker, from wherever both are, or uncouple it."""
        self._clutched = engaged
        if not engaged:
            self.drop("tracker")

    def track(self, frame_from_tracker: Floats, frame: str, now: float) -> None:
        """Take a tracker's pose. Only its change since the last one counts.

        Raises:
            InputError: The pose is absurd, or has leapt. Tracking goes on from the next one.
        """
        last, owed = self._sample, self._owed
        self.drop("tracker")
        if not (np.abs(frame_from_tracker) <= _ABSURD_POSITION).all():
            raise InputError(f"the position is {frame_from_tracker[:3, 3].tolist()}; use m")
        if not self._clutched:
            return
        pose = self._world_from_tracking @ frame_from_tracker
        if last and last[1] == frame and now - last[0] <= self.settings.timeout:
            distance, angle = difference(last[2], pose)
            if distance > _GLITCH[0] or angle > _GLITCH[1]:
                raise InputError(f"the pose leapt by {distance:.3g} m and {angle:.3g} rad")
            change = between(last[2], pose)
            change[:3] *= self.settings.tracker_scale
            self._owed = capped(owed + change, *_LEASH)
        self._sample = now, frame, pose

    def back_off(self, now: float) -> None:
        """The mirror refused a command: wait a moment, then start again from its target."""
        self._resume = now + _IDLE_TIME
        self._commanded = -math.inf

    def active(self, now: float) -> bool:
        """Forget the inputs that have gone silent, and say whether any is left."""
        oldest = now - self.settings.timeout
        self._jogs = {source: each for source, each in self._jogs.items() if each[0] >= oldest}
        if self._sample and self._sample[0] < oldest:
            self.drop("tracker")
        return bool(self._jogs or self._sample)

    def step(self, target: Floats, arms: Sequence[Floats], now: float) -> dict[str, float]:
        """Return the joint values to command now, if any.

        The gripper is named only when it moves, so that a grip keeps its squeeze.

        Args:
            target: The mirror's.
            arms: The postures of the driven arms.
            now: The time.
        """
        model, self.obstacle = self.model, ""
        seconds, self._stepped = min(now - self._stepped, _LONGEST_STEP), now
        if not self.active(now) or seconds <= 0 or now < self._resume:
            return {}
        if now - self._commanded > _IDLE_TIME:
            self._command = model.clamp(target)
        start = self._command
        if not all(model.seconds_apart(start, arm, model.arm_joints) <= _LEAD for arm in arms):
            self.obstacle = "an arm is behind the target; if it stays so, send go_to_target"
            return {}
        reach = self.settings.joint_speed * model.max_speed * seconds
        change = self._move_tool(start, seconds) - start
        for _, jog in self._jogs.values():
            change += [jog.rates.get(name, 0.0) * seconds for name in model.names]
        self._command = model.clamp(start + np.clip(change, -reach, reach))
        moved = self._command != start
        groups = [group for group in (model.arm_joints, model.hand_joints) if moved[group].any()]
        if groups:
            self._commanded = now
        return {model.names[i]: float(self._command[i]) for group in groups for i in group}

    def _move_tool(self, start: Floats, seconds: float) -> Floats:
        tool = self.model.tool_pose(start)
        shift = np.zeros(6)
        for _, jog in self._jogs.values():
            axes = tool[:3, :3] if jog.frame == "tool" else np.eye(3)
            shift += (jog.twist.reshape(2, 3) @ axes.T).ravel() * seconds
        tracking = not shift.any()
        if tracking:
            if (np.abs(self._owed) < np.repeat(_ARRIVED, 3)).all():
                return start
            shift = self._owed
        settings = self.settings
        shift = capped(shift, settings.linear_speed * seconds, settings.angular_speed * seconds)
        slack = _TRACKER_SLACK if tracking else _TWIST_SLACK
        moved, self.obstacle = step_tool(self.stack, start, shift, seconds, slack)
        if tracking and not self.obstacle:
            self._owed = between(self.model.tool_pose(moved), shifted(tool, self._owed))
        return moved
