"""What the driver knows about one servo's pulse."""

import math

from cyton_hw_driver.errors import PortError
from cyton_hw_driver.hardware.servo import Servo
from cyton_hw_driver.ssc32.protocol import PULSE_STEP

_NOISE = "the line is noisy, or another program is writing to it"


class Channel:
    """The pulse sent to a servo, and the pulse that the board reports [µs].

    The board reports in steps of 10 µs, or about 0.02 rad. A report that agrees with the pulse
    sent is taken to confirm it exactly; any other stands for the middle of its step.

    Attributes:
        servo: Its calibration.
        speed: Its speed limit [µs/s]. Never 0, which the board takes for no limit.
        sent: Where the board was last told to go, or was found to be.
        reported: The best estimate of the pulse that the board is sending.
        due: When the ramp to `sent` must have ended [s]. Infinite until the board has the move.
        stopped: Whether it was sent a STOP, and no report has said where that left it.
    """

    def __init__(self, servo: Servo, count: int) -> None:
        """Start at the pulse that the board reports as `count`, or at rest if that is 0."""
        self.servo = servo
        self.speed = max(math.floor(min(servo.max_speed, 65535)), 1)
        self.sent = servo.count(servo.joint.rest)
        self.sent = self.reported = self._estimate(count) if count else self.sent
        self.due = math.inf
        self.stopped = False
        self._exact = True  # Whether the board was given `sent`, and not stopped short of it.
        self._band = _counts_between(count or self.sent // PULSE_STEP, self.sent)

    @property
    def gap(self) -> int:
        """How far the ramp had to go, at the last report [µs]."""
        return abs(self.sent - self.reported)

    def needs(self, pulse: int, *, moving: bool) -> bool:
        """Return whether this pulse must be sent, given whether its joint is meant to move."""
        return not self.stopped and (pulse != self.sent or (moving and not self._exact))

    def note_move(self, pulse: int) -> None:
        """Record a move."""
        self.sent, self.due, self._exact = pulse, math.inf, True
        self._band = (
            _counts_between(self._band[0], pulse)[0],
            _counts_between(self._band[1], pulse)[1],
        )

    def note_report(self, count: int, asked: float, *, after_stop: bool) -> None:
        """Take the board's answer to a query sent at time `asked`, after any STOP or not.

        Raises:
            PortError: If no command of ours can explain it.
        """
        place = f"{self.servo.joint.name} (channel {self.servo.address})"
        if count == 0:
            raise PortError(f"the board reports no pulses for {place}: {_NOISE}")
        low, high = self._band
        self.reported = self._estimate(count)
        late = asked >= self.due and self.gap > 0 and not self.stopped
        if late or not low <= count <= high:
            raise PortError(
                f"the board reports {count * PULSE_STEP} µs for {place} after being sent "
                f"{self.sent} µs: {_NOISE}"
            )
        if after_stop:
            self.sent, self.stopped, self._exact = self.reported, False, False
        self._band = _counts_between(count, self.sent)

    def _estimate(self, count: int) -> int:
        # Whether the board rounds down or to the nearest step is not documented.
        if count in (self.sent // PULSE_STEP, (self.sent + PULSE_STEP // 2) // PULSE_STEP):
            return self.sent
        middle = count * PULSE_STEP + PULSE_STEP // 2 - 1
        low, high = self.servo.limits
        within = min(max(middle, low), high)
        return within if within // PULSE_STEP == count else middle


def _counts_between(count: int, pulse: int) -> tuple[int, int]:
    """Return the lowest and highest report that a ramp from `count` to `pulse` can give."""
    return min(count, pulse // PULSE_STEP), max(count, (pulse + PULSE_STEP // 2) // PULSE_STEP)
