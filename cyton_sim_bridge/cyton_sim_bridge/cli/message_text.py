"""Messages, as plain data, to and from what a shell user types and reads."""

import contextlib
import json
import math
from pathlib import Path
from typing import Any

import yaml

from cyton_grasp_planner.errors import InputError, printable

_LONGEST_LINE = 200


class _Loader(yaml.SafeLoader):
    """Adds the tags that read files. It is the caller's own shell that reads them."""

    units: str | None = None


def _file_tag(loader: _Loader, tag: str, node: Any) -> Any:
    from cyton_grasp_planner.formats.files import read_bytes, read_text
    from cyton_grasp_planner.formats.load import load_body
    from cyton_grasp_planner.formats.meshes import MAX_MESH_BYTES

    name = str(loader.construct_scalar(node))
    if tag == "text":
        return read_text(Path(name))
    if tag == "bytes":
        return read_bytes(Path(name), MAX_MESH_BYTES)
    if tag == "mesh":
        mesh = load_body(name, loader.units).mesh
        return {"vertices": mesh.vertices.ravel().tolist(), "faces": mesh.faces.ravel().tolist()}
    raise InputError(f"the request has the tag !{tag}; use !text, !bytes or !mesh")


_Loader.add_multi_constructor("!", _file_tag)


def parse(text: str, units: str | None = None) -> Any:
    """The values in YAML or JSON text, with `!mesh` files read in `units`; raises `InputError`."""
    with contextlib.suppress(ValueError, RecursionError):  # PyYAML refuses JSON with tabs.
        if isinstance(values := json.loads(text), dict):
            return values
    try:
        loader = _Loader(text)
        loader.units = units
        values = loader.get_single_data()
    except InputError:  # From a file's tag.
        raise
    except (yaml.YAMLError, RecursionError, ValueError, LookupError, AttributeError) as error:
        # The last three come from a date that does not exist, or a bad `!!` tag.
        raise InputError(f"the request is not valid YAML: {error}") from None
    return {} if values is None else values


def show(values: Any, *, as_json: bool, separated: bool = False) -> None:
    """Print YAML, with `---` after it if `separated`; or JSON, in which NaN is null."""
    if as_json:
        print(json.dumps(_finite(values)), flush=True)
        return
    text = yaml.safe_dump(values, sort_keys=False, default_flow_style=None, allow_unicode=True)
    print(text.removesuffix("...\n") + "---\n" * separated, end="", flush=True)


def one_line(values: Any) -> str:
    """Text with its control characters shown; or the start of any other value, as JSON."""
    if isinstance(values, str):
        return printable(values)
    text = json.dumps(_finite(values))
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]} ..."


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
