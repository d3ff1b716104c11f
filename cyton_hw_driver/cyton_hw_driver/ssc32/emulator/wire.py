"""The serial line to the board: every byte takes its time, in both directions."""

import math
import re
from collections import deque

from cyton_hw_driver.ssc32.emulator.board import Board

_BITS_PER_BYTE = 10  # 8N1
_REPLY_DELAY = 600e-6  # s from a command's end to the start of its reply.
_REPLY_GAP = 70e-6  # s between a reply's bytes.


class Wire:
    """A board as the host sees it. It has no clock: callers supply the time [s].

    Attributes:
        board: The board at the far end.
        baud: Its rate.
        bytes_sent: How many bytes the host has sent, ever.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self.baud = board.baud
        self.bytes_sent = 0
        self._byte_time = _BITS_PER_BYTE / board.baud
        self._to_board: deque[tuple[float, bytes]] = deque()
        self._to_host: deque[tuple[float, int]] = deque()
        self._to_board_free = self._to_host_free = -math.inf

    def send(self, data: bytes, now: float) -> None:
        """Queue bytes from the host, behind those that are still on their way."""
        self.bytes_sent += len(data)
        for piece in re.findall(rb"[^\r]*\r|[^\r]+", data):
            self._to_board_free = max(self._to_board_free, now) + len(piece) * self._byte_time
            self._to_board.append((self._to_board_free, piece))

    def receive(self, now: float) -> bytes:
        """Let the board run what has reached it by `now`, and return what has come back."""
        while self._to_board and self._to_board[0][0] <= now:
            arrival, piece = self._to_board.popleft()
            for byte in self.board.feed(piece, arrival):
                start = max(self._to_host_free + _REPLY_GAP, arrival + _REPLY_DELAY)
                self._to_host_free = start + self._byte_time
                self._to_host.append((self._to_host_free, byte))
        arrived = bytearray()
        while self._to_host and self._to_host[0][0] <= now:
            arrived.append(self._to_host.popleft()[1])
        return bytes(arrived)

    def next_arrival(self) -> float | None:
        """Return when `receive` next has work to do, or None if the line is idle."""
        return min(
            (queue[0][0] for queue in (self._to_board, self._to_host) if queue), default=None
        )

    def backlog(self, now: float) -> float:
        """Return how long the bytes now queued, in either direction, will take."""
        return max(self._to_board_free - now, self._to_host_free - now, 0.0)
