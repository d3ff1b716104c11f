"""Walks an Inventor or VRML scene, and gathers its shapes in their places."""

from dataclasses import dataclass, replace

import numpy as np

from cyton_grasp_planner.formats.graspit import tessellation, vocabulary
from cyton_grasp_planner.formats.graspit.nodes import Node
from cyton_grasp_planner.formats.graspit.placement import PLACEMENTS, placement
from cyton_grasp_planner.formats.graspit.tessellation import FACE_SETS, PRIMITIVES, Triangles
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.mesh import MAX_FACES
from cyton_grasp_planner.model.shapes import GREY, Color

LABEL = "cyton_grasp_"
"""Begins the name of a Separator that labels its shapes."""

_SEPARATORS = ("Separator", "Annotation", "Selection", "WWWAnchor", "WWWInline", "Inline")
_VRML_GROUPS = ("Anchor", "Billboard", "Collision")
_COORDINATES = {"Coordinate": "point", "Coordinate3": "point", "VertexProperty": "vertex"}
_UNITS = {
    **{"METERS": 1.0, "CENTIMETERS": 1e-2, "MILLIMETERS": 1e-3, "MICROMETERS": 1e-6},
    **{"MICRONS": 1e-6, "NANOMETERS": 1e-9, "ANGSTROMS": 1e-10, "KILOMETERS": 1e3},
    **{"FEET": 0.3048, "INCHES": 0.0254, "POINTS": 0.0254 / 72, "YARDS": 0.9144},
    **{"MILES": 1609.344, "NAUTICAL_MILES": 1852.0},
}
_FARTHEST = 1e12


@dataclass(frozen=True, eq=False)
class Piece:
    """One use of a shape node: its triangles, and the affine map that places them."""

    node: Node
    points: Floats
    faces: Ints
    matrix: Floats
    color: Color
    label: str


@dataclass
class _State:
    matrix: Floats
    coordinates: Node | None = None
    clockwise: bool = False
    unit: float = 1.0
    color: Color = GREY
    label: str = ""


def pieces_of(root: Node) -> list[Piece]:
    """The shapes that have faces; raises `InputError`, with the file and line."""
    walker = _Walker()
    walker.visit(root, _State(np.eye(4)))
    return walker.pieces


class _Walker:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self._faces = 0
        self._triangles: dict[tuple[Node, Node | None], Triangles] = {}
        self._matrices: dict[Node, Floats] = {}
        self._warned: set[str] = set()

    def visit(self, node: Node, state: _State) -> None:
        vocabulary.check_fields(node)
        if node.kind in vocabulary.NO_TRIANGLES:
            if lost := [n for n in node.children if n.kind not in vocabulary.NO_TRIANGLES]:
                raise lost[0].place.error(f"a {lost[0].kind} cannot stand inside a {node.kind}")
        elif not self._group(node, state):
            if node.children and vocabulary.may_carry_geometry(node):
                raise node.place.error(
                    f"{node.kind} is no known kind of group, and it holds a "
                    f"{node.children[0].kind}; put the geometry in a Separator"
                )
            self._leaf(node, state)

    def _group(self, node: Node, state: _State) -> bool:
        """Visit the children of a node that groups others; False if it is no such node."""
        kind, children = node.kind, node.children
        if kind == "Transform" and (node.vrml2 or "children" in node.fields or children):
            state = replace(state, matrix=self._placed(node, state))
        elif kind in _SEPARATORS or kind in _VRML_GROUPS:
            ours = node.name.startswith(LABEL)
            state = replace(state, label=node.name.removeprefix(LABEL) if ours else state.label)
        elif kind == "Shape":
            state, geometry = replace(state, color=GREY), node.nodes("geometry")
            known = (*PRIMITIVES, *FACE_SETS, *vocabulary.NO_TRIANGLES, *vocabulary.LETTERING)
            if geometry and geometry[0].kind not in known:
                raise geometry[0].place.error(_unread(geometry[0]))
            children = node.nodes("appearance") + geometry + children
        elif kind == "Appearance":
            children = node.nodes("material") + children
        elif kind == "Switch":
            options = node.nodes("choice") + children
            which = int(node.number("whichChoice", node.number("whichChild", -1)))
            children = options if which == -3 else options[which : which + 1] if which >= 0 else []
            if options and not children:
                node.place.warn("this Switch chooses none of its children, so they are left out")
        elif kind in ("LOD", "LevelOfDetail"):
            children = (node.nodes("level") + children)[:1]
        elif kind not in ("Group", "File", "TransformSeparator"):
            return False
        before = state.matrix
        state = replace(state) if {"children", "choice", "level"} & node.fields.keys() else state
        for child in node.nodes("children") + children:
            self.visit(child, state)
        if kind == "TransformSeparator":
            state.matrix = before
        return True

    def _leaf(self, node: Node, state: _State) -> None:
        if node.kind in PLACEMENTS:
            state.matrix = self._placed(node, state)
        elif node.kind in PRIMITIVES or node.kind in FACE_SETS:
            self._shape(node, state)
        elif node.kind in _COORDINATES:
            state.coordinates = node
        elif node.kind == "ShapeHints":
            if "vertexOrdering" in node.fields:
                state.clockwise = node.words("vertexOrdering") == ["CLOCKWISE"]
        elif node.kind == "Units":
            unit = _UNITS[node.choice("units", tuple(_UNITS), "METERS")[0]]
            state.matrix = state.matrix @ np.diag([*[unit / state.unit] * 3, 1.0])
            state.unit = unit
        elif node.kind in ("Material", "BaseColor"):
            colors = node.array("rgb" if node.kind == "BaseColor" else "diffuseColor", 3)
            if len(colors):
                clear = node.array("transparency")[:1].sum()
                red, green, blue, alpha = np.clip([*colors[0], 1 - clear], 0, 1).tolist()
                state.color = red, green, blue, alpha
        elif node.kind not in vocabulary.LETTERING and vocabulary.may_carry_geometry(node):
            raise node.place.error(_unread(node))
        elif node.kind not in self._warned:
            self._warned.add(node.kind)
            what = "lettering" if node.kind in vocabulary.LETTERING else "unknown, and has no shape"
            node.place.warn(f"{node.kind} is {what}; it is left out")

    def _placed(self, node: Node, state: _State) -> Floats:
        if node not in self._matrices:
            self._matrices[node] = placement(node)
        matrix = state.matrix @ self._matrices[node]
        if not np.abs(matrix).max() <= _FARTHEST:
            raise node.place.error(f"the transforms up to here multiply to over {_FARTHEST:g}")
        return matrix

    def _shape(self, node: Node, state: _State) -> None:
        source = None if node.kind in PRIMITIVES else _coordinates(node, state)
        if (node, source) not in self._triangles:
            if node.kind in PRIMITIVES:
                points, faces = tessellation.primitive(node)
            else:
                given = source.array(_COORDINATES[source.kind], 3) if source else np.empty((0, 3))
                points, faces = tessellation.face_set(node, given)
            if faces.size < len(points):  # Many face sets may share one long list of points.
                used, faces = np.unique(faces, return_inverse=True)
                points, faces = points[used], faces.reshape(-1, 3)
            self._triangles[node, source] = points, faces
        points, faces = self._triangles[node, source]
        self._faces += len(faces)
        if self._faces > MAX_FACES:
            raise node.place.error(f"by here it has over {MAX_FACES:,} faces; simplify it")
        if source and (not node.flag("ccw") if "coord" in node.fields else state.clockwise):
            faces = faces[:, ::-1]
        if len(faces):
            self.pieces.append(Piece(node, points, faces, state.matrix, state.color, state.label))


def _coordinates(node: Node, state: _State) -> Node | None:
    for own in node.nodes("coord") + node.nodes("vertexProperty"):
        if own.kind not in _COORDINATES:
            raise own.place.error(f"expected the coordinates of a {node.kind}, not a {own.kind}")
        vocabulary.check_fields(own)
        if own.kind != "VertexProperty" or own.fields.get("vertex"):
            return own
    return state.coordinates


def _unread(node: Node) -> str:
    return f"unknown node {node.kind}, which may carry geometry; export it as an IndexedFaceSet"
