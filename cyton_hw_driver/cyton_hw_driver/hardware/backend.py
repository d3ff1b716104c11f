"""The part of a back end that is the same for every arm on a serial port."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from cyton_hw_driver.config.arm import Array, Joint
from cyton_hw_driver.config.fields import Fields
from cyton_hw_driver.errors import PortError, PortLostError
from cyton_hw_driver.following.backend import ArmState, Mode, Status
from cyton_hw_driver.hardware.governor import LEAD, Governor
from cyton_hw_driver.hardware.port import Port
from cyton_hw_driver.hardware.servo import Calibration, Servo
from cyton_hw_driver.hardware.waiting import Clock, Steps

_REOPEN_GAP = 0.5  # s between tries at a lost port.
_EMULATED_TIMEOUT = 0.5  # s. Unlike a board, a program on a busy computer may be kept waiting.


@dataclass(frozen=True)
class Health:
    """One servo's measured condition: its joint, its readings by name, and any cause for alarm."""

    joint: str
    readings: Mapping[str, str] = field(default_factory=dict)
    warning: str = ""
    error: str = ""


class SerialBackend(ABC):
    """A `GovernedBackend` that holds the port, the limits and the mode.

    A subclass talks to its device in two generators, `_connect` and `_cycle`. They yield wherever
    they would wait, and raise `PortError` to latch a fault. They advance whenever `read` or `write`
    is called, and the port is silent until `set_enabled`.
    """

    MEASURED: ClassVar[bool]
    """Whether the servos report their true positions."""
    BAUD_RATES: ClassVar[tuple[int, ...]]
    """The rates that the device can be set to."""
    ADDRESS_KEY: ClassVar[str]
    """The key of `Servo.address` in an arm file."""
    TIMEOUT: ClassVar[float]
    """[s] How long the device may be silent."""
    WARNING: ClassVar[str]
    """What the user must know before enabling."""

    lead = LEAD

    def __init__(
        self,
        calibration: Calibration,
        path: str,
        *,
        device: str = "",
        clock: Clock = time.monotonic,
        timeout: float | None = None,
    ) -> None:
        """Open the serial port at `path`, which `status` will call `device` if that is given.

        Raises:
            PortError: If it cannot be opened.
        """
        self._servos = calibration.servos
        self._baud = calibration.baud
        self._governor = Governor(calibration.arm)
        self._port = Port(path, calibration.baud)
        self._timeout = timeout or (_EMULATED_TIMEOUT if self._port.emulated else self.TIMEOUT)
        self._device = device or path
        self._clock = clock
        self._mode, self._message = Mode.DISABLED, "call the `enable` service first"
        self._talk: Steps[None] | None = None
        self._connected = False
        self._reopen_at: float | None = None

    @staticmethod
    @abstractmethod
    def read_servo(joint: Joint, fields: Fields) -> Servo:
        """Read a joint's `servo` section of an arm file."""

    @abstractmethod
    def _connect(self) -> Steps[None]:
        """Find the device, make its servos hold, and tell the governor where with `hold`."""

    @abstractmethod
    def _cycle(self) -> Steps[None]:
        """Step the governor, send its command and read back. It must yield at least once."""

    @abstractmethod
    def _state(self) -> ArmState:
        """Return the newest state."""

    @abstractmethod
    def _halt(self, joints: Sequence[int]) -> None:
        """Stop these joints, and tell the governor where."""

    @abstractmethod
    def _hold_after_fault(self) -> None:
        """Send whatever leaves the arm still, and as firm as it was."""

    def health(self) -> list[Health]:
        """Return the last known condition of each servo that reports one."""
        return []

    def _send_last_words(self) -> None:  # noqa: B027
        """Send any stop that is still waiting for the line. This alone may block, briefly."""

    def open(self) -> None:
        """Take the port again after `close`, or raise `PortError`."""
        if not self._port.is_open:
            self._port.open()
            self._end_talk(Mode.DISABLED, "call the `enable` service first")

    def close(self) -> None:
        """Release the port. The servos keep holding."""
        if self._connected:
            with contextlib.suppress(PortError):
                self._send_last_words()
        self._end_talk(Mode.DISABLED, "the driver has released its port")
        self._port.close()

    def now(self) -> float:
        """Return steady time [s]."""
        return self._clock()

    def status(self) -> Status:
        """Return the arm's condition."""
        return Status(self._mode, self.MEASURED, self._device, self._message)

    def set_enabled(self, enabled: bool) -> None:
        """Enable the arm, which also clears a fault, or disable it and leave it holding."""
        if not enabled:
            message = "call the `enable` service to move again"
            if self._mode is Mode.STARTING:
                self._end_talk(Mode.DISABLED, message)
            elif self._mode is Mode.ENABLED:
                self.freeze(range(len(self._servos)))
                self._mode, self._message = Mode.DISABLED, message
        elif self._connected:
            self._mode, self._message = Mode.ENABLED, ""
        elif self._talk is None and (self._port.is_open or self._reopen()):
            self._mode, self._message, self._talk = Mode.STARTING, "", self._converse()
            self._serve()

    def read(self) -> ArmState | None:
        """Serve the port, and return the newest state."""
        if self._reopen_at is not None and self.now() >= self._reopen_at:
            self._reopen()
        self._serve()
        return self._state() if self._connected else None

    def write(self, setpoint: Array) -> None:
        """Head for a setpoint, however far, within the limits. Only the newest one counts.

        Raises:
            LimitError: If any position is NaN or outside its limits. None of them is then taken.
        """
        self._governor.check(setpoint)
        if self._mode is Mode.ENABLED:
            self._governor.aim(setpoint, self.now())
            self._serve()

    def preview(self, velocity: Array, travel: Array) -> None:
        """Learn how fast the setpoint moves, and how much farther it is sure to go."""
        if self._mode is Mode.ENABLED:
            self._governor.preview(velocity, travel)

    def halt(self, joints: Sequence[int]) -> None:
        """Stop these joints at once, whatever their acceleration limits."""
        if self._connected:
            with self._faults():
                self._halt(joints)
            self._serve()

    def freeze(self, joints: Sequence[int]) -> None:
        """Keep these joints' commands as they are."""
        self._governor.hold(joints, self._governor.command[list(joints)])

    def _converse(self) -> Steps[None]:
        self._port.try_baud(None)
        self._port.read()
        yield from self._connect()
        self._mode, self._connected = Mode.ENABLED, True
        while True:
            yield from self._cycle()

    def _serve(self) -> None:
        if self._talk is not None:
            with self._faults():
                next(self._talk)

    def _reopen(self) -> bool:
        """Try a lost port. Getting it back sends nothing, and leaves the fault latched."""
        if self._reopen_at is None:
            return False
        try:
            self._port.open()
        except PortError:
            self._reopen_at = self.now() + _REOPEN_GAP
            return False
        self._end_talk(Mode.FAULT, f"{self._device} was lost and is back: call `enable` to go on")
        return True

    def _end_talk(self, mode: Mode, message: str) -> None:
        self._mode, self._message = mode, message
        self._talk, self._connected, self._reopen_at = None, False, None

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        """Turn a failure of the port or the device into a fault, holding the arm if possible."""
        try:
            yield
        except PortError as error:
            if self._connected:
                with contextlib.suppress(PortError):
                    self._hold_after_fault()
            self._end_talk(Mode.FAULT, str(error))
            if isinstance(error, PortLostError):
                self._port.close()  # While it is held, Linux gives a replugged adapter a new name.
                self._reopen_at = self.now() + _REOPEN_GAP
