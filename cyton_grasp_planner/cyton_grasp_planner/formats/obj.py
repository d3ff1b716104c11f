"""Wavefront OBJ: its vertices and faces alone.

It is read here, so that errors give the line and concave polygons keep their shape.
"""

import re
from itertools import chain

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import decode
from cyton_grasp_planner.formats.text_rows import bad_row, parse_points
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.mesh import check_face_count
from cyton_grasp_planner.geometry.polygons import triangulate

_STATEMENT = re.compile(r"\n[^\S\n]*([vf])(?!\S)([^\n#]*)")


def parse_obj(data: bytes) -> tuple[Floats, Ints]:
    """Vertices (n, 3) and faces (m, 3), unwelded; raises `InputError`."""
    check_face_count(data.count(b"\nf "))
    text = decode(data) + "\n"
    if "\\\n" in text:  # A statement continues on the next line; a comment or a path does not.
        text = re.sub(r"(?m)^[ \t]*[vf]\s(.*\\\n)+", lambda m: m[0].replace("\\\n", " "), text)
    statements = _STATEMENT.findall("\n" + text)
    points = parse_points([row for kind, row in statements if kind == "v"], text)
    rows = [row for kind, row in statements if kind == "f"]
    if not len(points):
        raise InputError("not an OBJ file: it has no vertices ('v' lines)")
    if not rows:
        raise InputError("it has vertices but no faces ('f' lines): a point cloud, or truncated")
    polygons = [row.split() for row in re.sub(r"/\S*", "", "\n".join(rows)).split("\n")]
    sizes = np.array([len(polygon) for polygon in polygons])
    if sizes.min() < 3:
        raise bad_row(rows[sizes.argmin()], text, "a face needs at least three vertices")
    try:
        numbers = np.array(list(map(int, chain.from_iterable(polygons))), dtype=np.int64)
    except (ValueError, OverflowError):
        row = next(r for r, words in zip(rows, polygons, strict=True) if not _are_indices(words))
        raise bad_row(row, text, "a face needs whole vertex numbers") from None
    corners = numbers - 1
    if numbers.min() < 0:  # Negative numbers count back from the latest vertex.
        is_vertex = np.array([kind == "v" for kind, _ in statements])
        so_far = np.cumsum(is_vertex)[~is_vertex].repeat(sizes)
        corners = np.where(numbers < 0, so_far + numbers, corners)
    if len(bad := np.flatnonzero((corners < 0) | (corners >= len(points)))):
        row = rows[np.searchsorted(np.cumsum(sizes), bad[0], side="right")]
        raise bad_row(row, text, f"no vertex {numbers[bad[0]]}, as they run 1 to {len(points)}")
    return points, triangulate(points, corners, sizes)


def _are_indices(words: list[str]) -> bool:
    return all(re.fullmatch(r"[-+]?[0-9]{1,18}", word) for word in words)
