"""Emulate a servo board on a serial device, whose path is the first line printed."""

import argparse
import signal
import sys
import time

from cyton_hw_driver.ssc32.protocol import BAUD_RATES

_SIGNALS = {signal.SIGINT, signal.SIGTERM}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("board", choices=["ssc32"], help="the board to emulate")
    parser.add_argument(
        "--baud",
        type=int,
        choices=BAUD_RATES,
        default=115200,
        help="the line's speed (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    """Serve the board until SIGINT or SIGTERM."""
    from cyton_hw_driver.ssc32.emulator.server import Emulator

    received: list[int] = []
    for number in _SIGNALS:
        signal.signal(number, lambda number, _frame: received.append(number))
    with Emulator(args.baud) as emulator:
        print(emulator.path, flush=True)
        print(f"An SSC-32 at {args.baud} baud. Ctrl-C ends it.", file=sys.stderr)
        while not received:
            time.sleep(0.1)
    for number in _SIGNALS:  # A second signal must not kill the interpreter as it exits.
        signal.signal(number, signal.SIG_IGN)
    return 0


def main() -> int:
    """Run as a script, where `cyton-grasp` is not installed."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    return run(parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
