"""The board's 32 outputs, as functions of time."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

CHANNELS = 32
FRAME = 0.02  # s between pulses.
LOG_LENGTH = 20_000  # Entries. Older ones are dropped, so that memory stays level.
_SHORTEST, _LONGEST = 500, 2500  # µs


@dataclass(frozen=True)
class Ramp:
    """One channel's move. It takes a step at the start of each frame after `time`.

    Attributes:
        time: When the board took the command [s].
        channel: The output.
        start: The pulse that it starts from [µs].
        target: The pulse that it ends at [µs].
        duration: Zero for a jump [s].
        dashed: True if the channel had no pulses, so that the board started it from 500 µs.
    """

    time: float
    channel: int
    start: float
    target: float
    duration: float = 0.0
    dashed: bool = False

    def progress(self, now: float) -> float:
        """Return how much of the move is done, from 0 to 1."""
        frames = math.floor(now / FRAME) - math.floor(self.time / FRAME)
        return min(frames * FRAME / self.duration, 1.0) if self.duration else 1.0

    def pulse(self, now: float) -> float:
        """Return the pulse, before rounding to whole microseconds."""
        return self.start + (self.target - self.start) * self.progress(now)


class Outputs:
    """The pulses on every channel. Times are in seconds and pulses in microseconds.

    Attributes:
        offsets: Each channel's `PO` shift.
        log: The latest ramps, oldest first.
    """

    def __init__(self) -> None:
        self.offsets = [0] * CHANNELS
        self.log: deque[Ramp] = deque(maxlen=LOG_LENGTH)
        self._ramps: dict[int, Ramp] = {}
        self._latest: Ramp | None = None

    def pulse(self, channel: int, now: float) -> int:
        """Return the pulse without its offset, or 0 if the channel has none."""
        ramp = self._ramps.get(channel)
        return round(ramp.pulse(now)) if ramp else 0

    def pin_pulse(self, channel: int, now: float) -> int:
        """Return the pulse that a servo receives, or 0 if there is none."""
        pulse = self.pulse(channel, now)
        return pulse and pulse + self.offsets[channel]

    def busy(self, now: float) -> bool:
        """Return whether the latest move's time is still running, even if it was stopped."""
        return self._latest is not None and self._latest.progress(now) < 1

    def move(self, targets: Mapping[int, tuple[int, int]], least_time: float, now: float) -> None:
        """Start channels together, so that they finish together.

        Args:
            targets: By channel, the pulse (0 ends pulses) and the top speed (0 for none) [µs/s].
            least_time: The shortest that the move may take.
            now: The time.
        """
        ends = {}
        duration = least_time
        for channel, (pulse, speed) in targets.items():
            if pulse == 0:
                self.release(channel)
                continue
            ramp = self._ramps.get(channel)
            start = ramp.pulse(now) if ramp else _SHORTEST
            target = min(max(pulse, _SHORTEST), _LONGEST)
            ends[channel] = (start, target)
            if speed:
                duration = max(duration, abs(target - start) / speed)
        for channel, (start, target) in ends.items():
            dashed = duration > 0 and channel not in self._ramps
            self._latest = Ramp(now, channel, start, target, duration, dashed)
            self._ramps[channel] = self._latest
            self.log.append(self._latest)

    def stop(self, channel: int, now: float) -> None:
        """Freeze a channel at its present pulse."""
        if pulse := self.pulse(channel, now):
            self._ramps[channel] = Ramp(now, channel, pulse, pulse)

    def release(self, channel: int) -> None:
        """End a channel's pulses."""
        self._ramps.pop(channel, None)

    def clear(self) -> None:
        """Forget everything but the log, as a loss of power does."""
        self.offsets = [0] * CHANNELS
        self._ramps = {}
        self._latest = None
