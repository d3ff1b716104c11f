"""Places in files: for errors, for warnings, and for the names of other files."""

import logging
import os
from pathlib import Path
from typing import NamedTuple

from cyton_grasp_planner.errors import InputError

_LOG = logging.getLogger(__name__)


class Place(NamedTuple):
    """A line of a file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}: line {self.line}" if self.file else f"line {self.line}"

    def error(self, message: str) -> InputError:
        """An error here, for the caller to raise."""
        return InputError(f"{self}: {message}")

    def warn(self, message: str) -> None:
        """Log a warning, which goes to standard error unless logging is set up otherwise."""
        _LOG.warning("warning: %s: %s", self, message)

    def find(self, name: str, *folders: Path) -> Path:
        """The file that is named here, in the first folder that has it.

        Names from Windows may have backslashes, and letters in another case.

        Raises:
            InputError: There is no such file.
        """
        if not name or "\0" in name:
            raise self.error(f"{name!r} is not a file name")
        for folder in folders:
            for spelling in (name, name.replace("\\", "/")):
                if os.path.isfile(folder / spelling):
                    return folder / spelling
        for folder in folders:
            if path := _in_any_case(folder, Path(name.replace("\\", "/"))):
                self.warn(f"there is no {name!r}, so {path.name!r} is read, which differs in case")
                return path
        looked = ", ".join(dict.fromkeys(os.path.abspath(folder) for folder in folders))
        raise self.error(f"no such file {name[:200]!r}; looked in {looked}")


def _in_any_case(folder: Path, name: Path) -> Path | None:
    for part in name.parts:
        if os.path.exists(folder / part):
            folder /= part
            continue
        try:
            matches = [entry for entry in os.listdir(folder) if entry.lower() == part.lower()]
        except OSError:
            return None
        if len(matches) != 1:
            return None
        folder /= matches[0]
    return folder if os.path.isfile(folder) else None
