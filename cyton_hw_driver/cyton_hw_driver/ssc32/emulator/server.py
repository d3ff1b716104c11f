"""An emulated board on a serial device."""

from cyton_hw_driver.emulation.terminal import Terminal
from cyton_hw_driver.hardware.servo import Calibration
from cyton_hw_driver.ssc32.emulator.board import Board
from cyton_hw_driver.ssc32.emulator.wire import Wire


class Emulator(Terminal):
    """Serves an SSC-32 at `path` until it is closed.

    Attributes:
        board: The board, with its logs and pulses.
        wire: The line to it.
    """

    def __init__(self, baud: int = 115200) -> None:
        self.board = Board(baud)
        self.wire = Wire(self.board)
        super().__init__(self.wire)


def emulate(calibration: Calibration) -> Emulator:
    """Start the emulator for an arm."""
    return Emulator(calibration.baud)
