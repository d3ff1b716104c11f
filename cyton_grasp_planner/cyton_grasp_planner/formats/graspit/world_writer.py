"""`World` to GraspIt! XML."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from cyton_grasp_planner.formats.export import Files, file_stem
from cyton_grasp_planner.formats.graspit.body_writer import graspit_body_files
from cyton_grasp_planner.formats.graspit.dof_writer import Motors
from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.formats.graspit.frames import link_frames
from cyton_grasp_planner.formats.graspit.joints import VALUE_UNITS
from cyton_grasp_planner.formats.graspit.layout import Layout, lay_out
from cyton_grasp_planner.formats.graspit.markup import add, add_transform, document
from cyton_grasp_planner.formats.graspit.robot_writer import graspit_robot_files
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import invert, to_quaternion
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Mimic, Robot
from cyton_grasp_planner.model.traits import Traits
from cyton_grasp_planner.model.world import PlacedRobot, World


def graspit_world_files(world: World, path: Path, traits_of: Callable[[Robot], Traits]) -> Files:
    """A world file and its models.

    They go in `models/`, under the world's name: beside the file, or beside its folder if that is
    `worlds/`. `traits_of` gives each robot's traits.
    """
    in_worlds = Path(os.path.abspath(path)).parent.name == "worlds"
    top, prefix = (
        Path(os.path.normpath(path.parent / "..")) if in_worlds else path.parent,
        file_stem(path.stem),
    )
    root, files = Element("world"), Files()
    stems: dict[Body | str, str] = {}
    for body in world.bodies:
        fresh = body.body not in stems
        stem = stems.setdefault(body.body, file_stem(body.name, stems.values()))
        name = f"models/objects/{prefix}/{stem}.xml"
        files |= graspit_body_files(body.body, top / name) if fresh else {}
        element = SubElement(root, "obstacle" if body.fixed else "graspableBody", name=body.name)
        add(element, "filename", name)
        add_transform(element, body.world_from_body)
    layouts: dict[str, Layout] = {}
    poses: dict[tuple[str, str] | None, Floats] = {None: np.eye(4)}
    for placed in world.robots:
        mounts = [r.mount[1] for r in world.robots if r.mount and r.mount[0] == placed.name]
        layout = layouts[placed.name] = lay_out(_recoupled(placed), mounts)
        traits, stem = traits_of(layout.robot), file_stem(placed.name, stems.values())
        stems[placed.name], name = stem, f"models/robots/{prefix}_{stem}/{stem}.xml"
        files |= graspit_robot_files(layout, traits, top / name)
        element = SubElement(root, "robot", name=placed.name)
        add(element, "filename", name)
        add(element, "dofValues", _dof_values(placed, layout.robot, Motors(layout, traits)))
        add_transform(element, base := poses[placed.mount] @ placed.parent_from_base)
        frames = link_frames(placed.robot, placed.robot.joint_values(placed.posture))
        poses |= {(placed.name, link): base @ frames[link] for link in mounts}
    for placed in world.robots:
        _add_connection(root, placed, layouts)
    if world.camera:
        camera, (pose, distance) = SubElement(root, "camera"), world.camera
        add(camera, "position", pose[:3, 3] / MM)
        add(camera, "orientation", to_quaternion(pose))
        add(camera, "focalDistance", distance / MM)
    return {**files, path: document(root)}


def _recoupled(placed: PlacedRobot) -> Robot:
    """The robot as it was before any of its joints broke away."""
    robot = placed.robot
    if not placed.stops or not robot.traits:
        return robot
    follows = {
        name: Mimic(dof.joint, ratio)
        for dof in robot.traits.dofs
        for name, ratio in dof.ratios.items()
        if name != dof.joint
    }
    return replace(robot, joints=tuple(replace(j, mimic=follows.get(j.name)) for j in robot.joints))


def _dof_values(placed: PlacedRobot, robot: Robot, motors: Motors) -> list[float]:
    numbers, posture = [], placed.dofs if placed.stops else placed.posture
    for index, (joint, value) in enumerate(zip(robot.driven, posture, strict=True)):
        unit = VALUE_UNITS[joint.kind]
        numbers.append(value / unit)
        for step in motors.steps[index].values() if motors.kinds[index] == "breakaway" else ():
            stop = placed.stops.get(step.joint.name if step.joint else "")
            numbers += [0.0] if stop is None else [1.0, stop / unit]
    return numbers or [0.0]


def _add_connection(root: Element, placed: PlacedRobot, layouts: dict[str, Layout]) -> None:
    if not placed.mount:
        return
    (carrier, link), names = placed.mount, list(layouts)
    layout = layouts[carrier]
    chain = next(n for n in range(len(layout.chains)) if layout.end(n) is layout.carriers[link])
    element = SubElement(root, "connection", link=link)
    add(element, "parentRobot", names.index(carrier))
    add(element, "parentChain", chain)
    add(element, "childRobot", names.index(placed.name))
    end_from_link = invert(layout.chains[chain][-1].after) @ layout.frames[link]
    add_transform(element, end_from_link @ placed.parent_from_base)
