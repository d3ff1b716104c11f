"""Arguments that several commands declare, parse or check alike."""

import argparse
import math
import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from cyton_grasp_planner.errors import InputError

if TYPE_CHECKING:
    from cyton_grasp_planner.model.world import World

_BAG_PARTS = (".mcap", ".db3", ".bag", ".zstd", "metadata.yaml", ".marks.json")


def add_units_flag(parser: "argparse._ActionsContainer", help: str) -> None:
    """Declare `--units`. Importing its choices from `formats.meshes` would slow every start."""
    parser.add_argument("--units", choices=("m", "cm", "mm", "in"), help=help)


def add_network_flag(parser: "argparse._ActionsContainer") -> None:
    """Declare `--network`."""
    parser.add_argument(
        "--network",
        action="store_true",
        help="use your own ROS network settings; by default all traffic stays on this machine",
    )


def positive(text: str) -> float:
    """An argument that is a number above zero."""
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return value


def seconds(text: str) -> float:
    """An argument that is a time of zero or more."""
    if not 0 <= (value := float(text)) < 1e9:
        raise argparse.ArgumentTypeError(f"{text} is not a number of seconds")
    return value


def finite_numbers(text: str) -> list[float]:
    """The numbers between commas; none at all if any word is not a finite number."""
    try:
        values = [float(word) for word in text.split(",")]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def number_list(text: str, what: str) -> list[float]:
    """The numbers between commas; raises `InputError`, in which `what` names the wrong word."""
    from cyton_grasp_planner.formats.fields import to_number

    return [to_number(word, what) for word in text.split(",")]


def json_argument(text: str, name: str) -> tuple[Any, str]:
    """What JSON text or its file holds, and what errors should call it: `name`, or the file."""
    from cyton_grasp_planner.formats.files import parse_json, read_json

    if text.lstrip().startswith(("[", "{")) and not os.path.exists(text):
        return parse_json(text, name), name
    return read_json(text), text


def load_arm_world(name: str) -> "World":
    """A world, or one that has only the robot of this name; raises `InputError` for a body."""
    from cyton_grasp_planner.formats.load import load_model
    from cyton_grasp_planner.model.robot import Robot
    from cyton_grasp_planner.model.world import PlacedRobot, World

    model = load_model(name, visuals=False)
    if isinstance(model, Robot):
        return World((PlacedRobot("arm", model),))
    if not isinstance(model, World):
        raise InputError(f"{name} is a body; give a world or an arm")
    return model


def check_output(path: str | None, *inputs: str | None, kind: str = "") -> None:
    """Refuse a file that could not be written, or is a model, a bag or an input, before any work.

    Given the `kind` that is to be written, such as "grasps", our other formats are refused too.
    """
    from cyton_grasp_planner.formats.catalog import BODY_SUFFIXES

    if not path:
        return
    if os.path.isdir(path):
        raise InputError(f"{path}: it is a folder; name a file")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError(f"{path}: its folder does not exist")
    if path.lower().endswith(_BAG_PARTS):
        raise InputError(f"{path}: that name is for a part of a bag; name another file")
    if not os.path.isfile(path):
        return
    if any(each and os.path.isfile(each) and os.path.samefile(path, each) for each in inputs):
        raise InputError(f"{path}: this command reads it, so name another file for the output")
    if path.lower().endswith(BODY_SUFFIXES):
        raise InputError(f"{path}: it is a model, which would be lost; name another file")
    if kind and (found := _kind_of(path)) not in ("", kind):
        raise InputError(f"{path}: it holds other data ({found}); name another file")


def _kind_of(path: str) -> str:
    """Which of our formats a file seems to have, or ""."""
    with suppress(OSError), open(path, errors="replace") as file:
        if named := re.search(r'"format":\s*"cyton-grasp/([\w-]+)"', head := file.read(4096)):
            return named[1]
        if head.startswith("PAR1"):
            return "Parquet"
        return "YAML" if head and path.lower().endswith((".yaml", ".yml")) else ""
    return ""
