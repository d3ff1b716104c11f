"""Leading an arm along a line by short steps, each of which replaces the one before.

A step asks for no reply and lasts a fraction of a second. So a stream of commands makes no queue,
and an arm whose mirror has gone stops by itself.
"""

import math

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_hw_driver.following.goal import Goal, Waypoint
from cyton_sim_bridge.mirror.link import ArmLink, Step
from cyton_sim_bridge.mirror.routes import together
from cyton_sim_bridge.mirror.state import MirrorState

RENEWAL = 0.05
"""[s] How soon a step should be replaced, and the least that one lasts, which smooths a stream."""

# Distances are in seconds at full speed, and a pace is a fraction of full speed.
_LONGEST = 0.15  # s for a step.
_ACCELERATION = 4.0  # Pace a second.
_LEASH = 0.12  # How far a step may start from where the arm says that it is.
_SLACK = 0.08  # By which an arm lets a goal be too far for its time.
_FORGOTTEN = 0.2  # s after a step's end, when the arm's own report is the better guide.


def origin(state: MirrorState, link: ArmLink) -> Floats:
    """The posture from which the arm's next step will start: its setpoint, as far as is known."""
    model, step = state.model, link.step
    position = model.clamp(link.position)
    if step is None or state.now > step.ends + _FORGOTTEN:
        return state.target if together(model, position, state.target) else position
    setpoint = step.at(state.now)
    ahead = model.seconds_apart(setpoint, position, model.arm_joints)
    return setpoint if ahead <= _LEASH else position + (setpoint - position) * (_LEASH / ahead)


def step_toward(state: MirrorState, link: ArmLink, goal: Floats) -> bool:
    """Send the arm's joints a step on the line to `goal`. Return whether it is the last."""
    model, joints = state.model, state.model.arm_joints
    start, last = origin(state, link), link.step
    distance = model.seconds_apart(start, goal, joints)
    pace = _ACCELERATION * RENEWAL
    if last and state.now < last.ends and np.dot(last.end - last.start, goal - start) > 0:
        pace = max(pace, last.pace + _ACCELERATION * min(state.now - last.began, RENEWAL))
    pace = min(pace, state.settings.speed, math.sqrt(2 * _ACCELERATION * distance))
    seconds = max(distance / pace if distance else 0.0, RENEWAL)
    end = goal if seconds <= _LONGEST else start + (goal - start) * (_LONGEST / seconds)
    seconds = max(min(seconds, _LONGEST), model.seconds_apart(link.position, end, joints) - _SLACK)
    link.post(_goal(state, joints, end, seconds))
    link.step = Step(start, end, state.now, seconds, pace)
    return end is goal and seconds <= RENEWAL


def send_hand(state: MirrorState, link: ArmLink, goal: Floats) -> float:
    """Send the hand's joints to `goal`, and return how long [s] they should take."""
    joints = state.model.hand_joints
    seconds = state.model.seconds_apart(link.position, goal, joints) / state.settings.speed
    link.post(_goal(state, joints, goal, max(seconds, RENEWAL)))
    link.stalls = {}
    return seconds


def _goal(state: MirrorState, joints: list[int], posture: Floats, seconds: float) -> Goal:
    names = [state.model.names[index] for index in joints]
    return Goal(names, [Waypoint(seconds, posture[joints].tolist())])
