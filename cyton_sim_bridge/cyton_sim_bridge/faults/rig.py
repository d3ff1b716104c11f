"""The driver's logic on a real pty, with an emulated arm, all in simulated time."""

import contextlib
import math
import os
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Self

from cyton_hw_driver import boards
from cyton_hw_driver.following.backend import Mode
from cyton_hw_driver.following.follower import Follower
from cyton_sim_bridge.faults.arms import EmulatedArm

TICK = 0.01
"""[s] The driver's period."""

_LONGEST_START = 5.0  # s


class Way:
    """One direction of the cable.

    Attributes:
        damage: What happens to each burst of bytes.
        held_until: No byte arrives before this time [s].
    """

    def __init__(self) -> None:
        self.damage: Callable[[bytes], bytes] = bytes
        self.held_until = -math.inf
        self._queue: deque[bytes] = deque()

    def carry(self, data: bytes, now: float) -> bytes:
        """Take bytes in, and return those that come out."""
        if data:
            self._queue.append(self.damage(data))
        if now < self.held_until:
            return b""
        data = b"".join(self._queue)
        self._queue.clear()
        return data


class Rig:
    """A follower and its back end, with the timeouts of a real port. Use it in a `with` block.

    Attributes:
        arm: The far end.
        time: The simulated time [s].
        to_arm, to_host: The cable.
        backend, follower: The driver.
    """

    def __init__(self, arm: EmulatedArm, time: float = 0.0) -> None:
        self.arm, self.time = arm, time
        self.to_arm, self.to_host = Way(), Way()
        self._folder = tempfile.TemporaryDirectory()
        self._path = Path(self._folder.name, "ttyUSB0")
        self._ends: tuple[int, ...] = ()
        self.plug()
        self._start_driver()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.backend.close()
        self.unplug()
        self._folder.cleanup()

    @property
    def mode(self) -> Mode:
        """The driver's mode."""
        return self.backend.status().mode

    def plug(self) -> None:
        """Make the serial device appear, unless it is there."""
        if not self._ends:
            self._ends = os.openpty()
            os.set_blocking(self._ends[0], False)
            self._path.symlink_to(os.ttyname(self._ends[1]))

    def unplug(self) -> None:
        """Make it vanish."""
        self._path.unlink(missing_ok=True)
        for end in self._ends:
            os.close(end)
        self._ends = ()

    def replace_driver(self, share_sent: float) -> None:
        """Start a new driver, the old one having died part of the way through its last write."""
        data = self._take()
        self.arm.line.send(data[: round(len(data) * share_sent)], self.time)
        self.backend.close()
        self._take()
        self._start_driver()

    def step(self) -> None:
        """Let one tick pass."""
        if data := self._take():
            self.arm.witness.send(data, self.time)
        if data := self.to_arm.carry(data, self.time):
            self.arm.line.send(data, self.time)
        self.time += TICK
        self.arm.witness.receive(self.time)
        if (
            reply := self.to_host.carry(self.arm.line.receive(self.time), self.time)
        ) and self._ends:
            os.write(self._ends[0], reply)
        self.follower.update()

    def run(self, seconds: float) -> None:
        """Let time pass."""
        for _ in range(round(seconds / TICK)):
            self.step()

    def enable(self) -> bool:
        """Enable the arm, and return whether that worked."""
        self.follower.set_enabled(True)
        deadline = self.time + _LONGEST_START
        while self.mode is Mode.STARTING and self.time < deadline:
            self.step()
        return self.mode is Mode.ENABLED

    def _take(self) -> bytes:
        data = b""
        with contextlib.suppress(BlockingIOError):  # Only a read that finds nothing is complete.
            while self._ends:
                data += os.read(self._ends[0], 4096)
        return data

    def _start_driver(self) -> None:
        calibration = self.arm.calibration
        kind = boards.backend_class(calibration.board)
        self.backend = kind(
            calibration, str(self._path), clock=lambda: self.time, timeout=kind.TIMEOUT
        )
        self.follower = Follower(calibration.arm, self.backend)
