"""Results go to standard output, and progress to standard error."""

import argparse
import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON alone, instead of a table")


def print_json(result: Any) -> None:
    """Print plain data, in which numpy arrays and numbers may stand."""
    print(json.dumps(result, allow_nan=False, default=lambda value: value.tolist()))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Control characters in a cell are shown, not obeyed."""
    cells = [[_printable(str(cell)) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def numbers(values: Iterable[float], digits: int = 4) -> str:
    """A vector as one aligned table cell."""
    return " ".join(f"{round(value, digits) + 0.0: .{digits}f}" for value in values)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]
