"""The driver's errors."""

import difflib
from collections.abc import Iterable


class DriverError(Exception):
    """Base of every error that the driver raises on purpose. Its text is meant for the user."""


class ConfigError(DriverError):
    """An arm file or a start-up parameter is wrong."""


class PortError(DriverError):
    """A serial port cannot be opened, or has stopped working."""


class PortLostError(PortError):
    """A serial port has gone, as it does when its adapter is unplugged."""


class LimitError(DriverError):
    """A position was about to reach the servos although it is outside the limits."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, if one is near, and lists them all."""
    names = list(known)
    nearest = difflib.get_close_matches(name, names, n=1)
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{guess}Known: {', '.join(names)}"
