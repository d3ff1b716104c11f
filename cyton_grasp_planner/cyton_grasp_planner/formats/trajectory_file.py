"""Trajectories as CSV, or as the fields of a `trajectory_msgs/JointTrajectory` in JSON or YAML."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import write_atomic
from cyton_grasp_planner.geometry.arrays import Floats

_SUFFIXES = (".csv", ".json", ".yaml", ".yml")
_NANO = 1_000_000_000
_MARK = "# cyton-grasp/trajectory, version 1: the fields of a trajectory_msgs/JointTrajectory\n"


def check_suffix(path: str | Path) -> str:
    """A trajectory file's suffix; raises `InputError` if it names no format."""
    if (suffix := Path(path).suffix.lower()) not in _SUFFIXES:
        raise InputError(f"{path}: a trajectory file ends in one of {', '.join(_SUFFIXES)}")
    return suffix


def message_fields(
    names: Sequence[str], times: Floats, positions: Floats, velocities: Floats
) -> dict[str, Any]:
    """A `JointTrajectory` as plain data."""
    points = []
    for time, position, velocity in zip(times, positions, velocities, strict=True):
        sec, nanosec = divmod(round(float(time) * _NANO), _NANO)
        values = {"positions": position.tolist(), "velocities": velocity.tolist()}
        points.append(values | {"time_from_start": {"sec": sec, "nanosec": nanosec}})
    return {"joint_names": list(names), "points": points}


def write_trajectory(
    path: str | Path, names: Sequence[str], times: Floats, positions: Floats, velocities: Floats
) -> None:
    """Write samples (n,), (n, joints) and (n, joints), in the format that the suffix names."""
    suffix, fields = check_suffix(path), message_fields(names, times, positions, velocities)
    if suffix == ".csv":
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        # A name comes last in its heading, so that no spreadsheet takes it for a formula.
        headings = [f"{kind}:{name}" for kind in ("position", "velocity") for name in names]
        writer.writerow(["time", *headings, "version"])
        writer.writerows(
            [*row, 1] for row in np.column_stack([times, positions, velocities]).tolist()
        )
        write_atomic(path, text.getvalue())
    elif suffix == ".json":
        whole = {"format": "cyton-grasp/trajectory", "version": 1, "trajectory": fields}
        write_atomic(path, json.dumps(whole) + "\n")
    else:
        write_atomic(path, _MARK + yaml.safe_dump(fields, default_flow_style=None, sort_keys=False))
