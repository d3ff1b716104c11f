"""The requests that GraspIt! has. Each checks all of its words before it changes anything."""

import numpy as np

from cyton_grasp_planner.cli.tcp.contacts import Touch
from cyton_grasp_planner.cli.tcp.moves import approach, move_dofs
from cyton_grasp_planner.cli.tcp.rig import Rig
from cyton_grasp_planner.cli.tcp.session import Session
from cyton_grasp_planner.cli.tcp.words import Words, column, row
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.formats.graspit.joints import EFFORT_UNITS
from cyton_grasp_planner.geometry.arrays import Floats

_DEFAULT_STEP = 0.0025  # s
_STEP_RANGE = 1e-9, 10.0  # s. Other clients wait while a step is taken.
_APPROACH = 0.03  # m


def get_body_name(session: Session, words: Words) -> list[str]:
    """A name for each body."""
    numbers, head = session.bodies(words)
    return head + [session.stage.things[number].label for number in numbers]


def get_robot_name(session: Session, words: Words) -> list[str]:
    """A name for each robot."""
    rigs, head = session.robots(words)
    words.end()
    return head + [rig.robot.name if rig.robot.traits else rig.name for rig in rigs]


def get_dof_vals(session: Session, words: Words) -> list[str]:
    """For each robot, the number of DOFs and then their values."""
    rigs, head = session.robots(words)
    words.end()
    return head + [line for rig in rigs for line in counted(rig.values / rig.units)]


def move_dofs_to(session: Session, words: Words) -> list[str]:
    """Move until the first contact; gives the values reached."""
    if not 0 <= (number := words.whole("the robot's number")) < len(session.stage.rigs):
        raise InputError("Robot does not exist.")
    rig = session.stage.rigs[number]
    goal = dof_vector(words, rig, "value") * rig.units
    steps = words.numbers(len(goal), "step") * rig.units
    words.end()
    move_dofs(session.stage, rig, goal, steps)
    session.shared.edited()
    return column(rig.values / rig.units)


def get_contacts(session: Session, words: Words) -> list[str]:
    """For each body, a count; then each contact's wrench, position (k > 1) and error (k > 2)."""
    detail = min(max(words.whole("k"), 1), 3)
    numbers, lines = session.bodies(words)
    for touches in session.shared.touches(numbers):
        lines.append(str(len(touches)))
        for touch in touches:
            lines += map(row, _measures(touch)[:detail])
    return lines


def get_average_contacts(session: Session, words: Words) -> list[str]:
    """For each body, the mean wrench and the mean position."""
    numbers, lines = session.bodies(words)
    for touches in session.shared.touches(numbers):
        measures = [_measures(touch) for touch in touches] or [(np.zeros(6), np.zeros(3))]
        lines += [row(np.mean([each[k] for each in measures], axis=0)) for k in (0, 1)]
    return lines


def move_to_contacts(session: Session, words: Words) -> list[str]:
    """The last hand that was loaded approaches by up to 30 mm; no reply."""
    words.end()
    if not (hands := [rig for rig in session.stage.rigs if rig.is_hand]):
        raise InputError("The world has no hand.")
    approach(session.stage, hands[-1], _APPROACH)
    session.shared.edited()
    return []


def set_dof_forces(session: Session, words: Words) -> list[str]:
    """Apply forces in place of the servos, until further notice; gives them as clamped."""
    rigs, lines = session.robots(words)
    given = [dof_vector(words, rig, "force") * rig.effort_units for rig in rigs]
    words.end()
    for rig, forces in zip(rigs, given, strict=True):
        rig.torques = np.clip(forces, -rig.efforts, rig.efforts)
        lines += column(rig.torques / rig.effort_units)
    return lines


def compute_new_velocities(session: Session, words: Words) -> list[str]:
    """Solve for the contact forces; gives 0. The speeds change in moveDynamicBodies."""
    words.number("dt", *_STEP_RANGE)
    words.end()
    session.shared.dynamics(run=True)
    return ["0"]


def move_dynamic_bodies(session: Session, words: Words) -> list[str]:
    """Advance the dynamics by dt seconds (default 0.0025); gives dt."""
    from cyton_grasp_planner.physics.engine import BlowUpError

    seconds = words.number("dt", *_STEP_RANGE) if words else _DEFAULT_STEP
    words.end()
    try:
        session.shared.dynamics(run=True).advance(seconds)
    except BlowUpError:
        raise InputError("Timestep failsafe reached.") from None
    session.shared.time += seconds
    return column([seconds])


def render(session: Session, words: Words) -> list[str]:
    """Does nothing, since there is no window; no reply."""
    words.end()
    return []


def counted(values: Floats) -> list[str]:
    """A line with their number, and then a line for each."""
    return [str(len(values)), *column(values)]


def dof_vector(words: Words, rig: Rig, what: str) -> Floats:
    """The next words as `n x1 ... xn`, with n the robot's number of DOFs."""
    if words.whole("the number of DOFs") != len(rig.values):
        raise InputError(f"robot has {len(rig.values)} DOF.")
    return words.numbers(len(rig.values), what)


def _measures(touch: Touch) -> tuple[Floats, ...]:
    force, torque = touch.force / EFFORT_UNITS["prismatic"], touch.torque / EFFORT_UNITS["revolute"]
    position = np.divide(touch.contact.position, MM)
    return np.concatenate([force, torque]), position, np.array([touch.depth / MM])
