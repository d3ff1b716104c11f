"""The kinds of board that the driver knows, and the arm files that name them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from cyton_hw_driver.config.arm import DEFAULT_ARM_FILE, read_arm
from cyton_hw_driver.config.fields import Fields
from cyton_hw_driver.emulation.terminal import Terminal
from cyton_hw_driver.errors import ConfigError, suggest
from cyton_hw_driver.hardware.backend import SerialBackend
from cyton_hw_driver.hardware.servo import Calibration, read_servos


@dataclass(frozen=True)
class _Board:
    """Where a kind of board is implemented, as `module:name`. An arm needs only its own SDK."""

    backend: str
    emulator: str


_BOARDS = {
    "ssc32": _Board("ssc32.backend:Ssc32Backend", "ssc32.emulator.server:emulate"),
    "dynamixel": _Board("dynamixel.backend:DynamixelBackend", "dynamixel.emulator.server:emulate"),
}
BOARD_TYPES = tuple(_BOARDS)


def shipped_arms() -> dict[str, Path]:
    """Return the arm files that come with the driver, by name."""
    return {path.stem: path for path in sorted(DEFAULT_ARM_FILE.parent.glob("*.yaml"))}


def arm_file(name: str) -> Path:
    """Return a shipped arm's file, or raise `ConfigError`."""
    arms = shipped_arms()
    if name not in arms:
        raise ConfigError(f"the arm {name!r} is unknown. {suggest(name, arms)}")
    return arms[name]


def load_calibration(path: Path | str = DEFAULT_ARM_FILE) -> Calibration:
    """Read a whole arm file; by default, the Cyton Alpha's.

    Raises:
        ConfigError: If the file cannot be read, or a field is missing, unknown or out of range.
    """
    return read_calibration(Fields.load(Path(path).expanduser()))


def read_calibration(file: Fields) -> Calibration:
    """Read an arm file that is already parsed."""
    arm = read_arm(file)
    board = file.section("board")
    board.allow_only("type", "baud")
    kind = board.choice("type", BOARD_TYPES)
    backend = backend_class(kind)
    if (baud := board.integer("baud")) not in backend.BAUD_RATES:
        board.fail("baud", f"the board takes one of {backend.BAUD_RATES}, not {baud}")
    servos = read_servos(file, arm, backend.read_servo, backend.ADDRESS_KEY)
    return Calibration(arm, kind, baud, servos)


def at_baud(calibration: Calibration, baud: int | None) -> Calibration:
    """Return the calibration at another baud rate, if one is given, or raise `ConfigError`."""
    rates = backend_class(calibration.board).BAUD_RATES
    if baud and baud not in rates:
        raise ConfigError(f"baud is {baud}; this arm takes one of {rates}")
    return replace(calibration, baud=baud or calibration.baud)


def backend_class(board: str) -> type[SerialBackend]:
    """Return the back end for a kind of board."""
    return _find(_BOARDS[board].backend)


def start_emulator(calibration: Calibration) -> Terminal:
    """Start serving an emulator of this arm, just powered on."""
    emulate: Callable[[Calibration], Terminal] = _find(_BOARDS[calibration.board].emulator)
    return emulate(calibration)


def _find(place: str) -> Any:
    module, _, name = place.partition(":")
    try:
        return getattr(import_module(f"{__package__}.{module}"), name)
    except ModuleNotFoundError as error:
        raise ConfigError(f"this arm needs the Python package {error.name}") from error
