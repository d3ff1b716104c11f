"""Mesh files, in metres."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.dae import dae_unit, parse_dae
from cyton_grasp_planner.formats.files import located, read_bytes
from cyton_grasp_planner.formats.graspit.inventor import parse_inventor
from cyton_grasp_planner.formats.obj import parse_obj
from cyton_grasp_planner.formats.off import parse_off
from cyton_grasp_planner.formats.ply_glb import parse_glb, parse_ply
from cyton_grasp_planner.formats.stl import parse_stl
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.shapes import Surface

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
"""Metres for each unit."""

MAX_OBJECT_SIZE = 1.0
"""[m] Something to grasp that seems larger is far more likely drawn in another unit."""

MIN_OBJECT_SIZE = 0.002
"""[m] One that seems smaller was most likely scaled to metres twice."""

MAX_MESH_BYTES = 512 * 2**20
"""Twice the binary STL of a mesh with the most faces allowed."""

_MAX_COORDINATE = 1e12  # Past this, the products in areas and inertias head for overflow.
INVENTOR_SUFFIXES = (".iv", ".wrl", ".vrml")
_PARSERS: dict[str, Callable[[bytes], tuple[Floats, Ints]]] = {
    ".stl": parse_stl,
    ".obj": parse_obj,
    ".ply": parse_ply,
    ".dae": parse_dae,
    ".glb": parse_glb,
    ".off": parse_off,
    **dict.fromkeys(INVENTOR_SUFFIXES, parse_inventor),
}
MESH_SUFFIXES = tuple(_PARSERS)


class UnitsNeededError(InputError):
    """A mesh declares no unit, and is implausibly large or small in metres."""


def read_mesh(path: Path, units: str | None = None, max_size: float = np.inf) -> Surface:
    """Read a mesh file, with its node transforms applied and its `up_axis` ignored.

    Args:
        path: An STL, OBJ, PLY, DAE, GLB, OFF, Inventor or VRML file.
        units: A key of `UNITS`. It overrides what the file declares. With neither, metres.
        max_size: [m] With no unit from either, a longer mesh raises `UnitsNeededError`.
            If this is finite, so does one shorter than `MIN_OBJECT_SIZE`.

    Raises:
        InputError: The file is missing, damaged or holds no surface.
    """
    if units is not None and units not in UNITS:
        raise UnknownNameError("unit", units, UNITS, str(path))
    data = read_bytes(path, MAX_MESH_BYTES)
    if path.suffix.lower() in INVENTOR_SUFFIXES:  # These may include other files.
        scale = UNITS[units] if units else None
        vertices, faces = parse_inventor(data, path)
        mesh = Mesh.clean(vertices * (scale or 1.0), faces, str(path))
    else:
        mesh, scale = parse_mesh(data, str(path), units)
    size = np.ptp(mesh.bounds, axis=0).max()
    if scale is None and size < MIN_OBJECT_SIZE and np.isfinite(max_size):
        raise UnitsNeededError(
            f"{path}: it declares no unit, and in metres it would be only {1000 * size:.3g} mm "
            "long. Export it again at its true size, or give --units m if it is that small"
        )
    if scale is None and size > max_size:
        raise UnitsNeededError(
            f"{path}: it declares no unit, and in metres it would be {size:.4g} m long. Give "
            "--units m, cm, mm or in (in a world file, `units:`)"
        )
    return Surface(mesh, path.resolve(), (scale or 1.0,) * 3)


def parse_mesh(data: bytes, name: str, units: str | None = None) -> tuple[Mesh, float | None]:
    """A mesh file's bytes as a mesh, and the metres for each unit if any are given or declared.

    The name's suffix gives the format. No file is opened. See `read_mesh`.
    """
    with located(name):
        if (suffix := Path(name).suffix.lower()) not in _PARSERS:
            raise UnknownNameError("mesh format", suffix, _PARSERS)
        if data.startswith(b"version https://git-lfs"):
            raise InputError("it is a Git LFS pointer, not the mesh; run `git lfs pull`")
        with np.errstate(all="ignore"):  # `Mesh.clean` names any vertex that is not finite.
            vertices, faces = _PARSERS[suffix](data)
        if (np.isfinite(vertices) & (np.abs(vertices) > _MAX_COORDINATE)).any():
            raise InputError(f"it is damaged: a coordinate is past {_MAX_COORDINATE:g}")
        scale = UNITS[units] if units else dae_unit(data) if suffix == ".dae" else None
    return Mesh.clean(vertices * (scale or 1.0), faces, name), scale


def declared_unit(path: Path) -> float:
    """The metres for each unit that `read_mesh` takes from the file itself."""
    if path.suffix.lower() != ".dae":
        return 1.0
    return dae_unit(read_bytes(path, MAX_MESH_BYTES)) or 1.0
