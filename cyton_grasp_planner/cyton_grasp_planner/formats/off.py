"""OFF meshes, in text."""

import re

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import decode
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.polygons import triangulate


def parse_off(data: bytes) -> tuple[Floats, Ints]:
    """Vertices and triangles. Colours are skipped. Raises `InputError`, naming the line."""
    text = re.sub(r"\A(\s*)C?N?OFF", r"\1", re.sub("#.*", "", decode(data)))
    rows = [(n, words) for n, line in enumerate(text.split("\n"), 1) if (words := line.split())]
    line, points, corners, sizes = 1, [], [], []
    try:
        line, words = rows[0]
        vertices, faces = int(words[0]), int(words[1])
        if min(vertices, faces) < 1 or len(rows) != 1 + vertices + faces:
            line = rows[-1][0]
            raise ValueError
        for line, words in rows[1 : 1 + vertices]:  # noqa: B007
            points.append([float(words[axis]) for axis in range(3)])
        for line, words in rows[1 + vertices :]:  # noqa: B007
            ring = [int(word) for word in words[1 : 1 + int(words[0])]]
            if len(ring) < max(int(words[0]), 3) or min(ring) < 0 or max(ring) >= vertices:
                raise ValueError
            corners += ring
            sizes.append(len(ring))
    except (ValueError, IndexError):
        raise InputError(
            f"line {line}: not valid OFF, which has counts, then that many vertices and faces"
        ) from None
    return np.array(points), triangulate(np.array(points), np.array(corners), np.array(sizes))
