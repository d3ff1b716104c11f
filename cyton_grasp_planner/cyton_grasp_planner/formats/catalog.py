"""From a model's name or path to its file. A name has neither a suffix nor a folder."""

import os
from pathlib import Path

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.meshes import MESH_SUFFIXES
from cyton_grasp_planner.resources import models_dir, worlds_dir

URDF_SUFFIXES = (".urdf", ".xml", ".xacro")
WORLD_SUFFIXES = HAND_SUFFIXES = (".yaml", ".yml")
BODY_SUFFIXES = MESH_SUFFIXES + URDF_SUFFIXES


def shipped(suffixes: tuple[str, ...]) -> dict[str, Path]:
    """The shipped models and worlds that have one of the suffixes, by name."""
    paths = [*models_dir().glob("*"), *worlds_dir().glob("*")]
    ordered = sorted(paths, key=lambda path: path.stem)
    return {path.stem: path for path in ordered if path.suffix in suffixes}


def locate(model: str | Path, kind: str, suffixes: tuple[str, ...], folder: Path = Path()) -> Path:
    """The file of a model.

    Args:
        model: A shipped model's name, or a path.
        kind: What is wanted, for messages.
        suffixes: Those that such a file may have, in lower case.
        folder: Where a relative path starts.

    Raises:
        InputError: No such model exists, or it is another kind of file.
    """
    name = str(model)
    path = folder / os.path.expanduser(name)
    if Path(name).name == name and not Path(name).suffix:
        known = shipped(suffixes)
        if name in known:
            return known[name]
        if not os.path.isfile(path):
            raise UnknownNameError(kind, name, known)
    if not os.path.exists(path):
        if not os.path.exists(respelt := folder / name.replace("\\", "/")):
            raise InputError(f"{path}: no such file")
        path = respelt
    if path.is_dir():
        raise InputError(f"{path}: it is a folder, not a file")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the file of a {kind} must end in one of {', '.join(suffixes)}")
    return path
