"""World YAML to `World`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.bodies import read_body
from cyton_grasp_planner.formats.catalog import BODY_SUFFIXES, URDF_SUFFIXES, locate
from cyton_grasp_planner.formats.fields import POSE_KEYS, Fields
from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.formats.meshes import MAX_OBJECT_SIZE, UNITS
from cyton_grasp_planner.formats.mounts import carriers_first
from cyton_grasp_planner.formats.robots import read_robot
from cyton_grasp_planner.formats.xacro_file import split_arguments
from cyton_grasp_planner.formats.yaml_file import read_yaml
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import check_material
from cyton_grasp_planner.model.shapes import Box, Color, Cylinder, Geometry, Shape, Sphere
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World

_MAX_FIXTURE_SIZE = 10.0  # [m] As `MAX_OBJECT_SIZE`, but for tables, shelves and walls.
_SHAPE_KEYS = ("model", "box", "sphere", "cylinder")
_ROBOT_KEYS = ("name", "model", "mount", "joints", *POSE_KEYS)
_PROPERTY_KEYS = ("units", "fixed", "mass", "center_of_mass", "material", "color")
_BODY_KEYS = ("name", *_SHAPE_KEYS, *_PROPERTY_KEYS, *POSE_KEYS)


def read_world(path: Path, *, visuals: bool = True) -> World:
    """Read a world and the models that it names; raises `InputError`."""
    data = read_yaml(path)
    if isinstance(data, dict) and "version" in data:  # A later version explains unknown keys.
        Fields(data, str(path)).check_version()
    top = Fields(data, str(path), ("version", "robots", "bodies"))
    top.check_version()
    robots = top.entries("robots", _ROBOT_KEYS, required=False)
    bodies = top.entries("bodies", _BODY_KEYS, required=False)
    names = set()
    for entry in (*robots, *bodies):
        name = entry.text("name")
        if not name.strip() or "/" in name:
            raise entry.error(f"a name must not be blank or hold '/', as {name!r} does")
        if name in names:
            raise entry.error(f"the name {name!r} is used twice")
        names.add(name)
        entry.where += f" ({name})"
    placed = [_robot(entry, path.parent, visuals) for entry in robots]
    with located(path):
        ordered = carriers_first({robot.name: robot for robot in placed})
    read_once = cache(read_body)
    return World(ordered, tuple(_body(entry, path.parent, read_once) for entry in bodies))


def _robot(entry: Fields, folder: Path, visuals: bool) -> PlacedRobot:
    model, joints, mount = entry.text("model"), entry.numbers_by_name("joints"), None
    with located(entry.where):
        file, arguments = split_arguments(model)
        path = locate(file, "robot", URDF_SUFFIXES, folder)
        robot = read_robot(path, visuals=visuals, arguments=arguments)
        robot.posture(joints)
        if followers := [name for name in joints if robot.joint(name) not in robot.driven]:
            raise InputError(f"joint {followers[0]!r} is fixed or follows another; leave it out")
    if "mount" in entry:
        carrier, _, link = entry.text("mount").partition("/")
        if not link:
            raise entry.error(f"mount must be ROBOT/LINK, not {entry.text('mount')!r}")
        mount = carrier, link
    return PlacedRobot(entry.text("name"), robot, entry.pose(), mount, joints)


def _body(entry: Fields, folder: Path, read: Callable[..., Body]) -> PlacedBody:
    fixed, key = entry.flag("fixed", False), entry.one_of(*_SHAPE_KEYS)
    units = entry.text("units") if "units" in entry else None
    if units is not None and units not in UNITS:
        raise UnknownNameError("unit", units, UNITS, entry.where)
    if key is None:
        raise entry.error(f"give one of {', '.join(_SHAPE_KEYS)}")
    if key == "model":
        model = entry.text("model")
        with located(entry.where):
            path = locate(model, "body", BODY_SUFFIXES, folder)
            body = read(path, model, units, _MAX_FIXTURE_SIZE if fixed else MAX_OBJECT_SIZE)
        if body.unit:  # Its shapes name no file, so a grasp file needs this to find it again.
            body = replace(body, name=str(path.resolve()))
    else:
        body = Body(key, (Shape(_primitive(entry, key, UNITS[units or "m"])),))
        size = np.ptp(body.mesh.bounds, axis=0).max()
        if size > _MAX_FIXTURE_SIZE and not (fixed or units):
            raise entry.error(f"the {key} is {size:g} m long; say which `units` it is in")
    if "material" in entry:
        body = replace(body, material=check_material(entry.text("material"), entry.where))
    if "mass" in entry:
        body = replace(body, given_mass=entry.positive("mass"))
    if "center_of_mass" in entry:
        body = replace(body, given_center=entry.vector("center_of_mass"))
    if "color" in entry:
        color = _color(entry)
        body = replace(body, shapes=tuple(replace(shape, color=color) for shape in body.shapes))
    return PlacedBody(entry.text("name"), body, entry.pose(), fixed)


def _primitive(entry: Fields, key: str, scale: float) -> Geometry:
    if key == "sphere":
        return Sphere(scale * entry.positive(key))
    if key == "cylinder":
        sizes = entry.section(key, ("radius", "length"))
        return Cylinder(scale * sizes.positive("radius"), scale * sizes.positive("length"))
    x, y, z = (scale * entry.vector(key)).tolist()
    if min(x, y, z) <= 0:
        raise entry.error(f"each side of a box must be above zero, not {min(x, y, z):g}")
    return Box((x, y, z))


def _color(entry: Fields) -> Color:
    given = entry.value("color")
    values = entry.vector("color", 4 if isinstance(given, list) and len(given) == 4 else 3)
    if values.min() < 0 or values.max() > 1:
        raise entry.error(f"color must run from 0 to 1, not {values.tolist()}")
    red, green, blue, alpha = np.append(values, 1.0)[:4].tolist()
    return red, green, blue, alpha
