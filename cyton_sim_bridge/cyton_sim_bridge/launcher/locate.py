"""Find executables and shipped files, in a checkout, a wheel or a colcon install."""

import os
import sys
from pathlib import Path

from cyton_grasp_planner.errors import InputError

_PACKAGE = "cyton_sim_bridge"
_CHECKOUT = Path(__file__).resolve().parents[3]
_SUFFIX = ".launch.xml"


def executable(package: str, name: str) -> Path:
    """Return the program that `ros2 run package name` would start."""
    path = _prefix(package) / "lib" / package / name
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise InputError(f"ROS package '{package}' has no executable '{name}'")
    return path


def launch_file(name: str) -> Path:
    """Return the launch file at a path, or the shipped one with that name, such as `demo`."""
    if Path(name).is_file():
        return Path(name)
    shipped = {path.name: path for path in _shipped("launch").glob(f"*{_SUFFIX}")}
    key = name.removeprefix("launch/").removesuffix(_SUFFIX) + _SUFFIX
    if key not in shipped:
        known = ", ".join(sorted(each.removesuffix(_SUFFIX) for each in shipped))
        raise InputError(f"no launch file '{name}': give a path, or one of {known}")
    return shipped[key]


def loopback_profile() -> Path:
    """Return where the Fast DDS profile for loopback should be."""
    return _shipped("packaging/loopback.xml")


def _shipped(path_in_checkout: str) -> Path:
    if (_CHECKOUT / _PACKAGE / "package.xml").is_file():
        return _CHECKOUT / path_in_checkout
    return _prefix(_PACKAGE) / "share" / _PACKAGE / Path(path_in_checkout).name


def _prefix(package: str) -> Path:
    """Look a package up in the ament index. Wheels put theirs in the Python environment."""
    for prefix in [sys.prefix, *os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)]:
        if prefix and Path(prefix, "share/ament_index/resource_index/packages", package).is_file():
            return Path(prefix)
    raise InputError(f"ROS package '{package}' is not installed, or its workspace is not sourced")
