"""The SSC-32 commands that the driver sends. Pulses are in microseconds."""

from collections.abc import Iterable

BAUD_RATES = (2400, 9600, 38400, 115200)
CHANNELS = range(32)
SHORTEST_PULSE, LONGEST_PULSE = 500, 2500
FRAME = 0.02  # s between pulses.
PULSE_STEP = 10  # µs in one count of the reply to `QP`.

# This drops an unfinished line such as "#0P15", which a bare carriage return would run.
ESCAPE = b"\x1b"
VERSION_QUERY = ESCAPE + b"VER\r"


def jump(targets: Iterable[tuple[int, int]]) -> bytes:
    """Set each (channel, pulse) at once. This is the only safe way to start a channel's pulses."""
    return b"".join(b"#%dP%d" % target for target in targets) + b"\r"


def move(targets: Iterable[tuple[int, int, int]], duration: float) -> bytes:
    """Ramp to each (channel, pulse, top speed [µs/s]) together, in `duration` [s] or longer.

    On a channel without pulses, the board would dash to 500 µs and ramp from there.
    """
    channels = b"".join(b"#%dP%dS%d" % target for target in targets)
    return channels + b"T%d\r" % round(duration * 1000)


def stop(channels: Iterable[int]) -> bytes:
    """Freeze channels at their present pulses."""
    return b"".join(b"STOP%d\r" % channel for channel in channels)


def release(channels: Iterable[int]) -> bytes:
    """End channels' pulses, which leaves their servos limp."""
    return b"".join(b"#%dL" % channel for channel in channels) + b"\r"


def pulse_query(channels: Iterable[int]) -> bytes:
    """Ask for one raw byte a channel: its pulse in `PULSE_STEP`s, or 0 if it has none."""
    return b"".join(b"QP%d" % channel for channel in channels) + b"\r"
