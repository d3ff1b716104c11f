"""The message types that this ROS installation has, and the text that defines each."""

import os
import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from cyton_grasp_planner.errors import InputError

_NAME = re.compile(r"([a-z][a-z0-9_]*)/msg/([A-Z]\w*)", re.ASCII)
_NESTED = re.compile(r"(?m)^\s*(?:(\w+)/)?(?:msg/)?([A-Z]\w*)[\s\[]")


@cache
def message_class(name: str) -> Any:
    """The class of a type such as "std_msgs/msg/String"; raises `InputError` if there is none."""
    try:
        if match := _NAME.fullmatch(name):
            _share(match[1])  # A bag may name any module; this one is ROS's.
            return getattr(import_module(f"{match[1]}.msg"), match[2])
    except (ImportError, AttributeError, LookupError, ValueError):
        pass
    raise InputError(f"its type, {name}, is not installed")


@cache
def definition_of(name: str) -> str:
    """A type's .msg file and those of its parts, joined as in a bag; empty if one is missing."""
    package, _, short = name.split("/")
    order = [(package, short)]
    texts: list[str] = []
    for package, short in order:
        try:
            text = (_share(package) / "msg" / f"{short}.msg").read_text()
        except (OSError, LookupError, ValueError):
            return ""
        texts.append(f"{'=' * 80}\nMSG: {package}/{short}\n{text}" if texts else text)
        for owner, part in _NESTED.findall(text):
            if (owner or package, part) not in order:
                order.append((owner or package, part))
    return "\n".join(texts)


def _share(package: str) -> Path:
    """Look a package up in the ament index. Wheels put theirs in the Python environment."""
    for prefix in filter(None, [*os.environ.get("AMENT_PREFIX_PATH", "").split(":"), sys.prefix]):
        if Path(prefix, "share/ament_index/resource_index/packages", package).is_file():
            return Path(prefix, "share", package)
    raise LookupError(package)
