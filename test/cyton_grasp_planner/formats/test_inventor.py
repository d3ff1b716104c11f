"""Inventor and VRML geometry: closed forms, seeded properties, and damaged files."""

import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.graspit.inventor import (
    parse_inventor,
    parse_shapes,
    write_inventor,
)
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.formats.meshes import parse_mesh
from cyton_grasp_planner.geometry.mesh import Mesh
from support.inventor import INVENTOR, SAMPLES, VRML2, check_parse

TETRAHEDRON = "point [0 0 0, 1 0 0, 0 1 0, 0 0 1]"
INSIDE_OUT = "coordIndex [0 1 2 -1 0 3 1 -1 0 2 3 -1 1 3 2]"
PRISM = 10 * np.sin(np.pi / 10)  # The area of a regular polygon of 20 sides and radius 1.


def mesh(text, header=INVENTOR):
    return Mesh.clean(*parse_inventor((header + text).encode()))


def signed_volume(solid):
    return np.linalg.det(solid.vertices[solid.faces]).sum() / 6


@pytest.mark.parametrize(
    ("text", "triangles", "volume"),
    [
        ("Cube { width 1 depth 3 }", 12, 6),
        ("Cylinder { radius 2 height 3 }", 76, 12 * PRISM),
        ("Cone { bottomRadius 2 height 3 }", 38, 4 * PRISM),
        ("SoScale { scaleFactor -1 1 1 } Cube { }", 12, 8),
        ("Units { units MILLIMETERS } Cube { }", 12, 8e-9),
        (
            "ShapeHints { vertexOrdering CLOCKWISE } "
            f"Coordinate3 {{ {TETRAHEDRON} }} IndexedFaceSet {{ {INSIDE_OUT} }}",
            4,
            1 / 6,
        ),
        (
            f"Shape {{ geometry IndexedFaceSet {{ ccw FALSE coord Coordinate {{ {TETRAHEDRON} }} "
            f"{INSIDE_OUT} }} }}",
            4,
            1 / 6,
        ),
        (
            f"IndexedTriangleStripSet {{ vertexProperty VertexProperty {{ "
            f"{TETRAHEDRON.replace('point', 'vertex')} }} coordIndex [0 2 1 3 0 2] }}",
            4,
            1 / 6,
        ),
    ],
)
def test_solids_are_closed_and_face_outward(text, triangles, volume):
    solid = mesh(text)
    assert (len(solid.faces), solid.is_solid) == (triangles, True)
    assert signed_volume(solid) == pytest.approx(volume)


def test_a_sphere_is_cut_as_in_graspit_and_parts_can_be_left_off():
    sphere = mesh("Sphere { radius 2 }")
    assert (len(sphere.faces), sphere.is_solid, signed_volume(sphere) > 30) == (390, True, True)
    assert np.allclose(np.linalg.norm(sphere.vertices, axis=1), 2)
    assert len(mesh("Cylinder { parts ( SIDES | TOP ) }").faces) == 58
    assert len(mesh("Shape { geometry Cone { side FALSE } }", VRML2).faces) == 18


@pytest.mark.parametrize(
    ("text", "header", "x"),
    [
        ("Separator { Translation { translation 5 0 0 } } Cube { }", INVENTOR, 0),
        ("Group { Translation { translation 5 0 0 } } Cube { }", INVENTOR, 5),
        ("DEF a Translation { translation 5 0 0 } USE a Cube { }", INVENTOR, 10),
        (
            "RotationXYZ { axis Z angle 1.570796327 } Transform { translation 0 5 0 } Cube {}",
            INVENTOR,
            -5,
        ),
        ("MatrixTransform { matrix 1 0 0 0 0 1 0 0 0 0 1 0 7 0 0 1 } Cube { }", INVENTOR, 7),
        ("Switch { whichChild 1 Sphere { } Cube { } }", INVENTOR, 0),
        ("Transform { translation 5 0 0 } Shape { geometry Box { } }", VRML2, 0),
        ("Transform { translation 5 0 0 children Cube { } } }", VRML2, 5),
    ],
)
def test_placement_follows_the_rules_of_state(text, header, x):
    assert np.allclose(mesh(text, header).bounds, [[x - 1, -1, -1], [x + 1, 1, 1]])


def test_random_transforms_agree_with_scipy_in_both_dialects():
    rng = np.random.default_rng(0)
    for _ in range(20):
        corners, flat, nested = mesh("Cube { }").vertices, "Cube { }", "Shape { geometry Box { } }"
        for _ in range(3):
            move, center, turn, axes, scale = rng.normal(size=(5, 3))
            local = Rotation.from_rotvec(axes).inv().apply(corners - center) * scale
            corners = Rotation.from_rotvec(axes).apply(local)
            corners = Rotation.from_rotvec(turn).apply(corners) + center + move
            values = (
                move,
                center,
                [*turn, np.linalg.norm(turn)],
                [*axes, np.linalg.norm(axes)],
                scale,
            )
            names = ("translation", "center", "rotation", "scaleOrientation", "scale")
            fields = " ".join(
                f"{name} {' '.join(map(str, v))}" for name, v in zip(names, values, strict=True)
            )
            flat = f"Transform {{ {fields.replace('scale ', 'scaleFactor ')} }} {flat}"
            nested = f"Transform {{ {fields} children [ {nested} ] }}"
        for solid in (mesh(flat), mesh(nested, VRML2)):
            assert np.allclose(np.sort(solid.vertices, axis=0), np.sort(corners, axis=0))
            assert signed_volume(solid) > 0


@pytest.mark.parametrize("text", SAMPLES)
def test_what_is_written_reads_back(text):
    shapes = parse_shapes(text.encode(), None, np.eye(4))
    again = parse_shapes(write_inventor(shapes).encode(), None, np.diag([1e-3, 1e-3, 1e-3, 1]))
    for old, new in zip(shapes, again, strict=True):
        assert np.allclose(old.mesh.bounds, new.mesh.bounds)
        assert old.mesh.areas.sum() == pytest.approx(new.mesh.areas.sum())
        assert old.color == new.color


@pytest.mark.parametrize("text", SAMPLES[:2])
def test_a_file_cut_anywhere_is_refused(text):
    for end in range(len(INVENTOR) + 1, len(text) - 1):
        assert not check_parse(text[:end].encode()), end


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_seeded_damage_gives_shapes_or_an_error_with_a_line():
    rng, parsed = np.random.default_rng(0), 0
    odd = ["1e308", "-1", "nan", "1e-320", "99999999999", "0", "[", "}", '"', "USE", "NULL", "\0"]
    for trial in range(600):
        words = re.split(r"(\s+)", SAMPLES[trial % len(SAMPLES)])
        for at in 2 * rng.integers(3, len(words) // 2, rng.integers(1, 3)):
            words[at] = rng.choice([rng.choice(odd), rng.choice(words), ""])
        parsed += check_parse("".join(words).encode())
    assert 30 < parsed < 570


def doubling(levels):
    return "DEF n0 Cube { }\n" + "".join(
        f"DEF n{i + 1} Group {{ USE n{i} USE n{i} }}\n" for i in range(levels)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Separator {\nCube { }\n", "line 4: the file ends inside the Separator of line 2"),
        (doubling(60), "line 17: USE and includes repeat"),
        ("DEF a Separator {\nUSE a }", "line 3: USE 'a' names no node"),
        ("Separator {" * 5000, "line 2: nodes nest more than"),
        ("DEF a Cube { }" + " DEF a Group { USE a }" * 200, "line 2: with each USE expanded"),
        ("\nNurbsSurface { }", "line 3: unknown node NurbsSurface"),
        ("Teapot { size 3 }", "line 2: unknown node Teapot"),
        ("Torus { majorRadius 4 minorRadius 1 }", "line 2: unknown node Torus"),
        ("TriangleFan { }", "line 2: unknown node TriangleFan"),
        ("Fancy {\nCube { } }", "line 2: Fancy is no known kind of group"),
        ("Shape { geometry\nBlob { } }", "line 3: unknown node Blob"),
        ("Cube {\nwidht 3 }", "line 3: Cube has no field 'widht'"),
        ("Coordinate3 { point [0 0 0\n1 0 1e99] } FaceSet { }", "line 3: Coordinate3 point has"),
        ("Coordinate3 { point [0 0 0 1] } FaceSet { }", "line 2: Coordinate3 point has 4 numbers"),
        ("IndexedFaceSet {\ncoordIndex [0 1 2] }", "line 3: coordIndex has 0, but there are 0"),
        ("\nFile { name gone.iv }", "line 3: no such file 'gone.iv'"),
        ("File { name bad.iv }", "line 2: the includes form a cycle: bad.iv includes bad.iv"),
        ("PROTO a [ ] { }", "line 2: PROTO is not read"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_line(text, message, tmp_path):
    (path := tmp_path / "bad.iv").write_text(INVENTOR + text)
    with pytest.raises(InputError, match=re.escape(f"{path}: {message}")):
        load_body(path, "mm")


def test_an_ignored_field_needs_no_value_and_no_space():
    found = mesh("Material { diffuseColor ~ } Cube { width 8~ height ~ depth 4 }")
    assert np.allclose(found.bounds, mesh("Cube { depth 4 }").bounds)


def test_what_is_left_out_is_warned_of(caplog):
    assert (
        len(mesh('Text3 { string "hi" } Glow { level 2 } Switch { Sphere { } } Cube { } }').faces)
        == 12
    )
    for words in ("Text3 is lettering", "Glow is unknown", "chooses none", "closes nothing"):
        assert words in caplog.text


def test_files_include_others_but_bytes_from_a_request_do_not(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/3d.wrl").write_text(VRML2 + 'Inline { url [ "cube.iv" ] }')
    (tmp_path / "parts/cube.iv").write_text(INVENTOR + "Cube { }")
    text = (
        'File { name parts/3d.wrl } Translation { translation 9 0 0 } File { name "parts/3d.wrl" }'
    )
    (tmp_path / "top.IV").write_text(INVENTOR + text)
    assert np.allclose(load_body(tmp_path / "top.IV", "mm").mesh.bounds[:, 0], [-0.001, 0.01])
    with pytest.raises(InputError, match="no other file is opened"):
        parse_mesh((tmp_path / "top.IV").read_bytes(), str(tmp_path / "top.IV"))
