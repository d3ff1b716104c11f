"""Who commands each simulated joint: the arm's follower, a plain target, or a stream of torques."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_grasp_planner.physics.engine import Physics
from cyton_grasp_planner.physics.motors import ServoBank
from cyton_hw_driver.following.backend import ArmState
from cyton_sim_bridge.simulation.arm import top_speed

TORQUE_TIMEOUT = 0.25
"""[s] Of simulated time without a torque, after which a joint holds its place until the next."""


class _Slot(NamedTuple):
    bank: ServoBank
    place: int  # In the bank.
    joint: Joint
    in_arm: int | None  # Its index among the arm's joints.


class Joints:
    """Every driven joint of a world, each known as "robot/joint".

    The arm's joints also go by their bare names, and stay the arm's on a piece that is taken off.

    Attributes:
        pieces: The names of the robots that have the arm's joints.
        setpoint: The arm's, which its servos reach over the next period.
    """

    def __init__(self, physics: Physics, arm_name: str, arm: Robot | None) -> None:
        self._physics, self._arm = physics, arm.driven if arm else ()
        self._limits = arm.limits if arm else np.zeros((2, 0))
        self.pieces = {arm_name} if arm else set()
        self.setpoint = physics.servos(arm_name).target if arm else np.zeros(0)
        self._goals: dict[str, float] = {}
        self._torqued: dict[str, float] = {}  # When each joint in torque mode was last given one.
        self.refresh()

    def refresh(self) -> None:
        """Find the joints again, after the world has changed."""
        self._slots: dict[str, _Slot] = {}
        self._wiring: list[tuple[ServoBank, list[int]]] = []
        for placed in self._physics.world.robots:
            bank, driven = self._physics.servos(placed.name), placed.robot.driven
            wired = [self._arm.index(j) for j in driven] if placed.name in self.pieces else []
            if wired:
                self._wiring.append((bank, wired))
            for place, joint in enumerate(driven):
                slot = _Slot(bank, place, joint, wired[place] if wired else None)
                self._slots[f"{placed.name}/{joint.name}"] = slot
        self._bare = {s.joint.name: name for name, s in self._slots.items() if s.in_arm is not None}
        self._goals = {name: goal for name, goal in self._goals.items() if name in self._slots}
        self._torqued = {name: at for name, at in self._torqued.items() if name in self._slots}

    @property
    def by_torque(self) -> list[str]:
        """The joints in torque mode."""
        return list(self._torqued)

    def read_arm(self) -> ArmState:
        """The arm's state."""
        values = np.empty((3, len(self._arm)))
        for bank, wired in self._wiring:
            values[:, wired] = bank.position, bank.velocity, bank.effort
        return ArmState(values[0], self.setpoint.copy(), values[1], values[2])

    def read_others(self) -> dict[str, tuple[float, float, float]]:
        """The position, velocity and effort of each joint that is not the arm's."""
        return {
            name: (bank.position[place], bank.velocity[place], bank.effort[place])
            for name, (bank, place, _, in_arm) in self._slots.items()
            if in_arm is None
        }

    def write_arm(self, setpoint: Floats) -> None:
        """Set the arm's setpoint. A joint whose own changes leaves torque mode."""
        if self._torqued:
            changed = np.flatnonzero(setpoint != self.setpoint).tolist()
            self._release([n for n in self._torqued if self._slots[n].in_arm in changed])
        self.setpoint = np.array(setpoint, dtype=float)

    def halt_arm(self, joints: Sequence[int]) -> None:
        """Hold the arm's joints with these indices where they are."""
        indices = list(joints)
        self.setpoint[indices] = np.clip(self.read_arm().position, *self._limits)[indices]

    def of_arm(self, names: Iterable[str]) -> bool:
        """Whether any of these joints is the arm's; raises `UnknownNameError`."""
        return any(self._slots[self._full(name)].in_arm is not None for name in names)

    def set_control(self, names: Iterable[str], *, by_torque: bool) -> None:
        """Put joints in torque mode, or take them out; raises `UnknownNameError`."""
        full = [self._full(name) for name in names]
        if by_torque:
            self._torqued = dict.fromkeys(full, -math.inf) | self._torqued
            self._goals = {name: goal for name, goal in self._goals.items() if name not in full}
        else:
            self._release(full)

    def apply_torques(self, names: Sequence[str], torques: Sequence[float], now: float) -> None:
        """Apply all of these torques [N m or N] from `now` [s], or raise `InputError`."""
        given = self._paired(names, torques, "efforts")
        for name, torque in given.items():
            if name not in self._torqued:
                raise InputError(f"joint {name!r} is not in torque mode; call sim/set_control")
            if not math.isfinite(torque):
                raise InputError(f"the effort of joint {name!r} is {torque}, not a finite number")
        for name, torque in given.items():
            self._slots[name].bank.apply_torque([torque], [self._slots[name].place])
            self._torqued[name] = now

    def aim(self, names: Sequence[str], positions: Sequence[float]) -> dict[int, float]:
        """Send joints toward positions at their top speeds, or raise `InputError`.

        Returns:
            The positions for the arm's joints, by index. Those are for its follower to reach.
        """
        given = self._paired(names, positions, "positions")
        for name, position in given.items():
            self._slots[name].joint.check(position)
        self._release(given)
        for_arm = {}
        for name, position in given.items():
            if (index := self._slots[name].in_arm) is None:
                self._goals[name] = position
            else:
                for_arm[index] = position
        return for_arm

    def stop(self) -> None:
        """End torque mode, and all motion toward plain targets."""
        self._release(self.by_torque)
        self._goals.clear()

    def restart(self) -> None:
        """Take the servos' targets as they are, after `Physics.reset`."""
        self.stop()
        for bank, wired in self._wiring:
            self.setpoint[wired] = bank.target

    def ramps(self, now: float, period: float) -> dict[ServoBank, Floats]:
        """The targets for the end of the period that begins at `now` [s]."""
        for name, since in self._torqued.items():
            self._trail(name)
            if now - since > TORQUE_TIMEOUT:
                self._slots[name].bank.hold([self._slots[name].place])
        ramps = {bank: self.setpoint[wired] for bank, wired in self._wiring}
        for name, goal in list(self._goals.items()):
            bank, place, joint, _ = self._slots[name]
            target, reach = ramps.setdefault(bank, bank.target), top_speed(joint) * period
            target[place] = min(max(goal, target[place] - reach), target[place] + reach)
            if target[place] == goal:
                del self._goals[name]
        return ramps

    def _trail(self, name: str) -> None:
        """Keep the setpoint with a joint that torques move, so that it can hold at any time."""
        bank, place, joint, in_arm = self._slots[name]
        if in_arm is not None and bank.by_torque[place]:
            self.setpoint[in_arm] = min(max(bank.position[place], joint.lower), joint.upper)

    def _release(self, names: Iterable[str]) -> None:
        for name in names:
            if self._torqued.pop(name, None) is not None:
                self._trail(name)
                self._slots[name].bank.hold([self._slots[name].place])

    def _full(self, name: str) -> str:
        if (full := self._bare.get(name, name)) not in self._slots:
            others = [name for name, slot in self._slots.items() if slot.in_arm is None]
            raise UnknownNameError("driven joint", name, [*self._bare, *others])
        return full

    def _paired(self, names: Sequence[str], values: Sequence[float], what: str) -> dict[str, float]:
        if len(names) != len(values):
            raise InputError(f"there are {len(names)} names and {len(values)} {what}")
        return dict(zip(map(self._full, names), values, strict=True))
