"""Conversations with a device, written as generators that yield wherever they would wait."""

from collections.abc import Callable, Generator
from typing import TypeVar

_Result = TypeVar("_Result")
Steps = Generator[None, None, _Result]
Clock = Callable[[], float]

_LONGEST_POLL_GAP = 0.02  # s


class Stopwatch:
    """Counts how long a device has kept us waiting, leaving out the host's own stalls."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._polled = clock()
        self._waited = 0.0

    def waited(self) -> float:
        """Return the time so far [s]. Call it at each poll."""
        now = self._clock()
        self._waited += min(now - self._polled, _LONGEST_POLL_GAP)
        self._polled = now
        return self._waited

    def during(self, steps: Steps[_Result]) -> Steps[_Result]:
        """Run part of a conversation, counting each of its waits."""
        while True:
            try:
                next(steps)
            except StopIteration as end:
                return end.value
            yield
            self.waited()
