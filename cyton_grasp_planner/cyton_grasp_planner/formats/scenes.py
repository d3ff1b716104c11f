"""PLY, COLLADA and GLB, through trimesh, which is imported late because that takes a second."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.fields import to_number
from cyton_grasp_planner.formats.files import decode
from cyton_grasp_planner.formats.xml_file import parse_xml
from cyton_grasp_planner.geometry.arrays import Floats, Ints


def parse_ply(data: bytes) -> tuple[Floats, Ints]:
    """Vertices (n, 3) and faces (m, 3), unwelded; raises `InputError`."""
    header, found, body = data.removeprefix(b"\xef\xbb\xbf").partition(b"end_header")
    if not found or not header.lstrip().lower().startswith(b"ply"):
        raise InputError("it is truncated or not a PLY file: it has no complete header")
    counts = dict(re.findall(rb"(?m)^element\s+(\w+)\s+(\d{1,18})", header))
    if not int(counts.get(b"face", 0)):
        raise InputError("it has no faces: it is a point cloud, not a mesh")
    if re.search(rb"format\s+ascii", header):  # trimesh takes a short file without complaint.
        rows, promised = len(re.findall(rb"\S[^\n]*", body)), sum(map(int, counts.values()))
        if rows < promised:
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


def parse_dae(data: bytes) -> tuple[Floats, Ints]:
    """Vertices (n, 3) with node transforms applied, and faces (m, 3); raises `InputError`."""
    text = decode(data)
    if not parse_xml(text).tag.endswith("COLLADA"):
        raise InputError("not a COLLADA file: its root element is not <COLLADA>")
    # trimesh silently drops a mesh whose material is broken, and only the shape is wanted.
    text = re.sub(r"(?s)<bind_material>.*?</bind_material>|<\?xml\s.*?\?>", "", text)
    return _load(text.encode(), "dae")


def dae_unit(data: bytes) -> float | None:
    """The metres for each unit that a COLLADA file declares, if it does."""
    found = re.search(r"""<unit\s[^>]*?\bmeter\s*=\s*["']([^"']*)""", decode(data))
    if found is None:
        return None
    if (unit := to_number(found[1], "<unit meter>")) <= 0:
        raise InputError(f"<unit meter> must be above zero, not {unit:g}")
    return unit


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


def _load(data: bytes, file_type: str) -> tuple[Floats, Ints]:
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
                f"it is truncated or not valid {file_type.upper()} ({error})"
            ) from error
