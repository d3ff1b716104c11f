"""Finding the file that a URDF's mesh filename means."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from cyton_grasp_planner.errors import InputError


def find_mesh(filename: str, urdf: Path) -> Path:
    """Resolve a `package://`, `file://`, absolute or relative name; raises `InputError`."""
    spellings = dict.fromkeys([filename, unquote(filename).replace("\\", "/")])
    for spelling in spellings:
        for path in _candidates(spelling, urdf):
            if os.path.isfile(path):
                return path
    places = "the URDF's folder and those above it"
    if filename.startswith("package://"):
        places += ", AMENT_PREFIX_PATH and ROS_PACKAGE_PATH"
    raise InputError(f"no such mesh file {filename!r}; looked in {places}")


def _candidates(filename: str, urdf: Path) -> Iterator[Path]:
    # Both, because a colcon install may link to a URDF that lies elsewhere.
    folders = list(dict.fromkeys([*urdf.resolve().parents, *urdf.absolute().parents]))
    scheme, _, name = filename.rpartition("://")
    if scheme not in ("", "file", "package", "model"):
        raise InputError(f"mesh {filename!r}: only local files are read, not {scheme}://")
    yield from (folder / name for folder in folders)
    if scheme in ("package", "model"):
        yield from (prefix / "share" / name for prefix in _listed("AMENT_PREFIX_PATH"))
        yield from (folder / name for folder in _listed("ROS_PACKAGE_PATH"))
        # A package's folder often has another name, as when it was downloaded as an archive.
        inside = name.partition("/")[2]
        yield from (folder / inside for folder in folders if _is_package(folder, name))
        yield from (folder / inside for folder in folders[:2] if not _has_manifest(folder))


def _listed(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _has_manifest(folder: Path) -> bool:
    return os.access(folder / "package.xml", os.R_OK)


def _is_package(folder: Path, name: str) -> bool:
    tag = f"<name>{name.partition('/')[0]}</name>".encode()
    return _has_manifest(folder) and tag in (folder / "package.xml").read_bytes()
