"""Reading GraspIt!'s own robots, bodies and worlds, beside the times that it recorded."""

import json
import logging
import time

from cyton_grasp_planner.bench.data import data_dir
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_model

_SETS = (("fk", "robots"), ("bodies", "bodies"), ("worlds", "worlds"))


def run() -> list[Figure]:
    """The CPU time for each set. Ours leaves out collision trees, built on first use."""
    root, figures = data_dir().parent / "graspit", []
    if not (root / "reference").is_dir():
        raise InputError(f"{root} has no reference/ with GraspIt!'s results")
    logging.disable(logging.WARNING)
    try:
        for file, key in _SETS:
            entries = json.loads((root / "reference" / f"{file}.json").read_text())[key]
            load_model(root / entries[0]["file"])  # For its imports.
            began = time.process_time()
            for entry in entries:
                load_model(root / entry["file"])
            figures.append(
                Figure(
                    f"Reading {len(entries)} GraspIt! {key}",
                    1000 * (time.process_time() - began),
                    "ms",
                    higher_is_better=False,
                    peer="GraspIt!, recorded",
                    peer_value=sum(entry["load_ms"] for entry in entries),
                    scales=True,
                    peer_recorded=True,
                )
            )
    finally:
        logging.disable(logging.NOTSET)
    return figures
