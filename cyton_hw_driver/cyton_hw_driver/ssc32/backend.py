"""The follower's back end for an arm on an SSC-32."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cyton_hw_driver.config.arm import Array
from cyton_hw_driver.errors import LimitError, PortError
from cyton_hw_driver.following.backend import ArmState, Mode, Status
from cyton_hw_driver.ssc32 import protocol
from cyton_hw_driver.ssc32.calibration import Calibration
from cyton_hw_driver.ssc32.channel import Channel
from cyton_hw_driver.ssc32.link import Link

_MOVE_GAP = 0.75 * protocol.FRAME  # s. One move a frame, though the caller's timer jitters.
_IDLE_GAP = 1.75 * protocol.FRAME  # s between queries while nothing moves.
_DASH_COUNT = 60  # After a reset every channel reports 0, or at most this if it has just dashed.
_FIRST_REPORTS = 10  # How often to ask whether the first pulses have started.


class Ssc32Backend:
    """Drives the board in lock step: a move, a query of every pulse, and then the reply.

    No move goes out while a reply is due. So a slow line gets only the newest setpoint, and a board
    that has been reset is noticed before it is sent a timed move, which would make it dash.
    The port is served from `read` and `write`, and stays silent until `set_enabled`.
    """

    def __init__(
        self,
        calibration: Calibration,
        path: str,
        *,
        device: str = "",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Open the serial port at `path`, which `status` will call `device` if that is given.

        Raises:
            PortError: If it cannot be opened.
        """
        self._servos = calibration.servos
        self._link = Link(path, calibration.baud, clock)
        self._device = device or path
        self._clock = clock
        self._query = protocol.pulse_query(servo.channel for servo in self._servos)
        self._mode, self._message = Mode.DISABLED, "call the `enable` service first"
        self._channels: list[Channel] = []  # Empty while the pulses are unknown.
        self._on_reply: Callable[[bytes], None] | None = None
        self._unsent = False
        self._moved = self._asked = -math.inf
        self._first_reports = 0

    def close(self) -> None:
        """Release the port. The board keeps sending its last pulses."""
        self._link.close()

    def now(self) -> float:
        """Return steady time [s]."""
        return self._clock()

    def status(self) -> Status:
        """Return the arm's condition. Its positions are never measured."""
        return Status(self._mode, measured=False, device=self._device, message=self._message)

    def set_enabled(self, enabled: bool) -> None:
        """Enable the arm, which also clears a fault, or disable it and leave it holding."""
        if not enabled:
            if self._mode is Mode.STARTING:
                self._channels, self._on_reply = [], None
            if self._mode is not Mode.FAULT:
                self._mode, self._message = Mode.DISABLED, "call the `enable` service to move again"
            self._unsent = False
        elif self._mode is Mode.DISABLED and self._channels:
            self._mode, self._message = Mode.ENABLED, ""
        elif self._mode in (Mode.DISABLED, Mode.FAULT):
            self._mode, self._message = Mode.STARTING, ""
            with self._faults():
                self._link.discard_input()
                self._link.ask(protocol.VERSION_QUERY, None)
                self._on_reply = self._take_version

    def read(self) -> ArmState | None:
        """Serve the port, and return the positions that the board last reported."""
        with self._faults():
            if self._on_reply and (reply := self._link.poll()) is not None:
                take, self._on_reply = self._on_reply, None
                take(reply)
            if self._channels and not self._on_reply and self.now() - self._asked >= _IDLE_GAP:
                self._exchange()
        if not self._channels or self._mode is Mode.STARTING:
            return None
        return ArmState(
            position=np.array([c.servo.position(c.reported) for c in self._channels]),
            setpoint=np.array([c.setpoint for c in self._channels]),
        )

    def write(self, setpoint: Array) -> None:
        """Send a setpoint as soon as the line is free, unless a newer one comes first.

        However far it is, the board ramps to it within each joint's speed limit.

        Raises:
            LimitError: If any position is NaN or outside its limits. None of them is then taken.
        """
        positions = setpoint.tolist()
        for servo, position in zip(self._servos, positions, strict=True):
            if problem := servo.joint.position_problem(position):
                raise LimitError(problem)
        if self._mode is not Mode.ENABLED:
            return
        for channel, position in zip(self._channels, positions, strict=True):
            channel.aim(position)
        self._unsent = True
        if not self._on_reply and self.now() - self._moved >= _MOVE_GAP:
            with self._faults():
                self._exchange()

    def halt(self, joints: Sequence[int]) -> None:
        """Freeze these joints' pulses at once, without waiting for a reply that is due."""
        if self._channels:
            for index in joints:
                self._channels[index].note_stop()
            with self._faults():
                self._link.tell(protocol.stop(self._servos[index].channel for index in joints))

    def _exchange(self) -> None:
        command = b""
        if self._unsent:
            self._unsent, self._moved = False, self.now()
            targets = [
                (channel.servo.channel, pulse, channel.servo.max_pulse_speed)
                for channel in self._channels
                if (pulse := channel.take_move()) is not None
            ]
            if targets:  # Each ramp should last until the next can arrive.
                cycle = self._link.wire_time(protocol.move(targets, protocol.FRAME) + self._query)
                command = protocol.move(targets, max(protocol.FRAME, cycle))
        for channel in self._channels:
            channel.note_query()
        self._ask_pulses(command, self._take_report)

    def _ask_pulses(self, command: bytes, take: Callable[[bytes], None]) -> None:
        self._link.ask(command + self._query, len(self._servos))
        self._on_reply, self._asked = take, self.now()

    def _take_version(self, reply: bytes) -> None:
        if b"SSC32" not in reply.upper().replace(b"-", b""):
            raise PortError(f"{self._device} is not an SSC-32: its version is {reply[:32]!r}")
        self._ask_pulses(b"", self._start_pulses)

    def _start_pulses(self, counts: bytes) -> None:
        """Keep servos that are holding where they are, and send limp ones to the rest pose."""
        self._channels = [Channel(*pair) for pair in zip(self._servos, counts, strict=True)]
        targets = [
            (c.servo.channel, c.reported)
            for c in self._channels
            if c.reported == c.servo.pulse(c.setpoint)  # Else it is past a limit, and ramps back.
        ]
        self._first_reports = 0
        self._ask_pulses(protocol.jump(targets), self._confirm_start)

    def _confirm_start(self, counts: bytes) -> None:
        self._first_reports += 1
        if 0 in counts and self._first_reports < _FIRST_REPORTS:
            self._ask_pulses(b"", self._confirm_start)
            return
        self._take_report(counts)
        self._mode, self._unsent = Mode.ENABLED, True

    def _take_report(self, counts: bytes) -> None:
        try:
            for channel, count in zip(self._channels, counts, strict=True):
                channel.note_report(count)
        except PortError as error:
            if max(counts) > _DASH_COUNT:
                raise
            # A move that crossed with the reset has set its servos off for 500 µs.
            self._link.tell(protocol.release(servo.channel for servo in self._servos))
            raise PortError(
                "the board was reset, perhaps by a dip in its supply, and the arm is limp"
            ) from error

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        """Turn a failure of the port or the board into a fault, holding the arm if possible."""
        try:
            yield
        except PortError as error:
            if self._channels:
                with contextlib.suppress(PortError):
                    self._link.tell(
                        protocol.ESCAPE + protocol.stop(s.channel for s in self._servos)
                    )
            self._mode, self._message = Mode.FAULT, str(error)
            self._channels, self._on_reply, self._unsent = [], None, False
