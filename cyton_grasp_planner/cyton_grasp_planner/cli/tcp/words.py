"""The words of a request, and the numbers of a reply."""

import re
from collections.abc import Iterable

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_quaternion, to_quaternion

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_LARGEST = 1e30
_FARTHEST = 1e6  # mm. Further out, single-precision geometry loses the 0.1 mm of a contact.


class Words:
    """A request, read from left to right. Every method raises `InputError` on a wrong word.

    Attributes:
        command: The first word.
    """

    def __init__(self, line: str) -> None:
        self._line, self._left = line, line.split()[::-1]
        self.command = self._left.pop()

    def __bool__(self) -> bool:
        return bool(self._left)

    def _wrong(self, problem: str) -> InputError:
        return InputError(f"{self.command}: {problem}.")

    def number(self, what: str, least: float = -_LARGEST, most: float = _LARGEST) -> float:
        """The next word as a number; `what` names it in errors."""
        if not self._left:
            raise self._wrong(f"{what} is missing")
        if not _NUMBER.fullmatch(word := self._left.pop()):
            raise self._wrong(f"{what} must be a number, not {word[:40]!r}")
        if not least <= (value := float(word)) <= most:
            raise self._wrong(f"{what} must be from {least:g} to {most:g}, not {word[:40]}")
        return value

    def whole(self, what: str, least: int = -(2**31), most: int = 2**31) -> int:
        """The next word as a whole number. MATLAB's `2.000000` is one."""
        if not (value := self.number(what, least, most)).is_integer():
            raise self._wrong(f"{what} must be a whole number, not {value:g}")
        return int(value)

    def numbers(self, count: int, what: str) -> Floats:
        """The next `count` words as numbers."""
        return np.array([self.number(f"{what} {k + 1} of {count}") for k in range(count)])

    def index(self, kind: str, count: int) -> int:
        """The number of one of `count` bodies, robots or grasps."""
        if not 0 <= (index := self.whole(f"the {kind}'s number")) < count:
            raise InputError(f"Cannot find {kind} {index}")
        return index

    def listed(self, kind: str, count: int) -> tuple[list[int], list[str]]:
        """The numbers in `n i1 ... in` or `ALL`, and the lines with which the reply starts."""
        if self._left and self._left[-1] == "ALL":
            self._left.pop()
            return list(range(count)), [str(count)]
        length = self.whole("the length of the list, or ALL,", least=0)
        return [self.index(kind, count) for _ in range(length)], []

    def pose(self) -> Floats:
        """A pose from `w x y z tx ty tz`, in millimetres."""
        wxyz = self.numbers(4, "quaternion part")
        position = [self.number(f"t{axis}", -_FARTHEST, _FARTHEST) * MM for axis in "xyz"]
        if np.linalg.norm(wxyz) < 1e-9:
            raise self._wrong("the quaternion is zero; no rotation is 1 0 0 0")
        return from_quaternion(position, np.roll(wxyz, -1))

    def path(self) -> str:
        """All that follows the command, spaces included."""
        if not self._left:
            raise self._wrong("the file's name is missing")
        return self._line.split(maxsplit=1)[1]

    def end(self) -> None:
        """Check that nothing is left."""
        if self._left:
            raise self._wrong(f"{len(self._left)} word(s) too many, from {self._left[-1][:40]!r}")


def column(values: Iterable[float]) -> list[str]:
    """A line for each number, with six significant digits."""
    return [f"{value + 0.0:.6g}" for value in values]


def row(values: Iterable[float]) -> str:
    """Numbers on one line."""
    return " ".join(column(values))


def pose_row(pose: Floats) -> str:
    """`w x y z tx ty tz`, in millimetres."""
    return row([*np.roll(to_quaternion(pose), 1), *pose[:3, 3] / MM])
