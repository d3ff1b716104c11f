"""An emulated bus of servos on a serial device."""

from collections.abc import Iterable

from cyton_hw_driver.dynamixel.emulator.bus import Bus
from cyton_hw_driver.dynamixel.emulator.servo import AX_12, MX_28, Servo
from cyton_hw_driver.emulation.terminal import Terminal
from cyton_hw_driver.hardware.servo import Calibration


class Emulator(Terminal):
    """Serves servos at `path` until it is closed.

    Attributes:
        bus: The servos, with their logs, and the wire to them.
    """

    def __init__(self, servos: Iterable[Servo], baud: int = 1_000_000) -> None:
        self.bus = Bus(servos, baud)
        super().__init__(self.bus)


def servos_at_rest(calibration: Calibration) -> list[Servo]:
    """Return an arm's servos, limp in its rest pose: MX-28s, or AX-12s where its ticks say so."""
    return [
        Servo(s.address, AX_12 if s.span[1] < AX_12.ticks else MX_28, s.count(s.joint.rest))
        for s in calibration.servos
    ]


def emulate(calibration: Calibration) -> Emulator:
    """Start the emulator for an arm."""
    return Emulator(servos_at_rest(calibration), calibration.baud)
