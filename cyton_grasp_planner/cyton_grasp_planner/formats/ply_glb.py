"""PLY and GLB, through trimesh, which is imported late because that takes a second."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.mesh import check_face_count


def parse_ply(data: bytes) -> tuple[Floats, Ints]:
    """Vertices (n, 3) and faces (m, 3), unwelded; raises `InputError`."""
    header, found, body = data.removeprefix(b"\xef\xbb\xbf").partition(b"end_header")
    if not found or not header.lstrip().lower().startswith(b"ply"):
        raise InputError("it is truncated or not a PLY file: it has no complete header")
    counts = dict(re.findall(rb"(?m)^element\s+(\w+)\s+(\d{1,18})", header))
    if not int(counts.get(b"face", 0)):
        raise InputError("it has no faces: it is a point cloud, not a mesh")
    check_face_count(int(counts[b"face"]))
    if not re.search(rb"format\s+ascii", header):
        hint = "; a binary PLY that mixes triangles with other polygons must be triangulated"
        return _load(header + found + body, "ply", hint)
    rows, promised = len(re.findall(rb"\S[^\n]*", body)), sum(map(int, counts.values()))
    if rows < promised:  # trimesh would take it without complaint.
        raise InputError(f"it is truncated: its header promises {promised} rows, not {rows}")
    return _load(header + found + body, "ply")


def parse_glb(data: bytes) -> tuple[Floats, Ints]:
    """Vertices (n, 3) with node transforms applied, and faces (m, 3); raises `InputError`."""
    if not data.startswith(b"glTF"):
        raise InputError("not a GLB file: it does not begin with 'glTF'")
    if len(data) < (promised := int.from_bytes(data[8:12], "little")):
        raise InputError(f"it is truncated: its header promises {promised} bytes, not {len(data)}")
    description = data[20 : 20 + int.from_bytes(data[12:16], "little")]
    if packing := re.search(rb"KHR_draco_mesh_compression|EXT_meshopt_compression", description):
        raise InputError(f"it uses {packing[0].decode()}; export it without compression")
    return _load(data, "glb")


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back trimesh's remarks on textures and normals, which are not read."""
    logger = logging.getLogger("trimesh")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _load(data: bytes, file_type: str, hint: str = "") -> tuple[Floats, Ints]:
    import trimesh

    with _quiet():
        try:
            mesh = trimesh.load_mesh(
                io.BytesIO(data), file_type, process=False, skip_materials=True
            )
            return np.array(mesh.vertices, dtype=float), np.array(mesh.faces, dtype=np.int64)
        except ImportError:
            raise
        except Exception as error:  # Its parsers let out whatever a damaged file provokes.
            raise InputError(
                f"it is truncated or not valid {file_type.upper()} ({error}){hint}"
            ) from error
