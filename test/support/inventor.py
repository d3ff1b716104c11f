"""Small scenes that between them use most of Inventor and VRML, and a check for any bytes."""

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.graspit.inventor import parse_shapes

INVENTOR, VRML2 = "#Inventor V2.1 ascii\n", "#VRML V2.0 utf8\n"

SAMPLES = (
    INVENTOR
    + """Separator { Info { string "a } \\" b" } Units { units MILLIMETERS }
  ShapeHints { vertexOrdering CLOCKWISE } Material { diffuseColor [ 1 0 0 ] transparency 0.5 }
  Transform { translation 1 2 3 rotation 0 1 0 .5 scaleFactor 1 2 3 center 1 0 0 }
  DEF a Separator { RotationXYZ { axis Y angle 1 } Cube { width 3 }
    Cone { parts (SIDES | BOTTOM) } }
  Group { MatrixTransform { matrix 1 0 0 0 0 1 0 0 0 0 1 0 4 5 6 1 } } USE a
  Switch { whichChild 1 Sphere { } Cylinder { radius 2 ~ } } }
""",
    INVENTOR
    + """Separator { Coordinate3 { point [ 0 0 0, 2 0 0, 2 2 0, 1 .5 0, 0 2 0, 0 0 1 ] }
  IndexedFaceSet { coordIndex [ 0, 1, 2, 3, 4, -1, 0, 1, 5 ] } FaceSet { numVertices [ 3, -1 ] }
  QuadMesh { verticesPerRow 2 verticesPerColumn 3 } TriangleStripSet { startIndex 1 numVertices 4 }
  IndexedTriangleStripSet { vertexProperty VertexProperty { vertex [ 0 0 0, 1 0 0, 0 1 0, 1 1 1 ]
    orderedRGBA 0xff0000ff } coordIndex [ 0 1 2 3 -1 ] } }
""",
    VRML2
    + """DEF t Transform { scale 1 -2 1 scaleOrientation 1 1 0 1 children [
  Shape { appearance Appearance { material Material { diffuseColor 0 1 0 } } geometry
    IndexedFaceSet { ccw FALSE coord DEF c Coordinate { point [ 0 0 0 1 0 0 0 1 0 ] } # one
    coordIndex [ 0 1 2 -1 ] } }
  Switch { whichChoice 0 choice [ Shape { geometry Box { size 1 2 3 } } ] }
  LOD { level [ Shape { geometry Cylinder { top FALSE } } ] } DEF s TimeSensor { loop TRUE } ] }
ROUTE s.time TO t.x Collision { children USE t }
""",
)


def check_parse(data: bytes) -> bool:
    """Whether the bytes parse. Either way, the result must be sound."""
    try:
        shapes = parse_shapes(data, None, np.eye(4))
    except InputError as error:
        assert str(error).startswith("line "), error
        return False
    for shape in shapes:
        assert len(shape.mesh.faces)
        assert np.isfinite(shape.mesh.vertices[shape.mesh.faces]).all()
    return True
