"""COLLADA, through pycollada. trimesh would silently drop whatever part it fails to read."""

import io
import warnings
from xml.etree import ElementTree

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.fields import to_number
from cyton_grasp_planner.formats.files import decode
from cyton_grasp_planner.formats.xml_file import parse_xml
from cyton_grasp_planner.geometry.arrays import Floats, Ints
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.polygons import triangulate

_SHAPE_PARTS = ("library_geometries", "library_nodes", "library_visual_scenes", "scene")
_LOOKS = ("bind_material", "extra", "instance_camera", "instance_light")


def parse_dae(data: bytes) -> tuple[Floats, Ints]:
    """Vertices (n, 3) with node transforms applied, and faces (m, 3); raises `InputError`."""
    import collada

    root = parse_xml(decode(data))
    if _name(root) != "COLLADA":
        raise InputError("not a COLLADA file: its root element is not <COLLADA>")
    if root.find(".//{*}instance_controller") is not None:
        raise InputError("it has a skinned mesh; export it without its armature")
    root[:] = [part for part in root if _name(part) in _SHAPE_PARTS]
    for element in root.iter():  # So that a broken material or texture does no harm.
        element[:] = [child for child in element if _name(child) not in _LOOKS]
    parts = []
    try:
        with warnings.catch_warnings(action="ignore"):
            document = collada.Collada(io.BytesIO(ElementTree.tostring(root)))
        for placed in document.scene.objects("geometry") if document.scene else ():
            for primitive in placed.original.primitives:
                if isinstance(primitive, collada.lineset.LineSet) or not len(primitive):
                    continue
                points = np.array(primitive.vertex, dtype=float)
                corners = np.array(primitive.vertex_index, dtype=np.int64).ravel()
                sizes = np.array(getattr(primitive, "vcounts", np.full(len(corners) // 3, 3)))
                corners, sizes = corners[(sizes >= 3).repeat(sizes)], sizes[sizes >= 3]
                if len(sizes):
                    mesh = Mesh(points, triangulate(points, corners, sizes))
                    parts.append(mesh.transformed(np.array(placed.matrix, dtype=float)))
    except Exception as error:  # Its parser lets out whatever a damaged file provokes.
        raise InputError(f"not valid COLLADA ({error})") from error
    if not parts:
        raise InputError("its scene has no triangles")
    whole = Mesh.join(parts)
    return whole.vertices, whole.faces


def dae_unit(data: bytes) -> float | None:
    """The metres for each unit that a COLLADA file declares, if it does."""
    element = parse_xml(decode(data)).find("{*}asset/{*}unit[@meter]")
    if element is None:
        return None
    if (unit := to_number(element.get("meter"), "<unit meter>")) <= 0:
        raise InputError(f"<unit meter> must be above zero, not {unit:g}")
    return unit


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
