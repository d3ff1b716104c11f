"""Robots, bodies and meshes as sets of URDF and mesh files that stand alone."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import write_atomic
from cyton_grasp_planner.formats.urdf_writer import write_urdf
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.names import untaken_name
from cyton_grasp_planner.model.robot import Inertial, Link, Robot

Files = dict[Path, str | bytes]
"""Contents by path. A file comes after those that it names."""


def write_files(files: Files) -> None:
    """Write each file whole, in order, and make its folder; raises `InputError`."""
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path.parent}: cannot make the folder: {error.strerror}") from None
        write_atomic(path, content)


def file_stem(name: str, taken: Collection[str] = ()) -> str:
    """A name that is safe for a file, and is none of those `taken`, in any case."""
    stem, used = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:80] or "_", {t.lower() for t in taken}
    return untaken_name(stem, lambda option: option.lower() in used)


def stl_bytes(mesh: Mesh) -> bytes:
    """Binary STL."""
    records = np.zeros(len(mesh.faces), [("vectors", "<f4", (4, 3)), ("spare", "<u2")])
    records["vectors"][:, 0], records["vectors"][:, 1:] = mesh.normals, mesh.vertices[mesh.faces]
    return b"In metres".ljust(80) + len(records).to_bytes(4, "little") + records.tobytes()


def urdf_files(robot: Robot, path: Path) -> Files:
    """A URDF, with its meshes in a folder beside it."""
    text, meshes = write_urdf(robot, mesh_folder=f"{file_stem(path.stem)}_meshes")
    return {**{path.parent / name: stl_bytes(mesh) for name, mesh in meshes.items()}, path: text}


def as_link(body: Body, name: str) -> Link:
    """A body as a link. One with no shapes has mass only if it states its inertia."""
    inertial = None
    if body.shapes or (body.given_mass and body.given_inertia is not None):
        known = body.shapes or body.given_center is not None
        center = body.center_of_mass if known else np.zeros(3)
        inertial = Inertial(body.mass, center, body.mass * body.unit_inertia)
    return Link(name, body.shapes, body.shapes, inertial, body.material, body.youngs)


def body_files(body: Body, path: Path) -> Files:
    """A body as a URDF of one link."""
    return urdf_files(Robot(path.stem, (as_link(body, "base_link"),), ()), path)
