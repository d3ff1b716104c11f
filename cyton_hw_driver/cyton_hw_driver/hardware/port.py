"""A locked serial port that never waits."""

import contextlib
import errno
import fcntl
import os
import termios

import serial

from cyton_hw_driver.errors import PortError, PortLostError

_BITS_PER_BYTE = 10  # 8N1
_PSEUDO_TERMINALS = range(136, 144)  # Linux's major device numbers.
_OPEN_HINTS = {
    errno.ENOENT: "it does not exist. Is the cable in? `ls /dev/serial/by-id` lists USB ports, "
    "and `port:=emulator` needs none",
    errno.EACCES: "permission denied. Join the port's group, usually with "
    "`sudo usermod -aG dialout $USER`, and log in again",
    errno.EBUSY: "another program is using it",
    errno.EAGAIN: "another program is using it",
}


class Port:
    """A serial device. Opening it sends nothing, and every failure is a `PortError`.

    Attributes:
        path: The device.
        emulated: Whether it is a pseudo-terminal, with a program at its far end.
    """

    def __init__(self, path: str, baud: int) -> None:
        """Open the device."""
        self.path = path
        self.emulated = False
        self._baud = baud
        self._serial = serial.Serial(None, baud, timeout=0, write_timeout=0, exclusive=True)
        self.open()

    def __str__(self) -> str:
        return f"{self.path} at {self._baud} baud"

    @property
    def is_open(self) -> bool:
        """Whether this process holds the device."""
        return self._serial.is_open

    def open(self) -> None:
        """Open and lock the device, unless it is open."""
        if self.is_open:
            return
        try:
            self._serial.port, self._serial.baudrate = self.path, self._baud
            self._serial.open()
            descriptor = self._serial.fileno()
            self.emulated = os.major(os.fstat(descriptor).st_rdev) in _PSEUDO_TERMINALS
            if not self.emulated:  # On a pseudo-terminal, the flag would outlive a killed driver.
                fcntl.ioctl(descriptor, termios.TIOCEXCL)  # Bars programs that ignore the lock.
        except (OSError, termios.error, ValueError) as error:
            self.close()
            number = getattr(error, "errno", None) or 0
            reason = _OPEN_HINTS.get(number, f"it is not a serial port ({error})")
            raise PortError(f"cannot open the port {self.path!r}: {reason}") from error
        with contextlib.suppress(ValueError):  # An FTDI adapter otherwise holds replies for 16 ms.
            self._serial.set_low_latency_mode(True)

    def close(self) -> None:
        """Release the device."""
        with contextlib.suppress(OSError):
            self._serial.close()

    def try_baud(self, baud: int | None) -> None:
        """Talk at another rate for a while or, given None, at the proper one again."""
        try:
            self._serial.baudrate = baud or self._baud
        except (OSError, termios.error, ValueError) as error:
            raise PortLostError(f"lost {self}: {error}") from error

    def wire_time(self, count: int) -> float:
        """Return how long so many bytes take [s]."""
        return count * _BITS_PER_BYTE / self._serial.baudrate

    def write(self, data: bytes) -> None:
        """Send bytes."""
        try:
            written = self._serial.write(data)
        except OSError as error:
            raise PortLostError(f"lost {self}: {error}") from error
        if written != len(data):
            raise PortLostError(f"{self} takes no more bytes")

    def read(self) -> bytes:
        """Return whatever has arrived."""
        try:
            return self._serial.read(4096)
        except OSError as error:
            raise PortLostError(f"lost {self}: {error}") from error
