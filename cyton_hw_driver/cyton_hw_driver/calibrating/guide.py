"""The questions that lead a user through calibration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cyton_hw_driver.calibrating.draft import Draft
from cyton_hw_driver.calibrating.jogger import Jogger
from cyton_hw_driver.errors import ConfigError
from cyton_hw_driver.hardware.servo import Servo


@dataclass(frozen=True)
class _Unit:
    """What a person measures in: its name, its size in SI, the largest jog and the test move."""

    name: str
    size: float
    largest_jog: float
    trial: float


_UNITS = {"rad": _Unit("degrees", math.pi / 180, 30, 10), "m": _Unit("mm", 1e-3, 10, 2)}
_PLAUSIBLE = 1.5  # The factor by which a measurement may differ from what was expected.
_INTRODUCTION = """\
For each joint you will set its direction, its zero and the two ends of its range.
To jog a joint, type a signed step such as +5 or -0.5. An empty line accepts.
Joints may go past their usual limits: near an end, take small steps, and keep a hand on the power.
"""


def guide(jogger: Jogger, draft: Draft, joints: Sequence[int]) -> None:
    """Calibrate these joints into `draft`, talking on standard input and output."""
    print(_INTRODUCTION)
    print(f"Stand clear: {jogger.warning}.")
    input("Press Enter to power the arm> ")
    jogger.enable()
    for index in joints:
        while True:
            try:
                _JointGuide(jogger, index, draft.start.servos[index]).run(draft)
                break
            except ConfigError as error:
                print(f"{error}. Let us do this joint again.")


class _JointGuide:
    def __init__(self, jogger: Jogger, index: int, servo: Servo) -> None:
        self._jogger, self._index, self._servo = jogger, index, servo
        self._joint = servo.joint
        self._unit = _UNITS[servo.joint.unit]
        self._slope = servo.slope
        self._aim = self._count = 0.0  # Where the servo was sent, and where it went.

    def run(self, draft: Draft) -> None:
        joint, unit = self._joint, self._unit
        print(f"\n{joint.name}")
        # A gripper starts half open, since nobody knows yet which end is shut.
        middle = (joint.lower + joint.upper) / 2 if joint.allow_stalling else 0.0
        self._go(self._servo.count(min(max(middle, joint.lower), joint.upper)))
        self._find_direction()
        zero_pose = "the fingers just touch" if joint.allow_stalling else "the joint is straight"
        print(f"Jog until {zero_pose}, which is its zero.")
        self._jog("zero")
        zero = self._count
        low = zero if joint.allow_stalling else self._find_end("lower", zero, joint.lower)[0]
        self._go(zero)
        high, jogged = self._find_end("upper", zero, joint.upper)
        if jogged:
            self._find_scale(high - zero)
        self._go(high if joint.allow_stalling else zero)
        draft.correct(self._index, zero, self._slope, (low, high))
        lower, upper = ((count - zero) / self._slope / unit.size for count in (low, high))
        print(f"Zero at {zero:.0f}, and a range of {lower:.1f} to {upper:.1f} {unit.name}.")

    def _find_direction(self) -> None:
        start, answer = self._aim, ""
        way = self._joint.positive or "the positive way"
        input("Press Enter, and watch it move> ")
        while answer not in ("y", "yes", "n", "no"):
            self._go(start)
            self._go(start + self._slope * self._unit.trial * self._unit.size)
            print(f"Did it move this way, as on an upright arm: {way}?")
            answer = input("direction [y, n, or Enter to see it again]> ").strip().lower()
        self._slope *= 1 if answer.startswith("y") else -1
        self._go(start)

    def _find_end(self, which: str, zero: float, usual: float) -> tuple[float, bool]:
        """Return the count at one end of the range, and whether the joint was taken there."""
        lowest, highest = self._servo.span
        kept = min(max(zero + self._slope * usual, lowest), highest)
        shown = f"{(kept - zero) / self._slope / self._unit.size:.1f} {self._unit.name}"
        print(f"Jog to just short of its {which} end, or accept at once to keep {shown}.")
        while self._jog(which):
            if (self._count - zero) * self._slope * (1 if which == "upper" else -1) > 0:
                return self._count, True
            print(f"That is not on the {which} side of zero.")
        return kept, False

    def _find_scale(self, counts: float) -> None:
        expected = counts / self._slope / self._unit.size
        print(f"It should be {expected:.1f} {self._unit.name} from zero. If not, type what it is.")
        while answer := input("measured> ").strip():
            if 1 / _PLAUSIBLE < (ratio := _number(answer) / expected) < _PLAUSIBLE:
                self._slope /= ratio
                return
            print(f"Type a number of {self._unit.name} near {expected:.1f}, or an empty line.")

    def _jog(self, prompt: str) -> bool:
        """Move as told until the user accepts, and return whether there was a move."""
        unit, moved = self._unit, False
        while answer := input(f"{prompt}> ").strip():
            if abs(step := _number(answer)) <= unit.largest_jog:
                self._go(self._aim + self._slope * step * unit.size)
                moved = True
            else:
                print(f"Type a step of at most {unit.largest_jog} {unit.name}, or an empty line.")
        return moved

    def _go(self, count: float) -> None:
        lowest, highest = self._servo.span
        self._aim = min(max(count, lowest), highest)
        if self._aim != count:
            print("That is as far as the servo goes.")
        self._count = self._jogger.move(self._index, self._aim)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
