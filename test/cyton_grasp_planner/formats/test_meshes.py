import csv
import json
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.formats.meshes import UNITS, UnitsNeededError, read_mesh

SIZE = (0.02, 0.04, 0.06)
CORNER = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
DAE = """<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{unit}<up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
  <source id="p"><float_array id="a" count="12">0 0 0 10 0 0 0 20 0 0 0 30</float_array>
    <technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
    <param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common>
  </source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <triangles count="4" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
    <p>0 2 1 0 1 3 1 2 3 2 0 3</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><translate>100 0 0</translate>
  <instance_geometry url="#g"><bind_material><technique_common>
    <instance_material symbol="m" target="#lost"/></technique_common></bind_material>
  </instance_geometry>
</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>
"""


def exported(suffix, kind):
    box = trimesh.creation.box(SIZE)
    data = box.export(file_type="ply", encoding="ascii") if kind == "ply_ascii" else None
    data = data or box.export(file_type=kind)
    return f"box.{suffix}", data.encode() if isinstance(data, str) else data


FORMATS = pytest.mark.parametrize(
    ("name", "data"),
    [
        pytest.param(*exported(suffix, kind), id=kind)
        for suffix, kind in [
            ("stl", "stl"),
            ("STL", "stl_ascii"),
            ("Obj", "obj"),
            ("ply", "ply"),
            ("PLY", "ply_ascii"),
            ("dae", "dae"),
            ("glb", "glb"),
        ]
    ],
)


@pytest.fixture
def read(tmp_path):
    def read(name, data, **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_mesh(tmp_path / name, **options)

    return read


@FORMATS
def test_every_format_gives_the_same_solid(read, name, data):
    mesh = read(name, data).mesh
    assert (len(mesh.vertices), len(mesh.faces), mesh.is_solid) == (8, 12, True)
    assert_allclose(mesh.bounds[1], np.divide(SIZE, 2), rtol=1e-6)


@FORMATS
def test_damage_is_named_and_quiet(read, name, data, capfd, caplog, recwarn):
    garbage = np.random.default_rng(0).bytes(2000)
    for damaged in (b"", b"hello\n", garbage, data[:20], data[: len(data) // 2]):
        with pytest.raises(InputError, match=f"{name}: .+"):
            read(name, damaged)
    assert capfd.readouterr() == ("", "") and not caplog.records and not recwarn.list


@FORMATS
def test_random_damage_never_escapes_as_another_error(read, name, data, recwarn):
    rng, refused = np.random.default_rng(1), 0
    for _ in range(40):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(len(data), size=4)] = rng.integers(256, size=4)
        try:
            assert np.isfinite(read(name, damaged.tobytes()).mesh.areas).all()
        except InputError:
            refused += 1
    assert refused and not recwarn.list


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CORNER.replace("\n", "\r\n"),
        CORNER.replace(" ", "\t").replace("\n", "  # note\n  ").rstrip(),
        CORNER.replace("f 1 3 2", "vt 0 0\nvn 0 0 1\nusemtl lost\nf 1/1/1 3//1 \\\n 2/1"),
        CORNER.replace("v 1 0 0", "# C:\\scans\\\nv 1e0 +0. 0 0.5 0.5 0.5"),
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -1 -2\nv 0 0 1\nf -4 -3 -1\nf 2 3 4\nf -2 1 -1\n",
    ],
)
def test_spellings_of_obj(read, text):
    assert read("a.obj", text).mesh.digest == read("b.obj", CORNER).mesh.digest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("v 1 0 0", "v 1,0 0,0 0,0", "line 2: .*decimal point"),
        ("v 1 0 0", "v 1 0", "line 2: a vertex needs three numbers"),
        ("v 1 0 0", "v", "a vertex needs three numbers"),
        ("v 1 0 0", "v nan 0 0", "not finite"),
        ("v 1 0 0", "v 1e300 0 0", "a coordinate is past"),
        ("f 2 3 4", "f 2 3 5", "line 7: no vertex 5"),
        ("f 2 3 4", "f 2 3 0", "line 7: no vertex 0"),
        ("f 2 3 4", "f 2 3", "line 7: a face needs at least three"),
        ("f 2 3 4", "f 2 3 x", "line 7: a face needs whole"),
        ("f ", "p ", "no faces"),
        (CORNER, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_faults_in_obj(read, old, new, message):
    with pytest.raises(InputError, match=f"a.obj: .*{message}"):
        read("a.obj", CORNER.replace(old, new))


def test_spellings_of_stl(read):
    binary, text = exported("stl", "stl")[1], exported("stl", "stl_ascii")[1].decode()
    named = "solid vertex 1 endfacet\n" + text.partition("\n")[2]
    for data in (
        b"solid but binary".ljust(80) + binary[80:],
        binary + b"\0" * 100,
        text.upper().replace("\n", "\r\n"),
        text.replace("\n", " "),
        text.encode("utf-16"),
        named,
    ):
        assert read("a.stl", data).mesh.volume == pytest.approx(np.prod(SIZE))
    assert len(read("a.stl", text + "\n" + text).mesh.faces) == 24


def test_dae_applies_its_unit_and_nodes_but_not_its_up_axis(read):
    text = DAE.format(unit='<unit name="mm" meter="0.001"/>')
    surface = read("a.dae", text, max_size=1)
    assert_allclose(surface.mesh.bounds, [[0.1, 0, 0], [0.11, 0.02, 0.03]])
    assert surface.scale == (0.001,) * 3
    assert read("a.dae", text, units="cm").scale == (0.01,) * 3
    with pytest.raises(UnitsNeededError):
        read("a.dae", DAE.format(unit=""), max_size=1)


def test_dae_never_drops_a_part_in_silence(read):
    broken = '<node><instance_geometry url="#lost"/></node></visual_scene>'
    with pytest.raises(InputError, match="a.dae: not valid COLLADA.*lost"):
        read("a.dae", DAE.format(unit="").replace("</visual_scene>", broken))


def test_a_mirrored_dae_node_faces_outward(read):
    text = DAE.format(unit="").replace("</translate>", "</translate><scale>-1 1 1</scale>")
    mesh = read("a.dae", text).mesh
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).volume == pytest.approx(1000)


def test_too_many_faces_are_refused_before_they_are_parsed(read):
    ply = "ply\nformat ascii 1.0\nelement vertex 3\nelement face 5000001\nend_header\n"
    for name, data in (("a.obj", b"\nf 1" * 5_000_001), ("a.ply", ply)):
        with pytest.raises(InputError, match=f"{name}: 5,000,001 faces is past the limit"):
            read(name, data)


def test_glb_applies_its_nodes(read):
    scene = trimesh.Scene()
    for x in (0.1, 0.3):
        place = trimesh.transformations.translation_matrix([x, 0, 0])
        scene.add_geometry(trimesh.creation.box(SIZE), transform=place)
    mesh = read("a.glb", scene.export(file_type="glb")).mesh
    assert_allclose(mesh.bounds[:, 0], [0.09, 0.31], rtol=1e-6)


def test_an_implausible_size_asks_for_units(tmp_path):
    trimesh.creation.box([20, 20, 20]).export(path := tmp_path / "cube.stl")
    with pytest.raises(InputError, match="cube.stl.* 20 m long.*--units"):
        load_body(path)
    for units, metres in {"m": 20, "cm": 0.2, "mm": 0.02, "in": 0.508}.items():
        body = load_body(path, units)
        assert_allclose([*np.ptp(body.mesh.bounds, axis=0), 20 * body.scale], metres)
    with pytest.raises(InputError, match="unknown unit 'inch'. Did you mean 'in'"):
        load_body(path, "inch")


def test_real_meshes_load_as_their_authors_meant(shared):
    rows = list(csv.DictReader((shared / "data/objects.csv").read_text().splitlines()))
    assert len(rows) > 30
    for row in rows:
        path, unit = shared / "data" / row["file"], row["likely_unit"].replace("none", "m")
        known = row["unit_declared"] == "True" or row["likely_unit"] == "m"
        if not known:
            with pytest.raises(UnitsNeededError):
                load_body(path)
        body = load_body(path, None if known else unit)
        extents = [float(row[f"extent_{axis}"]) * UNITS[unit] for axis in "xyz"]
        assert_allclose(np.ptp(body.mesh.bounds, axis=0), extents, rtol=1e-3, err_msg=path.name)
        assert body.scale == pytest.approx(UNITS[unit])
        if row["watertight"] == "True" and len(body.mesh.faces) == int(row["faces"]):
            assert body.mesh.is_solid, path.name
        if path.suffix.lower() in (".stl", ".obj"):
            other = trimesh.load_mesh(path, process=False, skip_materials=True)
            assert_allclose(body.mesh.bounds, other.bounds * body.scale, atol=1e-12)
            assert body.mesh.areas.sum() == pytest.approx(other.area * body.scale**2, rel=0.01)


def test_shipped_models_load_without_the_slow_imports():
    code = (
        "import json, sys; from cyton_grasp_planner.formats.load import load_world;"
        "load_world('box_world'); print(json.dumps(list(sys.modules)))"
    )
    modules = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert "yaml" in modules and not {"trimesh", "numba"} & set(modules)


def test_a_speck_with_no_unit_is_refused(tmp_path):
    trimesh.creation.box([5e-5] * 3).export(path := tmp_path / "speck.stl")
    with pytest.raises(InputError, match=r"only 0\.05 mm long.*--units m"):
        load_body(path)
    assert np.ptp(load_body(path, "m").mesh.bounds) == pytest.approx(5e-5)
