"""What the driver knows about one servo's pulse."""

from cyton_hw_driver.errors import PortError
from cyton_hw_driver.ssc32.calibration import Servo
from cyton_hw_driver.ssc32.protocol import PULSE_STEP


class Channel:
    """A servo's setpoint, the pulse sent for it, and the pulse that the board reports [µs].

    The board reports in steps of 10 µs, or about 0.02 rad. A report that agrees with the pulse
    sent is taken to confirm it exactly; any other stands for the middle of its step.

    Attributes:
        servo: Its calibration.
        setpoint: Where the joint should be, always within its limits.
        reported: The best estimate of the pulse that the board is sending.
    """

    def __init__(self, servo: Servo, count: int) -> None:
        """Start at the pulse that the board reports as `count`, or at rest if that is 0."""
        self.servo = servo
        self.setpoint = servo.joint.rest
        self._sent = servo.pulse(self.setpoint)
        self.reported = self._estimate(count) if count else self._sent
        self._sent = self.reported
        self._hold()
        self._band = (self.reported, self.reported)  # What the next report can truly say.
        self._stale = False  # A STOP has left the board at some pulse other than `_sent`.
        self._frozen = False  # It was stopped, and no report has said where yet.
        self._asked_since_stop = False

    def aim(self, setpoint: float) -> None:
        """Take a new setpoint."""
        if setpoint != self.setpoint:
            self.setpoint, self._frozen = setpoint, False

    def take_move(self) -> int | None:
        """Return the pulse to send now, if there is one, and count it as sent."""
        pulse = self.servo.pulse(self.setpoint)
        if self._frozen or (pulse == self._sent and not self._stale):
            return None
        self._sent, self._stale = pulse, False
        self._band = (min(self._band[0], pulse), max(self._band[1], pulse))
        return pulse

    def note_stop(self) -> None:
        """Record a STOP. The first report asked for after it becomes the setpoint."""
        self._stale = self._frozen = True
        self._asked_since_stop = False

    def note_query(self) -> None:
        """Record that a report has been asked for."""
        self._asked_since_stop = True

    def note_report(self, count: int) -> None:
        """Take the board's report.

        Raises:
            PortError: If no command of ours can explain it.
        """
        place = f"{self.servo.joint.name} (channel {self.servo.channel})"
        if count == 0:
            raise PortError(f"the board reports no pulses for {place}")
        low, high = self._band
        if not low - 2 * PULSE_STEP < count * PULSE_STEP < high + 2 * PULSE_STEP:
            raise PortError(
                f"the board reports {count * PULSE_STEP} µs for {place} after being sent "
                f"{self._sent} µs: the line is noisy, or another program is writing to it"
            )
        self.reported = self._estimate(count)
        self._band = (min(self.reported, self._sent), max(self.reported, self._sent))
        if self._frozen and self._asked_since_stop:
            self._frozen = False
            self._hold()

    def _hold(self) -> None:
        low, high = self.servo.pulse_limits
        self.setpoint = self.servo.position(min(max(self.reported, low), high))

    def _estimate(self, count: int) -> int:
        # Whether the board rounds down or to the nearest step is not documented.
        if count in (self._sent // PULSE_STEP, (self._sent + PULSE_STEP // 2) // PULSE_STEP):
            return self._sent
        middle = count * PULSE_STEP + PULSE_STEP // 2
        low, high = self.servo.pulse_limits
        within = min(max(middle, low), high)
        return within if abs(within - middle) <= PULSE_STEP // 2 else middle
