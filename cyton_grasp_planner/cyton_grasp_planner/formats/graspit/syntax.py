"""Inventor and VRML text to a tree of nodes. One grammar covers all five versions."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from cyton_grasp_planner.formats.files import decode, located, read_bytes
from cyton_grasp_planner.formats.graspit.nodes import Node, Numbers
from cyton_grasp_planner.formats.graspit.places import Place

MOST_DEPTH = 100
"""Of nodes inside nodes, through `USE` and included files too."""

MOST_REPEATS = 100_000
"""Nodes that `USE` and repeated includes may add to those that are written out."""

_MOST_BYTES = 512 * 2**20
_HEADER = re.compile(r"\s*#\s*(?:Inventor\s+V[12]\.\d|VRML\s+V[12]\.0)\s+(ascii|utf8|binary)", re.I)
_GAP = r"(?:[\s,]++|#[^\n]*+)*+"
_LETTER = r'[^\s,{}\[\]()|"#]'
_SKIP = re.compile(_GAP)
_TOKEN = re.compile(rf'{_LETTER}++|"(?:[^"\\]++|\\.)*+"|.', re.S)
_NUMBERS = re.compile(rf'(?:{_GAP}[-+.0-9][^\s,{{}}\[\]()|"#~]*+)++')
_PLAIN_LIST = re.compile(r"[-+.0-9eE, \t\n]*+(?=\])")
_NAME = re.compile(r"[A-Za-z_][\w:-]*")
_INCLUDES = {"File": "name", "WWWInline": "name", "Inline": "url"}


@dataclass
class _Job:
    """What the files of one scene share."""

    open_files: list[Path] = field(default_factory=list)
    done: dict[Path, Node] = field(default_factory=dict)
    repeats: int = 0


def parse_scene(data: bytes, path: Path | None = None) -> Node:
    """A `Group` of a file's top nodes, with included files as the children of their nodes.

    Args:
        data: The file's content. Its header, not its suffix, must say Inventor or VRML.
        path: Where it is, for messages and includes. With none, no file is opened.

    Raises:
        InputError: The message gives the file and line.
    """
    return _Parser(data, path, _Job([path.resolve()] if path else [])).scene(0)


class _Parser:
    def __init__(self, data: bytes, path: Path | None, job: _Job) -> None:
        self._path, self._job, self._file = path, job, str(path or "")
        self._text, self._at = decode(data).rstrip("\0\x1a"), 0
        self._line, self._counted = 1, 0
        self._named: dict[str, Node] = {}
        top = Place(self._file, 1)
        if data.startswith(b"\x1f\x8b"):
            raise top.error("it is compressed; unpack it with gunzip")
        if data.startswith(b"version https://git-lfs"):
            raise top.error("it is a Git LFS pointer, not the mesh; run `git lfs pull`")
        if not (header := _HEADER.match(self._text)):
            raise top.error("it does not begin with a header such as '#Inventor V2.1 ascii'")
        if header[1].lower() == "binary":
            raise top.error("binary Inventor is not read; save it as ASCII, as `ivcat` does")
        self._vrml2 = header[0].upper().split()[-3:-1] in (["#VRML", "V2.0"], ["VRML", "V2.0"])

    def scene(self, depth: int) -> Node:
        root = Node("Group", Place(self._file, 1))
        while token := self._peek():
            if token == "}":
                self._place().warn("a '}' that closes nothing is skipped")
                self._take()
            elif not self._statement():
                root.children.append(self._node(depth + 1))
        return self._measured(root)

    def _peek(self) -> str:
        """The next token; empty at the end."""
        self._at = _SKIP.match(self._text, self._at).end()  # type: ignore[union-attr]
        token = _TOKEN.match(self._text, self._at)
        return token[0] if token else ""

    def _take(self) -> str:
        token = self._peek()
        self._at += len(token)
        return token

    def _place(self) -> Place:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return Place(self._file, self._line)

    def _at_node(self) -> bool:
        token, start = self._peek(), self._at
        if token in ("DEF", "USE"):
            return True
        self._take()
        following, self._at = self._peek(), start
        return following == "{"

    def _statement(self) -> bool:
        """Skip a ROUTE, which only animates."""
        if (token := self._peek()) in ("PROTO", "EXTERNPROTO"):
            raise self._place().error(f"{token} is not read; export the file without prototypes")
        if token == "ROUTE":
            place = self._place()
            if (words := [self._take() for _ in range(4)])[2] != "TO" or not words[3]:
                raise place.error("expected ROUTE from.field TO to.field")
        return token == "ROUTE"

    def _node(self, depth: int) -> Node:
        self._peek()
        place, kind, name = self._place(), self._take(), ""
        if depth > MOST_DEPTH:
            raise place.error(f"nodes nest more than {MOST_DEPTH} deep")
        if kind == "USE":
            if (name := self._take()) not in self._named:
                raise place.error(f"USE {name[:40]!r} names no node that is complete by here")
            return self._repeated(self._named[name], place)
        if kind == "DEF":
            name, kind = self._take(), self._take()
        if not _NAME.fullmatch(kind) or self._take() != "{":
            cause = f"not {kind[:40]!r}" if self._peek() else "but the file ends; is it cut short?"
            raise place.error(f"expected a node such as 'Separator {{', {cause}")
        node = Node(re.sub(r"^So(?:VRML)?(?=[A-Z])", "", kind), place, self._vrml2, name)
        while self._more(node) != "}":
            if self._statement():
                continue
            if self._at_node():
                node.children.append(self._node(depth + 1))
            else:
                self._field(node, depth)
        self._take()
        if node.kind in _INCLUDES:
            self._include(node, depth)
        if name:
            self._named[name] = node
        return self._measured(node)

    def _more(self, node: Node) -> str:
        """The next token, of which there must be one."""
        if (token := self._peek()) in ("", '"'):
            what = "in a string that begins here, " if token else ""
            raise self._place().error(
                f"the file ends {what}inside the {node.kind} of line {node.place.line}; "
                "is it cut short?"
            )
        return token

    def _field(self, node: Node, depth: int) -> None:
        place, name = self._place(), self._take()
        if name == "~":  # Inventor's mark of a field that does not count.
            if node.fields:
                node.fields.popitem()
            return
        if not _NAME.fullmatch(name):
            raise place.error(f"expected a field of {node.kind}, not {name[:40]!r}")
        values = node.fields[name] = []
        if self._more(node) == "~":  # The mark may stand in for the value.
            return
        closer = {"[": "]", "(": ")"}.get(self._more(node))
        node.lines[name] = place.line
        if not closer:
            values.append(self._value(node, name, depth))
            return
        self._take()
        if plain := _PLAIN_LIST.match(self._text, self._at):  # Nearly all of a big file.
            values += [Numbers(plain[0])] if plain[0].strip(", \t\n") else []
            self._at = plain.end()
        while (token := self._more(node)) != closer:
            if token == "|":
                self._take()
            elif not self._statement():
                values.append(self._value(node, name, depth))
        self._take()

    def _value(self, node: Node, name: str, depth: int) -> "str | Node":
        if numbers := _NUMBERS.match(self._text, self._at):
            self._at = numbers.end()
            return Numbers(numbers[0])
        if self._at_node():
            return self._node(depth + 1)
        if (token := self._take()) in tuple("{}[]()|"):
            raise self._place().error(f"unexpected {token!r} in {node.kind} {name}")
        return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token[0] == '"' else token

    def _measured(self, node: Node) -> Node:
        inner = node.inner()
        node.size = 1 + sum(each.size for each in inner)
        node.height = 1 + max((each.height for each in inner), default=0)
        if node.height > MOST_DEPTH + 1:
            raise node.place.error(f"with each USE expanded, nodes nest over {MOST_DEPTH} deep")
        return node

    def _repeated(self, node: Node, place: Place) -> Node:
        self._job.repeats += node.size
        if self._job.repeats > MOST_REPEATS:
            raise place.error(f"USE and includes repeat more than {MOST_REPEATS:,} nodes")
        return node

    def _include(self, node: Node, depth: int) -> None:
        name, job = next(iter(node.words(_INCLUDES[node.kind])), ""), self._job
        if self._path is None:
            raise node.place.error(f"it includes {name!r}, and no other file is opened for it")
        if "://" in name:
            raise node.place.error(f"only local files are included, not {name[:200]!r}")
        path = node.place.find(name, self._path.parent)
        if (key := path.resolve()) in job.open_files:
            cycle = " includes ".join(file.name for file in (*job.open_files, key))
            raise node.place.error(f"the includes form a cycle: {cycle}")
        if key in job.done:
            node.children.append(self._repeated(job.done[key], node.place))
            return
        with located(node.place):
            data = read_bytes(path, _MOST_BYTES)
        job.open_files.append(key)
        job.done[key] = _Parser(data, path, job).scene(depth + 1)
        job.open_files.pop()
        node.children.append(job.done[key])
