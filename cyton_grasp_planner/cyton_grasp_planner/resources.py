"""Where the shipped models and worlds are, however the package was installed."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def models_dir() -> Path:
    """Return the folder of shipped robots, hands and bodies."""
    return _shipped("models")


def worlds_dir() -> Path:
    """Return the folder of shipped worlds."""
    return _shipped("worlds")


def _shipped(name: str) -> Path:
    """Return an install's copy of a top-level folder, or else the checkout's own."""
    installed = _PACKAGE / "share" / name
    return installed if installed.is_dir() else _PACKAGE.parents[1] / name
