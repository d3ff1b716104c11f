"""Heavy libraries that few users need, and how to ask for them."""

import importlib
import importlib.util
import os
import subprocess
import sys

from cyton_grasp_planner.errors import InputError

EXTRAS = {
    "convex": ("coacd",),
    "db": ("pyarrow", "duckdb", "distributed", "sklearn"),
    "video": ("cv2",),
}
"""The modules that each extra provides."""

_PACKAGES = {"sklearn": "scikit-learn", "cv2": "opencv-python-headless"}  # Where names differ.


class MissingExtraError(InputError):
    """The work needs an extra that is not installed."""


def require(extra: str, purpose: str) -> None:
    """Call this before importing from an extra. Under `./run`, it installs one that is missing.

    Args:
        extra: A name in `EXTRAS`.
        purpose: What needs it, as the subject of the error's sentence.
    """
    if _installed(extra):
        return
    if run := os.environ.get("CYTON_GRASP_RUN"):
        subprocess.run([run, "install", extra], stdin=subprocess.DEVNULL, stdout=sys.__stderr__)
        importlib.invalidate_caches()
    if not _installed(extra):
        raise MissingExtraError(advice(extra, purpose))


def advice(extra: str, purpose: str) -> str:
    """How to get an extra. For the arguments, see `require`."""
    packages = [_PACKAGES.get(module, module) for module in EXTRAS[extra]]
    return (
        f"{purpose} needs the {extra!r} extra. Run `./run install {extra}` in a checkout, "
        f"or else `pip install {' '.join(packages)}`."
    )


def _installed(extra: str) -> bool:
    return all(importlib.util.find_spec(module) for module in EXTRAS[extra])
