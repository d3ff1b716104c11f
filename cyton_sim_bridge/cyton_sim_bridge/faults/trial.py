"""One seeded fault in simulated time: a goal, the fault, and the recovery."""

import math

import numpy as np

from cyton_hw_driver import boards
from cyton_hw_driver.following.backend import Mode
from cyton_hw_driver.following.goal import Code
from cyton_sim_bridge.faults.arms import DynamixelArm, Ssc32Arm, emulated_arm
from cyton_sim_bridge.faults.rig import TICK, Rig
from cyton_sim_bridge.faults.verdict import Verdict, arrived, random_goal, shipped

_LINE_FAULTS = ("unplug", "lost", "late", "garbled", "reset", "killed")
_SERVO_FAULTS = ("stalled", "overheated")
CASES = [("cyton_alpha", kind) for kind in (*_LINE_FAULTS, "lost", "garbled")] + [
    ("cyton_gamma", kind) for kind in _LINE_FAULTS + _SERVO_FAULTS
]
"""The arms and kinds of fault, which successive seeds take in turn."""

_AFTERMATH = 0.15  # s watched after a goal and its fault, for the driver to notice ...
_LATCHED = 0.15  # ... and then for the fault to stay latched and the arm still.
_WRONG_PULSE = 20  # µs: two steps of the SSC-32's read-back.
_CREEP = 0.02  # s at full speed that an arm may still move once it should be still.
_LATENESS = 1.0  # s beyond a goal's own deadline that makes a hang.


def run_trial(seed: int) -> Verdict:
    """Run the fault with this seed."""
    rng = np.random.default_rng(seed)
    family, kind = CASES[seed % len(CASES)]
    name = str(rng.choice([name for name in boards.shipped_arms() if name.startswith(family)]))
    verdict = Verdict(f"seed {seed}: {name}, {kind}")
    with Rig(emulated_arm(shipped(name)), time=rng.uniform(0, 1)) as rig:
        _Trial(rig, kind, rng, verdict).run()
    return verdict


class _Trial:
    def __init__(self, rig: Rig, kind: str, rng: np.random.Generator, verdict: Verdict) -> None:
        self._rig, self._kind, self._rng, self._verdict = rig, kind, rng, verdict
        self._calibration = rig.arm.calibration
        self._goals: list[tuple[float, float]] = []
        self._strikes = self._ends = self._wrong_since = math.inf
        self._victim = 0
        self._killed = False

    def run(self) -> None:
        rig, verdict = self._rig, self._verdict
        if not rig.enable():
            verdict.hangs.append(f"it did not start: {rig.backend.status().message}")
            return
        seconds = self._rng.uniform(0.25, 0.6)
        self._strikes = rig.time + self._rng.uniform(0, seconds + 0.1)
        self._follow(seconds)
        while rig.time < min(self._strikes, self._ends) + _AFTERMATH:
            self._step()
        while rig.mode is Mode.ENABLED and self._wrong_since < rig.time < self._ends + _LATENESS:
            self._step()
        verdict.latched = rig.mode is Mode.FAULT
        self._mend()
        if verdict.latched or self._killed:
            self._check_stillness()
        if self._kind in ("unplug", "reset", "overheated") and not verdict.latched:
            verdict.false_successes.append("no fault was latched")
        if not rig.enable():
            verdict.hangs.append(f"it did not restart: {rig.backend.status().message}")
        elif (message := self._follow(0.15)) is not None:
            verdict.hangs.append(f"the next goal failed: {message}")
        verdict.breaches += rig.arm.breaches(self._goals)

    def _follow(self, seconds: float) -> str | None:
        """Follow a random goal to its end, and return why it failed, if it did."""
        rig, calibration = self._rig, self._calibration
        state = rig.backend.read()
        assert state is not None  # It is enabled.
        goal = random_goal(calibration, state.setpoint, seconds, self._rng)
        self._victim = calibration.arm.names.index(goal.joints[0])
        follower, start, got_there = rig.follower, rig.time, False
        motion = follower.submit(goal)
        deadline = start + seconds + calibration.arm.goal_time_tolerance + _LATENESS
        missing = set(goal.joints)
        while motion.outcome is None and rig.follower is follower and rig.time < deadline:
            self._step()
            missing = set(goal.joints) - arrived(calibration, goal, rig.arm.positions(rig.time))
            got_there |= not missing
        self._goals.append((start, rig.time))
        if motion.outcome is None:
            if rig.follower is follower:
                self._verdict.hangs.append("a goal never ended")
            return "it never ended"
        if motion.outcome.code is not Code.SUCCESSFUL:
            return motion.outcome.message
        # A jammed gripper is one that has closed on something, and the result must say so.
        jammed = self._kind == "stalled" and "gripper stalled" in motion.outcome.message
        if not got_there and missing - ({"gripper"} if jammed else set()):
            self._verdict.false_successes.append(f"{', '.join(sorted(missing))} never arrived")
        return None

    def _step(self) -> None:
        rig = self._rig
        if rig.time >= self._strikes:
            self._strikes, self._ends = math.inf, rig.time
            self._strike()
        rig.step()
        if isinstance(rig.arm, Ssc32Arm) and self._kind in ("lost", "garbled", "reset"):
            wrong = rig.arm.deviation(rig.time) > _WRONG_PULSE
            wrong = wrong and rig.mode is Mode.ENABLED and not self._verdict.latched
            self._wrong_since = min(self._wrong_since, rig.time - TICK) if wrong else math.inf
            unnoticed = rig.time + TICK - self._wrong_since
            self._verdict.unnoticed = max(self._verdict.unnoticed, unnoticed)

    def _strike(self) -> None:
        rig, rng, kind = self._rig, self._rng, self._kind
        way = rig.to_arm if rng.random() < 0.65 else rig.to_host
        if kind == "unplug":
            rig.unplug()
        elif kind == "killed":
            rig.replace_driver(rng.random())
            self._killed = True
        elif kind == "late":
            way.held_until = self._ends = rig.time + rng.uniform(0.01, 0.2)
        elif kind in ("lost", "garbled"):
            self._ends += rng.choice([0.03, rng.uniform(0.03, 0.2)])
            way.damage = self._damage
        elif kind == "reset":
            rig.arm.reset(rig.time)
            self._ends += rng.choice([0.0, rng.uniform(0, 0.2)])  # It is deaf while it boots.
            rig.to_arm.damage = lambda data: data if rig.time >= self._ends else b""
        elif isinstance(rig.arm, DynamixelArm):
            servo = rig.arm.servos[self._victim]
            servo.advance(rig.time)
            if kind == "stalled":
                servo.stops = (servo.position, servo.position)
            else:
                servo.temperature = int(rng.integers(81, 100))

    def _damage(self, data: bytes) -> bytes:
        if self._rig.time >= self._ends:
            return data
        rng, damaged = self._rng, bytearray(data)
        at = int(rng.integers(len(data)))
        digits = [i for i, byte in enumerate(data.partition(b"Q")[0]) if byte in b"0123456789"]
        if self._kind == "lost":
            del damaged[at : at + int(rng.choice([1, 1, 3, len(data)]))]
        elif digits and rng.random() < 0.5:  # The worst for an SSC-32: the line still makes sense.
            damaged[rng.choice(digits)] = rng.choice(list(b"0123456789"))
        else:
            damaged[at] ^= int(rng.choice([1 << rng.integers(8), rng.integers(1, 256)]))
        return bytes(damaged)

    def _mend(self) -> None:
        self._rig.plug()
        if isinstance(self._rig.arm, DynamixelArm):
            servo = self._rig.arm.servos[self._victim]
            servo.advance(self._rig.time)
            servo.stops, servo.temperature = (-math.inf, math.inf), 40

    def _check_stillness(self) -> None:
        rig = self._rig
        rig.step()  # The commands that hold the arm are still on the wire.
        before, sent = rig.arm.positions(rig.time), len(rig.arm.commands())
        for _ in range(round(_LATCHED / TICK)):
            rig.step()
        moved = np.abs(rig.arm.positions(rig.time) - before)
        speeds = np.array([joint.max_speed for joint in self._calibration.arm.joints])
        # A servo that is freed runs on to its last goal, and so may a pulse whose stop was damaged.
        creeps = (
            self._kind not in ("stalled", "lost", "garbled") and (moved > speeds * _CREEP).any()
        )
        if creeps or len(rig.arm.commands()) > sent or rig.mode is Mode.ENABLED:
            self._verdict.breaches.append("the arm moved before it was enabled again")
        limp = rig.arm.counts(rig.time) == 0
        if isinstance(rig.arm, Ssc32Arm) and self._kind == "reset" and not limp.all():
            self._verdict.breaches.append("a servo had pulses after the reset")
        if isinstance(rig.arm, Ssc32Arm) and self._kind in ("unplug", "late") and limp.any():
            self._verdict.breaches.append("a servo went limp")
