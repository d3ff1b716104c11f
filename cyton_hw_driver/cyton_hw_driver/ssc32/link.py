"""Questions to the board, one at a time."""

from cyton_hw_driver.errors import PortError
from cyton_hw_driver.hardware.port import Port
from cyton_hw_driver.hardware.waiting import Clock, Steps, Stopwatch
from cyton_hw_driver.ssc32 import protocol

_PROBE_AFTER = 0.035  # s beyond an exchange's own time on the wire.
_VERSION_TIMEOUT = 0.3  # s
_VERSION_LENGTH = 20  # Bytes, about.


class Link:
    """The conversation on a port. Every failure is a `PortError`."""

    def __init__(self, port: Port, clock: Clock, timeout: float) -> None:
        self._port = port
        self._clock = clock
        self._timeout = timeout
        self._version = b""
        self._busy = 0.0  # s that the open question, and whatever was sent after it, take.

    def tell(self, command: bytes) -> None:
        """Send a command that has no reply."""
        self._port.write(command)
        self._busy += self._port.wire_time(len(command))

    def greet(self, baud: int) -> Steps[None]:
        """Check that an SSC-32 is there. If none answers, look for one at the other rates."""
        reply = self._version = yield from self._ask_version()
        if _is_ssc32(reply):
            return
        if reply.endswith(b"\r") and reply.isascii() and reply[:-1].decode().isprintable():
            raise PortError(f"{self._port.path} is not an SSC-32: its version is {reply[:32]!r}")
        for other in protocol.BAUD_RATES:
            if other != baud:
                self._port.try_baud(other)
                if _is_ssc32((yield from self._ask_version())):
                    raise PortError(
                        f"the board on {self._port.path} answers at {other} baud, not {baud}. "
                        f"Set `board: baud` to {other} in the arm file, or move the baud jumpers"
                    )
        raise PortError(
            f"no reply from {self._port}, nor at any other rate. Check the board's power, the "
            "cable, and that this is the right port"
        )

    def ask(self, question: bytes, length: int) -> Steps[bytes]:
        """Send a question, and return its reply of `length` raw bytes.

        When the reply is overdue, the version is asked for too. The board answers in order, so
        that tells a late reply, which is harmless, from a lost one without waiting any longer.
        """
        if stray := self._port.read():
            raise PortError(f"{self._port} sent {len(stray)} bytes where none were due")
        self.tell(question)
        self._busy += self._port.wire_time(length)
        watch, reply, probe = Stopwatch(self._clock), b"", b""
        while len(reply) < length + len(probe) and not (probe and reply.endswith(probe)):
            overdue = watch.waited() - self._busy
            if overdue > self._timeout:
                heard = f"a broken reply, {reply[:32]!r}," if reply else "no reply"
                raise PortError(f"{heard} from {self._port}. Check the board's power and the cable")
            if overdue > _PROBE_AFTER and not probe:
                probe = self._version
                self.tell(protocol.VERSION_QUERY)
                self._busy += self._port.wire_time(len(probe))
            yield
            reply += self._port.read()
        self._busy = 0.0
        reply = reply.removesuffix(probe)
        if len(reply) != length:
            raise PortError(
                f"{self._port} sent {len(reply)} bytes where {length} were due: the line is "
                "noisy, or the board was reset"
            )
        return reply

    def _ask_version(self) -> Steps[bytes]:
        self._port.read()
        self._port.write(protocol.VERSION_QUERY)
        patience = max(_VERSION_TIMEOUT, self._timeout) + self._port.wire_time(_VERSION_LENGTH)
        watch, reply = Stopwatch(self._clock), b""
        while not (_is_ssc32(reply) and reply.endswith(b"\r")) and watch.waited() < patience:
            yield
            reply += self._port.read()
        # Replies to an earlier program's questions may come first.
        return reply[max(reply.upper().rfind(b"SSC"), 0) :]


def _is_ssc32(version: bytes) -> bool:
    return b"SSC32" in version.upper().replace(b"-", b"")
