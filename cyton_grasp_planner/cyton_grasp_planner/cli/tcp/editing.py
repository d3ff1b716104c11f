"""Added requests that load, place and drive things."""

from dataclasses import replace

import numpy as np

from cyton_grasp_planner.cli.tcp.session import Session
from cyton_grasp_planner.cli.tcp.stage import Stage
from cyton_grasp_planner.cli.tcp.standard import counted, dof_vector
from cyton_grasp_planner.cli.tcp.words import Words, column, pose_row
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats import load
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World


def load_world(session: Session, words: Words) -> list[str]:
    """Replace the world; gives its numbers of bodies and of robots, on one line."""
    stage = Stage(load.load_world(session.shared.library.find(words.path()), visuals=False))
    with session.shared.lock:
        session.shared.start(stage)
        return [f"{len(stage.things)} {len(stage.rigs)}"]


def clear_world(session: Session, words: Words) -> list[str]:
    """Remove everything; gives 0."""
    words.end()
    session.shared.start(Stage(World()))
    return ["0"]


def load_robot(session: Session, words: Words) -> list[str]:
    """Add a robot at the origin; gives its number."""
    path = session.shared.library.find(words.path())
    placed = PlacedRobot(path.stem, load.load_robot(path, visuals=False))
    with session.shared.lock:
        session.stage.add(placed)
        session.shared.edited()
        return [str(len(session.stage.rigs) - 1)]


def load_object(session: Session, words: Words) -> list[str]:
    """Add a free body at the origin; gives its number."""
    return _load_body(session, words, fixed=False)


def load_obstacle(session: Session, words: Words) -> list[str]:
    """Add a fixed body at the origin; gives its number."""
    return _load_body(session, words, fixed=True)


def _load_body(session: Session, words: Words, *, fixed: bool) -> list[str]:
    path = session.shared.library.find(words.path())
    placed = PlacedBody(path.stem, load.load_body(path), fixed=fixed)
    with session.shared.lock:
        session.stage.add(placed)
        session.shared.edited()
        return [str(len(session.stage.things) - 1)]


def get_body_pose(session: Session, words: Words) -> list[str]:
    """A pose for each body."""
    numbers, head = session.bodies(words)
    poses = session.stage.poses()[0]
    return head + [pose_row(poses[number]) for number in numbers]


def get_robot_pose(session: Session, words: Words) -> list[str]:
    """The pose of each robot's base."""
    rigs, head = session.robots(words)
    words.end()
    return head + [pose_row(session.stage.base_pose(rig)) for rig in rigs]


def set_body_pose(session: Session, words: Words) -> list[str]:
    """Put an object or obstacle somewhere, at rest; gives the pose."""
    stage = session.stage
    thing, pose = stage.things[words.index("body", len(stage.things))], words.pose()
    words.end()
    if thing.link:
        raise InputError(f"Body {thing.label} is a link; move its robot instead.")
    stage.bodies[thing.owner] = replace(stage.bodies[thing.owner], world_from_body=pose)
    session.shared.edited()
    return [pose_row(pose)]


def set_robot_pose(session: Session, words: Words) -> list[str]:
    """Put a robot's base somewhere; gives the pose."""
    rig, pose = session.robot(words), words.pose()
    words.end()
    if rig.mount:
        raise InputError(f"Robot {rig.name} is mounted on {rig.mount[0]}; move that instead.")
    rig.parent_from_base = pose
    session.shared.edited()
    return [pose_row(pose)]


def set_dof_vals(session: Session, words: Words) -> list[str]:
    """Put the DOFs somewhere, whatever is in the way; gives the values as clamped."""
    rig = session.robot(words)
    values = np.clip(dof_vector(words, rig, "value") * rig.units, *rig.robot.limits)
    words.end()
    rig.move(values, rig.robot.joint_values(values))
    session.shared.edited()
    return column(values / rig.units)


def set_dof_targets(session: Session, words: Words) -> list[str]:
    """Have the servos pull to these values in the dynamics; gives them as clamped."""
    rig = session.robot(words)
    targets = np.clip(dof_vector(words, rig, "value") * rig.units, *rig.robot.limits)
    words.end()
    rig.targets, rig.torques = targets, None
    return column(targets / rig.units)


def get_dof_velocities(session: Session, words: Words) -> list[str]:
    """As getDOFVals, for the speeds."""
    rigs, lines = session.robots(words)
    words.end()
    dynamics = session.shared.dynamics() if session.shared.started else None
    for rig in rigs:
        speeds = dynamics.servos(rig.name).velocity if dynamics else np.zeros_like(rig.values)
        lines += counted(speeds / rig.units)
    return lines


def get_dof_forces(session: Session, words: Words) -> list[str]:
    """As getDOFVals, for what the motors applied at the end of the last step."""
    rigs, lines = session.robots(words)
    words.end()
    return lines + [line for rig in rigs for line in counted(rig.applied / rig.effort_units)]


def get_time(session: Session, words: Words) -> list[str]:
    """The simulated seconds since the world was loaded."""
    words.end()
    return column([session.shared.time])
