"""Keeps each result as it is reached, so that an evaluation that was stopped can go on."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from cyton_grasp_planner.dataset.bag import METADATA, Bag
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import read_json, write_atomic
from cyton_grasp_planner.jit import cache_dir

_VERSION = 1


@cache
def _code() -> str:
    """Changes with the planner, since the question is what it would choose now."""
    digest = hashlib.sha256(metadata.version("mujoco").encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


class Saved:
    """The results for one bag, as it now is, under one set of options. They are only a cache.

    Args:
        bag: It is known by its files' paths, sizes and times.
        options: Whatever else the results depend on, with a faithful `repr`.
        fresh: Find nothing, but still save.
    """

    def __init__(self, bag: Bag, options: object, *, fresh: bool) -> None:
        paths = [*bag.files, *(Path(f"{each}-wal") for each in bag.files), bag.path / METADATA]
        files = [
            (str(p.resolve()), p.stat().st_size, p.stat().st_ctime_ns) for p in paths if p.exists()
        ]
        key = hashlib.sha256(repr((_code(), files, options)).encode()).hexdigest()[:32]
        self._folder, self._fresh = cache_dir() / "evaluations" / key, fresh

    def get(self, name: str) -> Any:
        """A result, or None."""
        with suppress(InputError, LookupError, TypeError):
            content = None if self._fresh else read_json(self._folder / f"{name}.json")
            if content and content["version"] == _VERSION:
                return content["result"]
        return None

    def put(self, name: str, result: Any) -> None:
        """Save a result, if the cache can be written."""
        with suppress(InputError, OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            content = json.dumps({"version": _VERSION, "result": result})
            write_atomic(self._folder / f"{name}.json", content)
