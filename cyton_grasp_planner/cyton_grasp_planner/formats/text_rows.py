"""Rows of coordinates in text meshes."""

import reprlib

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.arrays import Floats


def parse_points(rows: list[str], text: str) -> Floats:
    """The first three numbers of each row, as (n, 3). `text` holds the rows, for the error."""
    if not rows:
        return np.empty((0, 3))
    try:
        if all(map(str.strip, rows)):  # loadtxt would skip a blank row.
            return np.loadtxt(rows, usecols=(0, 1, 2), ndmin=2, comments=None)
    except ValueError:
        pass
    return np.array([_parse_point(row, text) for row in rows])


def _parse_point(row: str, text: str) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, row.split()[:3])
    except ValueError:
        hint = "; use a decimal point, and spaces between them" if "," in row else ""
        raise bad_row(row, text, f"a vertex needs three numbers{hint}") from None
    return x, y, z


def bad_row(row: str, text: str, cause: str) -> InputError:
    """An error that quotes a row of `text` and gives its line."""
    end = text.find(row + "\n") if row.strip() else -1
    line = f"line {text.count(chr(10), 0, end) + 1}: " if end >= 0 else ""
    return InputError(f"{line}{cause}: {reprlib.repr(row.strip())}")
