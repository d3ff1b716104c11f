"""The files that a client may have the server open."""

import os
from collections.abc import Iterable
from pathlib import Path

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.catalog import BODY_SUFFIXES, WORLD_SUFFIXES, shipped
from cyton_grasp_planner.formats.xacro_file import split_arguments


class Library:
    """The shipped models, and the plain files under some folders.

    Clients cannot write files, so those that are there are trusted, with whatever they name.
    """

    def __init__(self, roots: Iterable[str | Path]) -> None:
        """Raises `InputError` if one of the roots is not a folder."""
        self._roots = list(dict.fromkeys(Path(os.path.realpath(root)) for root in roots))
        for root in self._roots:
            if not os.path.isdir(root):
                raise InputError(f"--root {root}: no such folder")

    @classmethod
    def around(cls, world: str | None) -> "Library":
        """The folder that holds the world in `worlds/` and has `models/` too, and `GRASPIT`."""
        folders = Path(os.path.abspath(os.path.expanduser(world))).parents if world else ()
        roots = [f.parent for f in folders if f.name == "worlds" and (f.parent / "models").is_dir()]
        given = os.path.expanduser(os.environ.get("GRASPIT", ""))
        mine = roots[:1] if world and world.lower().endswith(".xml") else []
        return cls([*mine, *filter(os.path.isdir, [given])])

    def __str__(self) -> str:
        under = " and ".join(map(str, self._roots))
        return f"shipped models and files under {under}" if under else "shipped models only"

    def find(self, name: str) -> Path:
        """The file that a client names, by a shipped model's name or by a path from a root.

        Raises:
            InputError: With the same words whether it is missing or out of bounds, so that a client
                learns nothing of the rest of the disk.
        """
        if split_arguments(name)[1]:  # Xacro would evaluate them.
            raise InputError("Xacro arguments are not taken over TCP; give them in a world file.")
        if path := shipped(BODY_SUFFIXES + WORLD_SUFFIXES).get(name):
            return path
        for root in self._roots if name.isprintable() else ():
            path = Path(os.path.abspath(root / name.replace("\\", "/")))
            if Path(os.path.realpath(path)).is_relative_to(root) and os.path.isfile(path):
                return path
        raise InputError(f"Cannot find file {name[:200]!r} among those that --root allows.")
