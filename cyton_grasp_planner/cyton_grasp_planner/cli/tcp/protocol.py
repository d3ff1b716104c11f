"""The requests, by name."""

import contextlib
from collections.abc import Callable
from functools import partial

from cyton_grasp_planner.cli.tcp import editing, grasps, standard
from cyton_grasp_planner.cli.tcp.server import Answer
from cyton_grasp_planner.cli.tcp.session import Session, Shared
from cyton_grasp_planner.cli.tcp.words import Words
from cyton_grasp_planner.errors import UnknownNameError

Request = Callable[[Session, Words], list[str]]
"""Reads its words and gives its reply. Its docstring is its help."""


def _help(session: Session, words: Words) -> list[str]:
    """The number of requests, and a line on each."""
    words.end()
    return [str(len(_USAGES)), *(f"{usage}: {run.__doc__}" for usage, run in _USAGES.items())]


_USAGES: dict[str, Request] = {
    "getBodyName LIST": standard.get_body_name,
    "getRobotName LIST": standard.get_robot_name,
    "getDOFVals LIST": standard.get_dof_vals,
    "moveDOFs robot n v1..vn s1..sn": standard.move_dofs_to,
    "getContacts k LIST": standard.get_contacts,
    "getAverageContacts LIST": standard.get_average_contacts,
    "moveToContacts": standard.move_to_contacts,
    "setDOFForces LIST n f1..fn": standard.set_dof_forces,
    "computeNewVelocities dt": standard.compute_new_velocities,
    "moveDynamicBodies [dt]": standard.move_dynamic_bodies,
    "render": standard.render,
    "loadWorld FILE": editing.load_world,
    "loadRobot FILE": editing.load_robot,
    "loadObject FILE": editing.load_object,
    "loadObstacle FILE": editing.load_obstacle,
    "clearWorld": editing.clear_world,
    "getBodyPose LIST": editing.get_body_pose,
    "getRobotPose LIST": editing.get_robot_pose,
    "setBodyPose body POSE": editing.set_body_pose,
    "setRobotPose robot POSE": editing.set_robot_pose,
    "setDOFVals robot n v1..vn": editing.set_dof_vals,
    "setDOFTargets robot n v1..vn": editing.set_dof_targets,
    "getDOFVelocities LIST": editing.get_dof_velocities,
    "getDOFForces LIST": editing.get_dof_forces,
    "getTime": editing.get_time,
    "approachToContact robot distance": grasps.approach_to_contact,
    "autoGrasp robot": grasps.auto_grasp,
    "getQuality robot body": grasps.get_quality,
    "planGrasps robot body [count [seed [seconds]]]": grasps.plan,
    "setGrasp rank": grasps.set_grasp,
    "help": _help,
}
_REQUESTS = {usage.split()[0]: run for usage, run in _USAGES.items()}
_SLOW = (  # These take the world's lock themselves, and only for a moment.
    editing.load_world,
    editing.load_robot,
    editing.load_object,
    editing.load_obstacle,
    grasps.plan,
)


def answerer(shared: Shared) -> Answer:
    """What answers the requests of one new client."""
    return partial(_answer, Session(shared))


def _answer(session: Session, line: str) -> list[str]:
    words = Words(line)
    if (run := _REQUESTS.get(words.command)) is None:
        raise UnknownNameError("request", words.command[:40], _REQUESTS)
    with contextlib.nullcontext() if run in _SLOW else session.shared.lock:
        return run(session, words)
