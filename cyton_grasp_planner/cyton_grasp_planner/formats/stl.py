"""STL, binary and ASCII. It is read here because importing trimesh takes most of a second."""

import re

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import decode
from cyton_grasp_planner.formats.text_rows import parse_points
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.mesh import check_face_count

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def parse_stl(data: bytes) -> tuple[Floats, Ints]:
    """Vertices (n, 3) and faces (m, 3), unwelded; raises `InputError`."""
    count = int.from_bytes(data[80:_HEADER], "little")
    spare = len(data) - _HEADER - count * _FACET.itemsize
    # Binary headers often begin with "solid" too, so that word alone decides nothing.
    start = decode(data[:1024]).lower()
    if spare != 0 and "\0" not in start and re.search(r"^\s*(solid|facet)", start, re.MULTILINE):
        points = _ascii_points(decode(data).lower())
    elif 0 <= spare < _FACET.itemsize or (spare > 0 and not data[-spare:].strip(b"\0 \r\n")):
        check_face_count(count)
        points = np.frombuffer(data, _FACET, count, _HEADER)["corners"].astype(float)
    elif len(data) < _HEADER:
        raise InputError(f"not an STL file: it has only {len(data)} bytes")
    else:
        raise InputError(
            f"it is truncated or not an STL file: its header promises {count:,} triangles, "
            f"and it has room for {(len(data) - _HEADER) // _FACET.itemsize:,}"
        )
    return points.reshape(-1, 3), np.arange(points.size // 3).reshape(-1, 3)


def _ascii_points(text: str) -> Floats:
    if not re.search(r"end\s*solid", text[text.rfind("endfacet") + 1 :]):
        raise InputError("it is truncated: there is no 'endsolid' after the last facet")
    text = re.sub(r"\n[^\S\n]*(end)?solid(?![^\n]*facet normal)[^\n]*", "\n", "\n" + text)[1:]
    rows = re.findall(r"vertex\s([^\nv]*)", text.replace("endloop", "\n"))
    if len(rows) != 3 * (facets := text.count("endfacet")):
        raise InputError(f"it has {len(rows)} vertices for {facets} facets, not three for each")
    return parse_points(rows, text)
