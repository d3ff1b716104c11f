"""Puts hands and objects into a database, and gets them back."""

import io
import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from cyton_grasp_planner.dataset.database.catalog import Entry, Kind, entries, folder_of
from cyton_grasp_planner.dataset.database.rows import VERSION, digest
from cyton_grasp_planner.dataset.database.store import Database, Writer
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.export import body_files, urdf_files, write_files
from cyton_grasp_planner.formats.files import read_bytes
from cyton_grasp_planner.formats.load import load_body, load_hand
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.formats.xacro_file import absolute_model, split_arguments
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.hand import overrides_of
from cyton_grasp_planner.model.robot import Robot

_POINTS = 512
_COPY = "model.urdf"


@dataclass(frozen=True)
class Named:
    """A model as a user gives it: a path or a shipped name, and a base link or units."""

    model: str
    option: str | None = None

    @classmethod
    def parse(cls, text: str, option: str | None = None) -> "Named":
        """From "MODEL" or "MODEL@OPTION". A file's own name may have an @ in it."""
        model, at, own = text.rpartition("@")
        if at and "/" not in own and not os.path.exists(split_arguments(text)[0]):
            return cls(model, own)
        return cls(text, option)

    @property
    def reference(self) -> str:
        """The model, in a form that works from any folder."""
        return absolute_model(self.model)


def short_names(models: Sequence[Named]) -> list[str]:
    """Each file's name, with as many of its folders as tell it from the others."""
    paths = [PurePath(each.reference).parts for each in models]
    ends = Counter(parts[start:] for parts in set(paths) for start in range(len(parts)))
    names = []
    for parts in paths:
        options = (parts[start:] for start in reversed(range(len(parts))))
        name = str(PurePath(*next((end for end in options if ends[end] == 1), parts)))
        names.append(os.fsencode(name).decode(errors="replace"))
    return names


def content_id(model: Robot | Body, reference: str) -> str:
    """Changes with whatever changes a grasp or its label, and with the file's name."""
    name = PurePath(reference).name
    if isinstance(model, Robot):
        return digest(name, write_urdf(model, "meshes")[0], repr(overrides_of(model)))
    center = None if model.given_center is None else model.given_center.tolist()
    return digest(name, model.mesh.digest, model.material, center, model.youngs)


def surface_points(body: Body) -> Floats:
    """(n, 3) [m] The centre of mass, and then points spread over the surface."""
    return np.vstack([body.center_of_mass, body.mesh.sample(_POINTS)[0]])


class Registry:
    """Adds models to a database, each once."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        kinds: tuple[Kind, ...] = ("hand", "object")
        self._names = {kind: entries(writer, kind) for kind in kinds}
        self._ids = {each.id: each for kind in kinds for each in self._names[kind].values()}

    def add(self, model: Robot | Body, name: str, given: Named | None = None) -> Entry:
        """Its entry. If another model has the name, part of the id is added to it."""
        kind: Kind = "hand" if isinstance(model, Robot) else "object"
        reference = given.reference if given else ""
        if (key := content_id(model, reference or name)) in self._ids:
            return self._ids[key]
        name = f"{name}#{key[:6]}" if name in self._names[kind] else name
        option = model.base_link if isinstance(model, Robot) else given.option if given else None
        entry = Entry(key, name, reference, option)
        folder = folder_of(self._writer, kind, entry)
        if isinstance(model, Robot):
            files = urdf_files(model, folder / _COPY)
        else:
            np.save(points := io.BytesIO(), surface_points(model))
            files = body_files(model, folder / _COPY) | {folder / "points.npy": points.getvalue()}
        record = json.dumps({"version": VERSION, **asdict(entry)})
        write_files(files | {folder / "entry.json": record})
        self._names[kind][name] = self._ids[key] = entry
        return entry


def load_stored(database: Database, kind: Kind, entry: Entry) -> tuple[Any, str]:
    """A hand or a body, and its file: the original if that is unchanged, or else the copy."""
    load = load_hand if kind == "hand" else load_body
    with suppress(InputError):
        if entry.model and content_id(model := load(entry.model, entry.option), entry.model) == (
            entry.id
        ):
            return model, entry.model
    copy = os.path.abspath(folder_of(database, kind, entry) / _COPY)
    return load(copy), copy


def stored_points(database: Database, entry: Entry) -> Floats:
    """An object's `surface_points`."""
    path: Path = folder_of(database, "object", entry) / "points.npy"
    data = io.BytesIO(read_bytes(path))
    with suppress(ValueError, EOFError, TypeError):
        points = np.asarray(np.lib.format.read_array(data, allow_pickle=False), dtype=float)
        if points.ndim == 2 and points.shape[1] == 3 and np.isfinite(points).all():
            return points
    raise InputError(f"{path}: it is damaged")
