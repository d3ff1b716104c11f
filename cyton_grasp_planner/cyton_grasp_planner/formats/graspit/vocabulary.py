"""Which Inventor and VRML nodes and fields matter to a shape, and what to do with the others."""

import re

from cyton_grasp_planner.formats.graspit.nodes import Node, Numbers


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


NO_TRIANGLES = _names("""
    MaterialBinding Normal NormalBinding Info Label LightModel DrawStyle Texture2 Texture2Transform
    TextureCoordinate2 TextureCoordinateBinding TextureCoordinateDefault TextureCoordinatePlane
    TextureCoordinateEnvironment EventCallback Callback LineSet IndexedLineSet PointSet MarkerSet
    IndexedPointSet Text2 Font FontStyle Complexity PickStyle Environment PackedColor ColorIndex
    MaterialIndex TransparencyType PolygonOffset DirectionalLight PointLight SpotLight
    PerspectiveCamera OrthographicCamera Color TextureCoordinate TextureTransform ImageTexture
    PixelTexture MovieTexture NavigationInfo Viewpoint WorldInfo Background Fog Sound AudioClip
    TimeSensor TouchSensor PlaneSensor CylinderSensor SphereSensor ProximitySensor
    VisibilitySensor ColorInterpolator CoordinateInterpolator NormalInterpolator
    OrientationInterpolator PositionInterpolator ScalarInterpolator
""")
LETTERING = _names("Text3 AsciiText Text")

_UNREAD = _names("""
    NurbsSurface IndexedNurbsSurface Extrusion ElevationGrid Array MultipleCopy ResetTransform
    AntiSquish SurroundScale Rotor Pendulum Shuttle
""")
_GEOMETRIC = re.compile(  # Parts of the names of fields, and of nodes.
    "point|vertex|vertices|coord|face|triangle|polygon|mesh|radius|radii|diameter|size|width|height"
    "|depth|length|spine|crossSection|translation|rotation|scale|matrix|file|url",
    re.I,
)
_LOOKS = _names("""
    materialIndex normalIndex textureCoordIndex texCoordIndex colorIndex color normal texCoord
    colorPerVertex normalPerVertex creaseAngle convex solid bboxCenter bboxSize fields
""")
_SOURCES = "vertexProperty startIndex"
_FIELDS = {
    kind: _names(fields) | _LOOKS
    for kind, fields in {
        "Transform": "translation rotation scale scaleFactor scaleOrientation center children",
        "Translation": "translation",
        "Rotation": "rotation",
        "RotationXYZ": "axis angle",
        "Scale": "scaleFactor",
        "MatrixTransform": "matrix",
        "Units": "units",
        "Cube": "width height depth",
        "Box": "size",
        "Sphere": "radius",
        "Cylinder": "radius height parts side top bottom",
        "Cone": "bottomRadius height parts side bottom",
        "Coordinate": "point",
        "Coordinate3": "point",
        "Shape": "appearance geometry",
        "Group": "children",
        "IndexedFaceSet": "coordIndex coord ccw vertexProperty",
        "IndexedTriangleStripSet": "coordIndex vertexProperty",
        "FaceSet": f"numVertices {_SOURCES}",
        "TriangleStripSet": f"numVertices {_SOURCES}",
        "QuadMesh": f"verticesPerRow verticesPerColumn {_SOURCES}",
    }.items()
}


def check_fields(node: Node) -> None:
    """Refuse a misspelt field where it would leave a default size or place in force."""
    if (known := _FIELDS.get(node.kind)) and (odd := sorted(node.fields.keys() - known)):
        raise node.at(odd[0]).error(
            f"{node.kind} has no field {odd[0]!r}; it has {', '.join(sorted(known - _LOOKS))}"
        )


def may_carry_geometry(node: Node) -> bool:
    """Whether skipping an unknown node could lose or misplace triangles."""
    runs = [v for values in node.fields.values() for v in values if isinstance(v, Numbers)]
    return (
        node.kind in _UNREAD
        or any(map(_GEOMETRIC.search, node.fields))
        or bool(_GEOMETRIC.search(node.kind) and not node.kind.startswith("Texture"))
        or any(len(run.replace(",", " ").split(None, 9)) >= 9 for run in runs)
        or any(inner.kind not in NO_TRIANGLES for inner in node.inner())
    )
