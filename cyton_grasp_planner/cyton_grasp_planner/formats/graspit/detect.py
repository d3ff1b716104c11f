"""Tells GraspIt!'s XML files from URDF, and from each other, by their content."""

import re
from pathlib import Path

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import read_text
from cyton_grasp_planner.formats.graspit.elements import without_remarks

_KINDS = {
    "root": "body",
    "world": "world",
    "EigenGrasps": "set of eigengrasps",
    "virtual_contacts": "set of virtual contacts",
}


def graspit_kind(path: Path) -> str | None:
    """What a GraspIt! file holds, such as "robot", "body" or "world"; None for any other file."""
    if path.suffix.lower() != ".xml":
        return None
    text = without_remarks(read_text(path))
    if not (root := re.search(r"<([A-Za-z_][\w:.-]*)([^<>]*)", text)):
        return None
    if root[1] != "robot":
        return _KINDS.get(root[1])
    typed = re.search(r"\stype\s*=", root[2]) and not re.search(r"\sname\s*=", root[2])
    return "robot" if typed or re.search(r"<palm[\s>]", text) else None


def is_graspit(path: Path, wanted: str) -> bool:
    """Whether a file is GraspIt!'s; raises `InputError` if it is, but holds another thing."""
    if (kind := graspit_kind(path)) not in (None, wanted):
        raise InputError(f"{path}: it is a GraspIt! {kind}, not a {wanted}")
    return kind is not None
