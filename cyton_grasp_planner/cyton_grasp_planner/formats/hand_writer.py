"""Writes hand files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.catalog import HAND_SUFFIXES, URDF_SUFFIXES, locate, shipped
from cyton_grasp_planner.formats.files import read_text, write_atomic
from cyton_grasp_planner.formats.hand_file import KEYS, VERSION
from cyton_grasp_planner.formats.xacro_file import split_arguments
from cyton_grasp_planner.formats.yaml_file import MAX_YAML_BYTES, dump_yaml, read_yaml


def write_hand(
    path: Path,
    model: str,
    base_link: str,
    keys: Mapping[str, Any],
    note: str,
    *,
    update: bool = False,
) -> None:
    """Write a hand file. Users edit these, so one that is there and differs raises `InputError`.

    Args:
        path: Where to.
        model: The hand as `load_robot` was given it. Of a hand file, the model and keys carry over.
        base_link: Where the hand begins.
        keys: Plain data for some of the `KEYS`.
        note: A comment for the top.
        update: Replace a file that is there, if it loses nothing but its values for `keys`.
    """
    if path.suffix.lower() not in HAND_SUFFIXES:
        raise InputError(f"{path}: the name of a hand file must end in .yaml")
    (name, arguments), folder, kept = split_arguments(model), Path(), {}
    if Path(name).suffix.lower() in HAND_SUFFIXES:
        folder, kept = Path(name).expanduser().parent, read_yaml(Path(name).expanduser())
        name, arguments = split_arguments(kept["model"])
    if name not in shipped(URDF_SUFFIXES):
        urdf = os.path.abspath(locate(name, "robot", URDF_SUFFIXES, folder))
        near = os.path.relpath(urdf, path.resolve().parent)
        name = urdf if near.startswith("../../") else near
    words = [name, *(f"{key}:={value}" for key, value in arguments.items())]
    fresh = {**keys, "version": VERSION, "model": " ".join(words), "base_link": base_link}
    data = {**kept, **fresh}
    ordered = {key: data[key] for key in KEYS if data.get(key) is not None}
    text = "".join(f"# {line}\n" for line in note.splitlines()) + dump_yaml(ordered)
    if os.path.isfile(path) and path.stat().st_size and read_text(path, MAX_YAML_BYTES) != text:
        if not update or not isinstance(old := read_yaml(path), dict):
            raise InputError(f"{path}: what it holds would be lost; delete it or name another file")
        if lost := [key for key in old if key not in fresh and old[key] != kept.get(key)]:
            raise InputError(f"{path}: its {lost[0]!r} would be lost; name another file")
    write_atomic(path, text)
