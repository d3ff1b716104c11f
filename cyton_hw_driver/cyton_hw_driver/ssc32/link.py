"""A serial port to the board, with one question open at a time. Nothing here waits."""

import errno
from collections.abc import Callable

import serial

from cyton_hw_driver.errors import PortError

_REPLY_TIMEOUT = 0.5  # s, beyond the question's own time on the wire.
_LONGEST_POLL_GAP = 0.05  # s. A longer gap is the host's own stall, and not held against the board.
_BITS_PER_BYTE = 10  # 8N1
_OPEN_HINTS = {
    errno.ENOENT: "it does not exist. Is the cable in? `ls /dev/serial/by-id` lists USB ports, "
    "and `port:=emulator` needs none",
    errno.EACCES: "permission denied. Join the port's group, usually with "
    "`sudo usermod -aG dialout $USER`, and log in again",
    errno.EBUSY: "another program is using it",
    errno.EAGAIN: "another program is using it",
}


class Link:
    """An open port. Opening it sends nothing. Every failure is a `PortError`."""

    def __init__(self, path: str, baud: int, clock: Callable[[], float]) -> None:
        try:
            self._port = serial.Serial(path, baud, timeout=0, write_timeout=0, exclusive=True)
        except OSError as error:
            reason = _OPEN_HINTS.get(error.errno or 0, f"it is not a serial port ({error})")
            raise PortError(f"cannot open the port {path!r}: {reason}") from error
        self._clock = clock
        self._name = f"{path} at {baud} baud"
        self._byte_time = _BITS_PER_BYTE / baud
        self._length: int | None = None
        self._reply = b""
        self._patience = self._polled = 0.0

    def close(self) -> None:
        """Release the port."""
        self._port.close()

    def wire_time(self, data: bytes) -> float:
        """Return how long `data` takes to send [s]."""
        return len(data) * self._byte_time

    def tell(self, command: bytes) -> None:
        """Send a command that has no reply."""
        try:
            written = self._port.write(command)
        except OSError as error:
            raise PortError(f"lost {self._name}: {error}") from error
        if written != len(command):
            raise PortError(f"{self._name} takes no more bytes")
        self._patience += self.wire_time(command)

    def ask(self, question: bytes, length: int | None) -> None:
        """Send a question whose reply is `length` raw bytes or, if None, text up to a CR."""
        self._length, self._reply = length, b""
        self._patience, self._polled = _REPLY_TIMEOUT, self._clock()
        self.tell(question)

    def discard_input(self) -> None:
        """Drop whatever has arrived so far."""
        self._read()

    def poll(self) -> bytes | None:
        """Return the reply to the open question, or None if it is still on its way."""
        self._reply += self._read()
        reply, length = self._reply, self._length
        if length is not None and len(reply) > length:
            raise PortError(f"{self._name} sent {len(reply)} bytes where {length} were due")
        if reply.endswith(b"\r") if length is None else len(reply) == length:
            return reply
        now = self._clock()
        self._patience -= min(now - self._polled, _LONGEST_POLL_GAP)
        self._polled = now
        if self._patience < 0:
            heard = f"a broken reply, {reply[:32]!r}," if reply else "no reply"
            raise PortError(
                f"{heard} from {self._name}. Check the board's power, the cable, and that its baud "
                "jumpers match `board: baud` in the calibration file"
            )
        return None

    def _read(self) -> bytes:
        try:
            return self._port.read(4096)
        except OSError as error:
            raise PortError(f"lost {self._name}: {error}") from error
