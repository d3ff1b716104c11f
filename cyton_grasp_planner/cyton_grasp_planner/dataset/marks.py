"""The operator's word on an attempt: from a recorded topic, or later in a file beside the bag."""

import fcntl
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.fields import Fields
from cyton_grasp_planner.formats.files import read_json, write_atomic

VERDICTS: dict[str, bool | None] = {"unknown": None, "held": True, "dropped": False}
"""In the order of their codes in a `GraspMark`."""

_FORMAT = "cyton-grasp/marks"


class Mark(NamedTuple):
    """`held` is None for a mark that withdraws an earlier one."""

    held: bool | None
    note: str = ""


def verdict_name(held: bool | None) -> str:
    """The word for a verdict."""
    return next(name for name, value in VERDICTS.items() if value is held)


def mark_from_message(message: Any) -> Mark:
    """The mark in a `GraspMark`; raises `InputError` for an unknown verdict."""
    if message.verdict >= len(VERDICTS):
        raise InputError(f"verdict is {message.verdict}; it must be 0, 1 or 2")
    return Mark(list(VERDICTS.values())[message.verdict], message.note)


def marks_path(bag: Path) -> Path:
    """Where a bag's later marks are: beside it, and named after it."""
    return Path(f"{os.path.realpath(bag)}.marks.json")


def read_marks(bag: Path) -> dict[str, Mark]:
    """Those marks, by the attempt's `id`; raises `InputError` if their file is wrong."""
    if not (path := marks_path(bag)).exists():
        return {}
    file = Fields(read_json(path), str(path), ("format", "version", "marks"))
    if file.text("format") != _FORMAT:
        raise file.error(f"format must be {_FORMAT!r}")
    file.check_version()
    marks = {}
    for entry in file.entries("marks", ("attempt", "verdict", "note")):
        if (verdict := entry.text("verdict")) not in VERDICTS:
            raise UnknownNameError("verdict", verdict, VERDICTS, entry.where)
        marks[entry.text("attempt")] = Mark(VERDICTS[verdict], entry.text("note", ""))
    return marks


def write_mark(bag: Path, attempt: str, mark: Mark) -> None:
    """Add or replace one, keeping those that others add at the same moment."""
    folder = os.open((path := marks_path(bag)).parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        entries = [
            {"attempt": name, "verdict": verdict_name(each.held), "note": each.note}
            for name, each in sorted((read_marks(bag) | {attempt: mark}).items())
        ]
        content = {"format": _FORMAT, "version": 1, "marks": entries}
        write_atomic(path, json.dumps(content, indent=1) + "\n")
    finally:
        os.close(folder)
