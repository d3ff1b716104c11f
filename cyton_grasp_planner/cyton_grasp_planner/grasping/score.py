"""Scores a hand that touches an object: contacts, epsilon, squeeze, and how well it will hold."""

from typing import Any

from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.vec import ZERO, along, dot, norm, put, row, scale, sub, vec
from cyton_grasp_planner.grasping.holding import chance_of_holding
from cyton_grasp_planner.grasping.layout import Hand, Target
from cyton_grasp_planner.grasping.outcome import Outcome
from cyton_grasp_planner.grasping.settle import SQUEEZED, TOUCHING, Scratch, copy, touch
from cyton_grasp_planner.grasping.squeeze import balanced_forces, choose_squeeze
from cyton_grasp_planner.jit import inner, stack_floats
from cyton_grasp_planner.tolerances import LEAST_EPSILON
from cyton_grasp_planner.wrench.epsilon import PLANNING_TOLERANCE, epsilon
from cyton_grasp_planner.wrench.polytope import Polytope


@inner
def score(
    hand: Hand,
    target: Target,
    friction: Floats,
    result: Any,
    postures: Floats,
    touches: Records,
    work: Scratch,
    polytope: Polytope,
) -> int:
    """Finish a `RESULT` for the links at `work.poses`, and return an `Outcome`.

    `friction` has each link's coefficient against the object.
    """
    count = touch(hand, target, touches, work)
    for i in range(count):
        work.contacts[i, 7] = 0.0
    return score_touches(hand, target, friction, result, postures, touches, count, work, polytope)


@inner
def score_touches(
    hand: Hand,
    target: Target,
    friction: Floats,
    result: Any,
    postures: Floats,
    touches: Records,
    count: int,
    work: Scratch,
    polytope: Polytope,
) -> int:
    """`score` for contacts that are found already, with their torsions in `work.contacts`."""
    result.touches = count
    result.epsilon = result.score = 0.0
    copy(postures[TOUCHING], postures[SQUEEZED])
    if count == 0 or touches[0].link == touches[count - 1].link:
        return Outcome.ONE_SIDED.value
    contacts = work.contacts
    for i in range(count):
        put(contacts[i], scale(sub(vec(touches[i].position), target.center), 1.0 / target.radius))
        put(contacts[i, 3:], vec(touches[i].normal))
        contacts[i, 6] = friction[touches[i].link]
    quality = epsilon(contacts, count, PLANNING_TOLERANCE, LEAST_EPSILON, polytope, stack_floats(6))
    if quality <= LEAST_EPSILON:
        return Outcome.NO_CLOSURE.value
    used = balanced_forces(contacts, touches, count, work.forces)
    choose_squeeze(
        hand, work.poses, touches, count, work.forces, postures[TOUCHING], postures[SQUEEZED]
    )
    middle = ZERO
    for i in range(count):
        middle = along(middle, row(contacts, i), dot(row(work.forces, i), vec(touches[i].normal)))
    result.epsilon = quality
    result.score = chance_of_holding(hand.groups == 1, quality, norm(middle) * target.radius, used)
    return Outcome.GOOD.value
