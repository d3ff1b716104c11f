"""An emulated device behind a pseudo-terminal, which any program can open as a serial port."""

import contextlib
import fcntl
import os
import select
import struct
import threading
import time
import tty
from typing import Any, Protocol, Self

from cyton_hw_driver.emulation.uart import misread

_SHORTEST_SLEEP = 1e-3  # s. Waking for each byte would cost more than it adds; USB batches too.
_LONGEST_BACKLOG = 1.0  # s. Past this, bytes wait in the terminal, whose writer then blocks.
# Linux's `termios2`, which unlike `termios` holds any rate: flags, control characters, two rates.
_SETTINGS = struct.Struct("4I20s2I")
_GET_SETTINGS, _SET_SETTINGS = 0x802C542A, 0x402C542B
_RATE_BITS, _ANY_RATE = 0o010017, 0o010000


class Line(Protocol):
    """A device with the wire to it, as the host sees it. Callers supply the time [s]."""

    baud: int

    def send(self, data: bytes, now: float) -> None:
        """Queue bytes from the host, behind those that are still on their way."""

    def receive(self, now: float) -> bytes:
        """Let the device run what has reached it by `now`, and return what has come back."""

    def next_arrival(self) -> float | None:
        """Return when `receive` next has work to do, or None if the line is idle."""

    def backlog(self, now: float) -> float:
        """Return how long the bytes now queued, in either direction, will take."""


class Terminal:
    """Serves a line on a thread of its own, by `time.monotonic`, until it is closed.

    A client that sets the wrong baud rate has its bytes misread, in both directions.

    Attributes:
        path: The serial device to open.
    """

    def __init__(self, line: Line) -> None:
        self._line = line
        # Keeping the device's end open lets clients come and go without hanging the terminal up.
        self._master, self._device = os.openpty()
        tty.setraw(self._device)
        settings = list(self._settings())
        settings[2] = settings[2] & ~_RATE_BITS | _ANY_RATE
        fcntl.ioctl(self._device, _SET_SETTINGS, _SETTINGS.pack(*settings[:5], *[line.baud] * 2))
        os.set_blocking(self._master, False)
        self.path = os.ttyname(self._device)
        self._closing, self._close = os.pipe()
        self._thread = threading.Thread(target=self._serve, name="emulator", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove the device, as pulling its plug would."""
        if self._thread.is_alive():
            os.write(self._close, b"\0")
            self._thread.join()
            for descriptor in (self._master, self._device, self._closing, self._close):
                os.close(descriptor)

    def _settings(self) -> tuple[Any, ...]:
        return _SETTINGS.unpack(fcntl.ioctl(self._device, _GET_SETTINGS, bytes(_SETTINGS.size)))

    def _serve(self) -> None:
        line = self._line
        client_baud = line.baud
        while True:
            now = time.monotonic()
            if reply := line.receive(now):
                with contextlib.suppress(BlockingIOError):  # Nobody is reading: the bytes are lost.
                    os.write(self._master, misread(reply, line.baud, client_baud))
            arrival = line.next_arrival()
            sleep = None if arrival is None else max(arrival - now, _SHORTEST_SLEEP)
            watched = [self._closing]
            if line.backlog(now) < _LONGEST_BACKLOG:
                watched.append(self._master)
            ready, _, _ = select.select(watched, [], [], sleep)
            if self._closing in ready:
                return
            if ready:
                client_baud = self._settings()[-1] or line.baud
                data = misread(os.read(self._master, 1024), client_baud, line.baud)
                line.send(data, time.monotonic())
