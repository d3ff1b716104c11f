"""Where a new bag may go."""

import os
from pathlib import Path

from cyton_grasp_planner.errors import InputError


def check_new_bag(path: str | Path) -> None:
    """Raise `InputError` unless a bag can be made there. An empty folder will do."""
    if not str(path):
        raise InputError("the bag needs a name")
    if os.path.lexists(path):
        if not (os.path.isdir(path) and os.access(path, os.R_OK) and not os.listdir(path)):
            raise InputError(f"{path} exists, and a recording never overwrites; choose a new name")
        parent = Path(path)
    else:
        parent = next(each for each in Path(path).absolute().parents if os.path.lexists(each))
    if not (parent.is_dir() and os.access(parent, os.W_OK | os.X_OK)):
        raise InputError(f"{path}: cannot make it, since {parent} is not a folder open to writing")
