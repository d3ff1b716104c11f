"""Inventor and VRML files as triangles or as shapes, and shapes as Inventor."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.graspit.scene import LABEL, Piece, pieces_of
from cyton_grasp_planner.formats.graspit.syntax import parse_scene
from cyton_grasp_planner.formats.graspit.tessellation import Triangles, box_size
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import transform_points
from cyton_grasp_planner.model.shapes import Box, Shape, Surface

_MOST_SHAPES = 64  # A file of more is one mesh.
_FARTHEST = 1e12


def parse_inventor(data: bytes, path: Path | None = None) -> Triangles:
    """All the vertices and faces, in the file's units. See `parse_scene`."""
    return _joined([_placed(piece, np.eye(4)) for piece in pieces_of(parse_scene(data, path))])


def parse_shapes(data: bytes, path: Path | None, owner_from_file: Floats) -> tuple[Shape, ...]:
    """The file's shapes under an affine map; none if it has no triangles.

    Each closed solid stays a shape of its own, and a cube stays a box, since convex shapes are
    the quickest to collide. The open pieces are welded into one surface.
    """
    pieces = pieces_of(parse_scene(data, path))
    shapes, loose = [], []
    for piece in pieces:
        if len(pieces) > _MOST_SHAPES:
            loose.append(piece)
        elif box := _box(piece, owner_from_file):
            shapes.append(box)
        elif mesh := _cleaned(_placed(piece, owner_from_file)):
            if len(pieces) == 1 or mesh.is_solid:
                shapes.append(Shape(Surface(mesh), color=piece.color, label=piece.label))
            else:
                loose.append(piece)
    for label in dict.fromkeys(piece.label for piece in loose):
        alike = [piece for piece in loose if piece.label == label]
        if mesh := _cleaned(_joined([_placed(piece, owner_from_file) for piece in alike])):
            color = max(alike, key=lambda piece: len(piece.faces)).color
            shapes.append(Shape(Surface(mesh), color=color, label=label))
    return tuple(shapes)


def _placed(piece: Piece, outer: Floats) -> Triangles:
    matrix = outer @ piece.matrix
    points = transform_points(matrix, piece.points)
    if not np.abs(points).max() <= _FARTHEST:
        raise piece.node.place.error(f"once placed, it has a coordinate past {_FARTHEST:g}")
    return points, piece.faces[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else piece.faces


def _joined(parts: list[Triangles]) -> Triangles:
    starts = np.cumsum([0] + [len(points) for points, _ in parts])
    faces = [faces + start for (_, faces), start in zip(parts, starts, strict=False)]
    return (
        np.vstack([np.empty((0, 3)), *(points for points, _ in parts)]),
        np.vstack([np.empty((0, 3), dtype=np.int64), *faces]),
    )


def _cleaned(triangles: Triangles) -> Mesh | None:
    try:
        mesh = Mesh.clean(*triangles)
    except InputError:  # All else is checked by now, so it has no area.
        return None
    return mesh if len(mesh.faces) else None


def _box(piece: Piece, outer: Floats) -> Shape | None:
    if piece.node.kind not in ("Cube", "Box"):
        return None
    _placed(piece, outer)
    pose = outer @ piece.matrix
    edges = pose[:3, :3] * box_size(piece.node)
    if (sides := np.linalg.norm(edges, axis=0)).min() < 1e-9:
        return None
    axes = edges / sides
    if np.abs(axes.T @ axes - np.eye(3)).max() > 1e-9:
        return None
    pose[:3, :3] = axes * np.sign(np.linalg.det(axes))
    return Shape(Box(tuple(sides.tolist())), pose, piece.color, piece.label)


def write_inventor(shapes: Iterable[Shape]) -> str:
    """Inventor 2.1 text in millimetres. Boxes stay cubes, and the rest become triangles."""
    lines = ["#Inventor V2.1 ascii", "", "Separator {"]
    lines.append("  ShapeHints { vertexOrdering COUNTERCLOCKWISE }")
    for shape in shapes:
        looks = f"diffuseColor {_row(shape.color[:3])} transparency {1 - shape.color[3]:.6g}"
        name = f"DEF {LABEL}{shape.label} " if shape.label else ""
        lines += [f"  {name}Separator {{", f"    Material {{ {looks} }}"]
        if isinstance(shape.geometry, Box):
            pose = np.array(shape.owner_from_shape)
            pose[:3, 3] *= 1000
            width, height, depth = (f"{1000 * side:.12g}" for side in shape.geometry.size)
            lines.append(f"    MatrixTransform {{ matrix {_row(pose.T.ravel())} }}")
            lines.append(f"    Cube {{ width {width} height {height} depth {depth} }}")
        else:
            points = (f"      {_row(point)}" for point in (1000 * shape.mesh.vertices).tolist())
            faces = (f"      {a}, {b}, {c}, -1" for a, b, c in shape.mesh.faces.tolist())
            lines += ["    Coordinate3 { point [", ",\n".join(points), "    ] }"]
            lines += ["    IndexedFaceSet { coordIndex [", ",\n".join(faces), "    ] }"]
        lines.append("  }")
    return "\n".join([*lines, "}", ""])


def _row(values: Iterable[float]) -> str:
    return " ".join(f"{round(value, 12) + 0.0:.12g}" for value in values)
