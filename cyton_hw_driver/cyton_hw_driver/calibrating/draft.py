"""An arm file being corrected."""

import math
import os
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

import yaml

from cyton_hw_driver import boards
from cyton_hw_driver.config.fields import Fields
from cyton_hw_driver.errors import ConfigError, suggest

_HEADER = "# Saved by `calibrate`. For each servo, pulse or tick = zero + slope * position.\n"
_DIGITS = 7  # Of a limit.


class Draft:
    """A copy of an arm file, which reaches the disk whole or not at all.

    Attributes:
        start: The calibration that it began as.
    """

    def __init__(self, source: Path, output: Path, baud: int | None = None) -> None:
        """Read `source`. Raises `ConfigError` now if `output` could not be saved later."""
        file = Fields.load(source.expanduser())
        self.start = boards.at_baud(boards.read_calibration(file), baud)
        self._values = file.copy_values()
        self._values["board"]["baud"] = self.start.baud
        self._output = Path(os.path.realpath(output.expanduser()))
        if self._output.exists() and not self._output.is_file():
            raise ConfigError(f"{output}: cannot be written: it is not a file")
        if not (self._output.parent.is_dir() and os.access(self._output.parent, os.W_OK)):
            raise ConfigError(f"{output}: cannot be written: its folder is missing or read-only")

    def choose(self, names: Sequence[str] | None) -> list[int]:
        """Return the indices of these joints, or of all."""
        known = self.start.arm.names
        for name in names or ():
            if name not in known:
                raise ConfigError(f"unknown joint {name!r}. {suggest(name, known)}")
        return [index for index, name in enumerate(known) if not names or name in names]

    def correct(self, index: int, zero: float, slope: float, ends: Sequence[float]) -> None:
        """Give a joint a zero, a slope and the counts at the two ends of its range.

        Raises:
            ConfigError: If the driver would refuse the result. Nothing has then changed.
        """
        zero, slope, scale = round(zero, 1), round(slope, 3), 10**_DIGITS
        lower, upper = sorted((count - zero) / slope * scale for count in ends)
        lower, upper = math.ceil(lower) / scale, math.floor(upper) / scale
        values = Fields(self._values, "").copy_values()
        joint = values["joints"][index]
        joint["servo"] |= {"zero": zero, "slope": slope}
        joint |= {"limits": [lower, upper], "rest": min(max(joint["rest"], lower), upper)}
        boards.read_calibration(Fields(values, "the result"))
        self._values = values

    def save(self) -> None:
        """Write the file, or raise `ConfigError` and leave any old one as it was."""
        text = yaml.safe_dump(self._values, sort_keys=False, default_flow_style=None, width=100)
        part = self._output.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with part.open("x", encoding="utf-8") as file:
                file.write(_HEADER + text)
                file.flush()
                os.fsync(file.fileno())
            if self._output.exists():
                shutil.copymode(self._output, part)
            part.replace(self._output)
        except OSError as error:
            raise ConfigError(f"{self._output}: cannot be written: {error.strerror}") from error
        finally:
            part.unlink(missing_ok=True)
