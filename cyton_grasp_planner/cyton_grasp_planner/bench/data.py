"""Finds the outside hands and objects that some benchmarks use. They are not shipped."""

import csv
import os
from pathlib import Path

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.resources import models_dir

DATA_VARIABLE = "CYTON_GRASP_DATA"

HANDS = {
    "Barrett": ("barrett_hand/bhand_model.urdf", None),
    "Allegro": ("allegro_hand/allegro_hand_right.urdf", None),
    "Robotiq 85": ("robotiq_arg85_description/robots/robotiq_arg85_description.URDF", None),
    "Panda": ("moveit_resources_panda_description/urdf/panda.urdf", "panda_hand"),
}
"""Each hand's file under robots/, and its base link."""

HOLD_TARGETS = {"Barrett": 90, "Allegro": 85, "Robotiq 85": 90, "Panda": 90}
"""[%] Of the top ten grasps."""


def data_dir() -> Path:
    """The folder given by `--data`, or else `shared/data` beside the checkout."""
    beside = models_dir().resolve().parent.parent / "shared/data"
    folder = Path(os.environ.get(DATA_VARIABLE) or beside)
    if not (folder / "objects/ycb").is_dir():
        raise InputError(
            f"{folder} has no objects/ycb; give --data a folder laid out as docs/benchmarks.md says"
        )
    return folder


def ycb_scans() -> list[Path]:
    """The mesh files in objects/ycb."""
    folder = data_dir() / "objects/ycb"
    return sorted(path for path in folder.iterdir() if path.suffix in (".obj", ".stl"))


def outside_hand(name: str) -> Robot:
    """One of `HANDS`."""
    path, base_link = HANDS[name]
    robot = load_robot(data_dir() / "robots" / path, visuals=False)
    return robot.subtree(base_link or robot.base_link)


def outside_objects() -> list[tuple[str, str | None]]:
    """Each object that has a real size, and the units to load it in."""
    with (data_dir() / "objects.csv").open(newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["likely_unit"] != "none"]
    return [
        (
            row["file"].removeprefix("objects/"),
            None if row["unit_declared"] == "True" else row["likely_unit"],
        )
        for row in rows
    ]
