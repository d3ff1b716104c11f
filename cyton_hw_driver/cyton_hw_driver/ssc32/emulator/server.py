"""An emulated board behind a pseudo-terminal, which any program can open as a serial port."""

import contextlib
import os
import select
import threading
import time
import tty
from typing import Self

from cyton_hw_driver.ssc32.emulator.board import Board
from cyton_hw_driver.ssc32.emulator.wire import Wire

_SHORTEST_SLEEP = 1e-3  # s. Waking for each byte would cost more than it adds; USB batches too.
_LONGEST_BACKLOG = 1.0  # s. Past this, bytes wait in the terminal, whose writer then blocks.


class Emulator:
    """Serves a board on a thread of its own, by `time.monotonic`, until it is closed.

    Attributes:
        path: The serial device to open.
        board: The board, with its logs and pulses.
        wire: The line to it.
    """

    def __init__(self, baud: int = 115200) -> None:
        self.board = Board(baud)
        self.wire = Wire(self.board)
        # Keeping the device's end open lets clients come and go without hanging the terminal up.
        self._master, self._device = os.openpty()
        tty.setraw(self._device)
        os.set_blocking(self._master, False)
        self.path = os.ttyname(self._device)
        self._closing, self._close = os.pipe()
        self._thread = threading.Thread(target=self._serve, name="ssc32-emulator", daemon=True)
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

    def _serve(self) -> None:
        while True:
            now = time.monotonic()
            if reply := self.wire.receive(now):
                with contextlib.suppress(BlockingIOError):  # Nobody is reading: the bytes are lost.
                    os.write(self._master, reply)
            arrival = self.wire.next_arrival()
            sleep = None if arrival is None else max(arrival - now, _SHORTEST_SLEEP)
            watched = [self._closing]
            if self.wire.backlog(now) < _LONGEST_BACKLOG:
                watched.append(self._master)
            ready, _, _ = select.select(watched, [], [], sleep)
            if self._closing in ready:
                return
            if ready:
                self.wire.send(os.read(self._master, 1024), time.monotonic())
