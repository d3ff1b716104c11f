"""GraspIt! world XML to `World`."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from cyton_grasp_planner.formats.bodies import read_body
from cyton_grasp_planner.formats.export import as_link
from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.formats.graspit.body import body_from, read_graspit_body
from cyton_grasp_planner.formats.graspit.elements import MM, Element, read_element
from cyton_grasp_planner.formats.graspit.frames import link_frames
from cyton_grasp_planner.formats.graspit.joints import VALUE_UNITS
from cyton_grasp_planner.formats.graspit.robot import RobotFile, read_graspit_robot
from cyton_grasp_planner.formats.mounts import carriers_first
from cyton_grasp_planner.geometry.pose import invert
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.names import untaken_name
from cyton_grasp_planner.model.robot import Joint, Robot
from cyton_grasp_planner.model.traits import SNAP, Traits
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World

_ROUNDING = 1e-4  # Worlds are saved to six digits, which may pass a limit by this share.


def data_roots(world: Path) -> list[Path]:
    """Where a world's file names may start: by `models/` above it, at `GRASPIT`, or beside it."""
    places = dict.fromkeys([Path(os.path.abspath(world)), world.resolve()])
    roots = [folder for place in places for folder in place.parents if (folder / "models").is_dir()]
    given = [Path(os.environ["GRASPIT"]).expanduser()] if os.environ.get("GRASPIT") else []
    return [*roots[:1], *given, *roots[1:], world.parent, world.parent / ".."]


def read_graspit_world(path: Path) -> World:
    """Read a world and the models that it names; raises `InputError`."""
    root, reader = read_element(path, "world"), _Reader(data_roots(path))
    root.expect("obstacle graspableBody robot connection camera")
    for element in root.children:
        if element.tag == "robot":
            reader.add_robot(element)
        elif element.tag in ("obstacle", "graspableBody"):
            reader.add_body(element)
    for element in root.all("connection"):
        reader.connect(element)
    with located(root.place):
        robots = carriers_first({placed.name: placed for placed in reader.robots})
    camera = None
    if view := root.optional("camera"):
        position, xyzw = view.one("position").numbers(3), view.one("orientation").numbers(4)
        camera = view.pose(position, np.roll(xyzw, 1)), view.number("focalDistance", 0) * MM
    return World(robots, tuple(reader.bodies), tuple(reader.names), camera)


class _Reader:
    def __init__(self, roots: list[Path]) -> None:
        self._roots = roots
        self._read_robot, self._read_body = cache(read_graspit_robot), cache(_any_body)
        self._files: list[RobotFile] = []
        self.names: list[str] = []
        self.robots: list[PlacedRobot] = []
        self.bodies: list[PlacedBody] = []

    def _find(self, element: Element) -> Path:
        return element.place.find(element.text, *self._roots)

    def _name(self, element: Element, stem: str) -> str:
        """The file's stem, or a `name` attribute; repeats are numbered from 2."""
        stem = element.attributes.get("name", "").replace("/", "_") or stem
        self.names.append(untaken_name(stem, self.names.__contains__))
        return self.names[-1]

    def add_body(self, element: Element) -> None:
        element.expect("filename body transform")
        if inline := element.optional("body"):
            file = self._find(inline.one("geometryFile"))
            levels = len(Path(inline.one("geometryFile").text).parts)
            body = body_from(inline, file.parents[min(levels, len(file.parents)) - 1], file.stem)
        else:
            body = self._read_body(file := self._find(element.one("filename")))
        if not body.shapes:
            element.place.warn(f"{file.name} has no shapes, so it is left out")
            return
        name, fixed = self._name(element, file.stem), element.tag == "obstacle"
        self.bodies.append(PlacedBody(name, body, element.transform(), fixed))

    def add_robot(self, element: Element) -> None:
        element.expect("filename dofValues transform")
        self._files.append(self._read_robot(path := self._find(element.one("filename"))))
        robot = self._files[-1].robot
        name = self._name(element, path.stem)
        placed = PlacedRobot(name, robot, element.transform(), file=robot.source)
        if (values := element.optional("dofValues")) and robot.traits:
            placed = _posed(placed, robot.traits, values)
        self.robots.append(placed)

    def connect(self, element: Element) -> None:
        element.expect("parentRobot parentChain childRobot transform mountFilename")
        parent, child = (element.index(t, len(self.robots)) for t in ("parentRobot", "childRobot"))
        ends, placed = self._files[parent].ends, self.robots[child]
        if placed.mount:
            raise element.place.error(f"robot {child} is already mounted on another")
        link, link_from_end = ends[element.index("parentChain", len(ends))]
        if "link" in element.attributes:  # One of ours, which is fixed to the chain's last.
            frames = link_frames(self._files[parent].robot)
            link, end = element.choice("link", frames), frames[link] @ link_from_end
            link_from_end = invert(frames[link]) @ end
        placed = replace(
            placed,
            mount=(self.robots[parent].name, link),
            parent_from_base=link_from_end @ element.transform(),
        )
        if piece := element.optional("mountFilename"):
            body = self._read_body(self._find(piece))
            placed = replace(placed, robot=_with_mount_piece(placed.robot, body))
        self.robots[child] = placed


def _any_body(path: Path) -> Body:
    """A bare mesh is in metres, and of GraspIt!'s default material and mass."""
    if path.suffix.lower() == ".xml":
        return read_graspit_body(path, os.path.abspath(path))
    return replace(read_body(path, os.path.abspath(path), "m"), material="wood", given_mass=0.3)


def _with_mount_piece(robot: Robot, body: Body) -> Robot:
    name = f"{robot.name}_mount"
    joint = Joint(f"{name}_fixed", "fixed", robot.base_link, name)
    links, joints = (*robot.links, as_link(body, name)), (*robot.joints, joint)
    return replace(robot, links=links, joints=joints, source=None)


def _posed(placed: PlacedRobot, traits: Traits, element: Element) -> PlacedRobot:
    """The robot at the <dofValues>, with the joints that have broken away released."""
    robot, numbers = placed.robot, element.numbers().tolist()[::-1]
    plain = len(numbers) == len(traits.dofs)  # Written by hand, with no breakaway flags.

    def take() -> float:
        if not numbers:
            raise element.place.error(f"<dofValues> has too few numbers for {robot.name}")
        return float(numbers.pop())

    values, stops, freed = [], {}, list[str]()
    for number, dof in enumerate(traits.dofs):
        joint = robot.joint(dof.joint)
        given = take() * (unit := VALUE_UNITS[joint.kind])
        values.append(value := min(max(given, joint.lower), joint.upper))
        if abs(value - given) > _ROUNDING * max(abs(given), unit):
            element.place.warn(
                f"DOF {number} is {given / unit:g}, out of its range; {value / unit:g} is taken"
            )
        for name in dof.ratios if dof.kind == "breakaway" and not plain else ():
            if (flag := take()) not in (0, 1):
                raise element.place.error(f"a breakaway flag must be 0 or 1, not {flag:g}")
            if flag and (stop := max(take() * unit, joint.lower)) < value:
                stops[name] = stop
                freed += dof.ratios
    if numbers:
        element.place.warn(f"its last {len(numbers)} number(s) are more than {robot.name} takes")
    robot = robot.released(freed) if freed else robot
    every = traits.joint_values(np.array(values), stops)
    joints = {joint.name: every[joint.name] for joint in robot.driven if joint.name in every}
    for name, value in traits.snapped(joints).items():
        if robot.joint(name).lower <= value <= robot.joint(name).upper:
            element.place.warn(f"like GraspIt!, we take the theta of {name}, under {SNAP}, as 0")
            joints[name] = value
    return replace(placed, robot=robot, joints=joints, dofs=tuple(values), stops=stops)
