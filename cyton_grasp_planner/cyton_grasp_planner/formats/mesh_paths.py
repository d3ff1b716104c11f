"""Finding the file that a URDF's mesh filename means."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.packages import folders_above, has_manifest, package_folders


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
    folders = folders_above(urdf)
    scheme, _, name = filename.rpartition("://")
    if scheme not in ("", "file", "package", "model"):
        raise InputError(f"mesh {filename!r}: only local files are read, not {scheme}://")
    yield from (folder / name for folder in folders)
    if scheme in ("package", "model"):
        package, _, inside = name.partition("/")
        yield from (folder / inside for folder in package_folders(package, urdf))
        yield from (folder / inside for folder in folders[:2] if not has_manifest(folder))
