"""Rows as grasp files, which `shake` and `view` open."""

import json
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from cyton_grasp_planner.dataset.database.catalog import Kind, entries
from cyton_grasp_planner.dataset.database.models import load_stored
from cyton_grasp_planner.dataset.database.rows import Row
from cyton_grasp_planner.dataset.database.store import Database
from cyton_grasp_planner.errors import InputError, NoSolutionError, UnknownNameError
from cyton_grasp_planner.formats.export import write_files
from cyton_grasp_planner.grasping.grasp_file import FORMAT, VERSION
from cyton_grasp_planner.model.names import untaken_name
from cyton_grasp_planner.tolerances import DISTINCT_SHIFT, DISTINCT_TURN

_STEM_BYTES = 240  # A file's whole name may have 255.


def export(database: Database, rows: Iterable[Row], path: str, *, single: bool) -> list[Row]:
    """Write a grasp file for each hand, object and friction, and describe each.

    Args:
        database: Where the rows are from.
        rows: A grasp that is too near an earlier one is left out, as the format asks.
        path: A folder, or with `single` the one file.
        single: Whether to refuse rows that need several files.

    Raises:
        InputError: A file cannot be written, or one is not enough.
        NoSolutionError: There are no rows.
    """
    groups: dict[tuple[str, str, float | None], list[str]] = {}
    for row in rows:  # As text, a row takes a fifth of the memory.
        groups.setdefault((row["hand"], row["object"], row["friction"]), []).append(json.dumps(row))
        if single and len(groups) > 1:
            raise InputError(
                "a grasp file has one hand, one object and one friction, and these grasps have "
                "more; narrow them with --hand and --object, or give --export FOLDER"
            )
    if not groups:
        raise NoSolutionError("no grasp passes the filter, so nothing was written.")
    kinds: tuple[Kind, ...] = ("hand", "object")
    known = {kind: entries(database, kind) for kind in kinds}

    @lru_cache(maxsize=16)
    def load(kind: Kind, name: str) -> tuple[Any, str]:
        if name not in known[kind]:
            raise UnknownNameError(kind, name, known[kind], str(database.folder))
        return load_stored(database, kind, known[kind][name])

    written, taken = [], set[str]()
    for (hand, name, _), texts in groups.items():
        (robot, hand_model), (body, body_model) = load("hand", hand), load("object", name)
        grasps = _distinct([json.loads(text) for text in texts])
        content = {
            "format": FORMAT,
            "version": VERSION,
            "hand": {"model": hand_model, "base_link": robot.base_link},
            "object": {
                "model": body_model,
                "scale": body.scale,
                "center_of_mass": body.center_of_mass.tolist(),
                "torque_radius": body.torque_radius,
            },
            "cpu_seconds": {"prepare": 0.0, "plan": 0.0},
            "grasps": grasps,
        }
        taken.add((stem := _stem(hand, name, taken)).lower())
        file = Path(path) if single else Path(path, f"{stem}.json")
        write_files({file: json.dumps(content, allow_nan=False) + "\n"})
        counts = {"grasps": len(grasps), "too_near": len(texts) - len(grasps)}
        written.append({"file": str(file), "hand": hand, "object": name, **counts})
    return written


def _stem(hand: str, body: str, taken: set[str]) -> str:
    """HAND--OBJECT in the letters and digits of any script, numbered if its lower case is taken."""
    text = f"{hand[:38]}--{body[-40:]}"
    safe = "".join(c if c == "-" or unicodedata.category(c)[0] in "LMN" else "_" for c in text)
    stem = safe.encode()[:_STEM_BYTES].decode(errors="ignore")
    return untaken_name(stem, lambda option: option.lower() in taken)


def _distinct(rows: list[Row]) -> list[Row]:
    positions = np.array([row["position"] for row in rows])
    turns = np.array([row["quaternion_xyzw"] for row in rows])
    kept: list[int] = []
    for index in range(len(rows)):
        near = np.linalg.norm(positions[kept] - positions[index], axis=1) < DISTINCT_SHIFT
        if not (near & (abs(turns[kept] @ turns[index]) > np.cos(DISTINCT_TURN / 2))).any():
            kept.append(index)
    return [rows[index] for index in kept]
