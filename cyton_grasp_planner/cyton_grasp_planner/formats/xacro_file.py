"""Xacro to URDF text. Xacro evaluates Python expressions, so only local files come here."""

import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from xml.parsers.expat import ExpatError

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.files import read_text
from cyton_grasp_planner.formats.packages import folders_above, has_manifest, package_folders
from cyton_grasp_planner.formats.xml_file import plain_xml

_LOCK = threading.Lock()  # The library keeps its state in module globals.


def split_arguments(model: str | Path) -> tuple[str, dict[str, str]]:
    """Part "hand.xacro side:=left" into the model and its arguments."""
    name, *words = re.split(r"\s+(?=[\w.-]+:=)", str(model))
    return name, dict(word.split(":=", 1) for word in words)


def absolute_model(model: str) -> str:
    """A model's name or path, with its arguments, in a form that works from any folder."""
    path = split_arguments(model)[0]
    return os.path.abspath(path) + model[len(path) :] if os.path.isfile(path) else model


def needs_xacro(text: str) -> bool:
    """Whether URDF text has macros or expressions left in it, whatever its file is called."""
    bare = re.sub(r"(?s)<!--.*?-->", "", text) if "xacro" in text else ""
    return "<xacro:" in bare or ("xmlns:xacro" in bare and ("${" in bare or "$(" in bare))


def expand_xacro(text: str, path: Path, arguments: Mapping[str, str]) -> str:
    """The URDF that the text of the file at `path` stands for.

    Raises:
        InputError: The message gives the cause, and the macro and included file that it lies in.
    """
    import xacro

    with _LOCK, _finding_packages(path):
        xacro.init_stacks(str(path.absolute()))
        xacro.all_includes.clear()
        try:
            document = xacro.parse(plain_xml(text))
            xacro.process_doc(document, mappings=dict(arguments))
        except Exception as error:  # An expression may raise anything.
            places = [f"in {file}: " for file in xacro.filestack[1:][-1:]]
            places += [f"macro {m.body.getAttribute('name')!r}: " for m in xacro.macrostack[-1:]]
            raise InputError("".join(places) + _cause(error)) from None
        sources = "".join([text, *map(read_text, xacro.all_includes if arguments else ())])
    known = re.findall(r"(?:arg\s[^<>]*?name\s*=\s*|\$\(arg\s+|\barg\()[\"']?([\w.-]+)", sources)
    for name in arguments:
        if name not in known:
            raise UnknownNameError("xacro argument", name, dict.fromkeys(known))
    if not document.getElementsByTagName("link"):
        raise InputError(
            "it makes no <link>; if it only defines macros, give a file that uses them"
        )
    return str(document.toxml())


def _cause(error: BaseException) -> str:
    from xacro.substitution_args import ArgException

    inner = error
    while (deeper := getattr(inner, "exc", None)) is not None:
        inner = deeper
    if isinstance(inner, InputError):
        return str(inner)
    if isinstance(inner, ArgException):
        return f"it needs the xacro argument {inner}:=VALUE"
    if isinstance(inner, RecursionError):
        return "a macro or an include calls itself without end"
    kind = "not valid XML" if isinstance(inner, ExpatError) else "xacro"
    return f"{kind}: {' '.join(str(error).split())}"


@contextmanager
def _finding_packages(path: Path) -> Iterator[None]:
    """Answer `$(find ...)` ourselves. The library asks ament, and offers no hook."""
    from xacro import substitution_args

    def find(package: str) -> str:
        loose = [folder for folder in folders_above(path)[1:2] if not has_manifest(folder)]
        found = [folder for folder in package_folders(package, path) if folder.is_dir()]
        found = sorted(found, key=lambda folder: not has_manifest(folder))
        if not found and not (loose and path.parent.name in ("urdf", "robots", "xacro")):
            raise InputError(
                f"$(find {package}): no such package; looked in the folders above the file, "
                "AMENT_PREFIX_PATH and ROS_PACKAGE_PATH"
            )
        return str((found or loose)[0])

    original = substitution_args._eval_find
    substitution_args._eval_find = substitution_args._eval_dict["find"] = find
    try:
        yield
    finally:
        substitution_args._eval_find = substitution_args._eval_dict["find"] = original
