"""The nodes of an Inventor or VRML scene, with typed access to their fields."""

import re
from dataclasses import dataclass, field

import numpy as np

from cyton_grasp_planner.formats.graspit.places import Place
from cyton_grasp_planner.geometry.arrays import Floats, Ints

_LARGEST = 1e12  # Past this, the products in areas and inertias head for overflow.
_COMMENT = re.compile(r"#[^\n]*")


class Numbers(str):
    """A run of numbers, still as text: most are normals and colours, which are never needed."""


@dataclass(eq=False)
class Node:
    """One node. Its getters raise `InputError`, with the file and line.

    Attributes:
        kind: Its type, such as "Separator".
        place: Where it begins.
        vrml2: Whether its file is VRML 2, where a `Transform` moves only its own children.
        name: From its `DEF`, if it has one.
        fields: Each field's values: `Numbers`, words, strings or nodes.
        lines: Where each field begins.
        children: The nodes that stand in it with no field's name.
        size: How many nodes it stands for, itself included, once every `USE` is expanded.
        height: How deeply those nest.
    """

    kind: str
    place: Place
    vrml2: bool = False
    name: str = ""
    fields: dict[str, list["str | Node"]] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    size: int = 1
    height: int = 1
    _arrays: dict[str, Floats] = field(default_factory=dict)

    def at(self, name: str) -> Place:
        """Where a field is."""
        return Place(self.place.file, self.lines.get(name, self.place.line))

    def nodes(self, name: str) -> list["Node"]:
        """The nodes in a field."""
        values = self.fields.get(name, [])
        if any(isinstance(value, str) and value != "NULL" for value in values):
            raise self.at(name).error(f"{self.kind} {name} must hold nodes")
        return [value for value in values if isinstance(value, Node)]

    def inner(self) -> list["Node"]:
        """Every node directly in it, whether in a field or not."""
        held = [v for values in self.fields.values() for v in values if isinstance(v, Node)]
        return held + self.children

    def words(self, name: str, *default: str) -> list[str]:
        """The words or strings in a field."""
        values = self.fields.get(name, list(default))
        if any(isinstance(value, Node) for value in values):
            raise self.at(name).error(f"{self.kind} {name} must not be a node")
        return [str(value).strip() for value in values]

    def choice(self, name: str, options: tuple[str, ...], default: str) -> list[str]:
        """The words in a field, each of which must be an option."""
        words = self.words(name, default)
        if not words or not set(words) <= set(options):
            given = " ".join(words)[:40]
            raise self.at(name).error(
                f"{self.kind} {name} must be of {', '.join(options)}, not {given!r}"
            )
        return words

    def flag(self, name: str) -> bool:
        """A field that is TRUE unless it says otherwise."""
        return self.choice(name, ("TRUE", "FALSE", "1", "0"), "TRUE")[0] in ("TRUE", "1")

    def array(self, name: str, width: int = 1) -> Floats:
        """(n, width) finite numbers; none if the field is absent."""
        if name not in self._arrays:
            self._arrays[name] = self._convert(name)
        if (values := self._arrays[name]).size % width:
            raise self.at(name).error(
                f"{self.kind} {name} has {values.size} numbers, not a multiple of {width}"
            )
        return values.reshape(-1, width)

    def vector(self, name: str, *default: float) -> Floats:
        """As many numbers as the default has."""
        if name not in self.fields:
            return np.array(default, dtype=float)
        if (values := self.array(name).ravel()).size != len(default):
            raise self.at(name).error(
                f"{self.kind} {name} must be {len(default)} number(s), not {values.size}"
            )
        return values

    def number(self, name: str, default: float) -> float:
        """One number."""
        return float(self.vector(name, default)[0])

    def integers(self, name: str) -> Ints:
        """(n,) whole numbers."""
        values = self.array(name).ravel()
        if ((whole := values.astype(np.int64)) != values).any():
            raise self.at(name).error(f"{self.kind} {name} must hold whole numbers")
        return whole

    def _convert(self, name: str) -> Floats:
        text = " ".join(self.words(name))
        words = (_COMMENT.sub("", text) if "#" in text else text).replace(",", " ").split()
        try:
            values = np.array(words, dtype=float)
        except ValueError:
            values = np.array([_lenient(word) for word in words])
        if len(bad := np.flatnonzero(~(np.abs(values) <= _LARGEST))):
            word, (file, line) = words[bad[0]], self.at(name)
            raise Place(file, line + text.count("\n", 0, max(text.find(word), 0))).error(
                f"{self.kind} {name} has {word[:40]!r}, which is not a number within {_LARGEST:g}"
            )
        return values


def _lenient(word: str) -> float:
    try:
        return float.fromhex(word) if "x" in word.lower() else float(word)
    except (ValueError, OverflowError):
        return np.nan
