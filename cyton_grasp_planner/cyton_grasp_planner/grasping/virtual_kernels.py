"""GraspIt!'s energies of a hand's virtual contacts, and annealing chains that minimise them."""

import math
from typing import NamedTuple

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.field import probe
from cyton_grasp_planner.geometry.random import in_cube, signed, start_stream, uniform
from cyton_grasp_planner.geometry.triangle import nearest_on_triangle
from cyton_grasp_planner.geometry.vec import (
    along,
    apply,
    cross,
    dot,
    load,
    norm,
    put,
    rotate,
    row,
    scale,
    shifted,
    store,
    sub,
    turned,
    unit,
    vec,
)
from cyton_grasp_planner.grasping.energy import set_posture, sinking
from cyton_grasp_planner.grasping.layout import Hand, Surroundings, Target
from cyton_grasp_planner.grasping.outcome import Outcome
from cyton_grasp_planner.jit import inner, stack_ints, tight
from cyton_grasp_planner.kinematics.tree import place_links
from cyton_grasp_planner.wrench.forces_only import force_epsilon

CONTACT, POTENTIAL, GUIDED = 0, 1, 2

VIRTUAL = np.dtype(
    [
        ("link", "i8"),
        ("point", "f8", (3,)),  # In the link's frame.
        ("normal", "f8", (3,)),
        ("edges", "i8", (2,)),  # Its range in Virtuals.edges.
        ("distance", "f8"),  # [mm] These two are scratch.
        ("facing", "f8"),  # The cosine between its normal and the way to the object.
    ],
    align=True,
)

_REACH = 50.0  # [mm]
_HOT, _COLD = 0.6, 0.02  # In the contact energy's units, which are millimetres.
_QUALITY = 15.0  # What a unit of potential quality is worth in those units.
_SINKING = 1500.0  # For each metre of depth. GraspIt! draws a colliding state again instead.
_FINEST = 0.1
_SHIFT, _TURN, _CLOSURE, _SHAPE = 0.2, 0.35, 0.1, 0.6  # At first: hand lengths, rad, amplitudes.


class Virtuals(NamedTuple):
    """A hand's virtual contacts. Each thread needs its own."""

    kind: int
    contacts: Records  # VIRTUAL
    edges: Floats  # (n, 2): the tangent parts of their cones' edges.
    forces: Floats  # (n, 3) Scratch.


@inner
def _energy(virtuals: Virtuals, poses: Floats) -> float:
    """Of contacts whose distance and facing are filled in."""
    total, count, strong = 0.0, 0, 0
    for contact in virtuals.contacts:
        total += contact.distance + _REACH * (1.0 - contact.facing)
        if virtuals.kind == CONTACT or contact.distance > _REACH or contact.facing < 0.7:
            continue
        weight = 1.0 + math.cos(3.14 * contact.distance / _REACH)
        normal = rotate(load(poses[contact.link]), vec(contact.normal))
        # These tangents give GraspIt!'s recorded energies. They are not those of its true contacts.
        first = unit(
            cross(normal, (0.0, 1.0, 0.0) if abs(normal[1]) < 1 - 1e-9 else (1.0, 0.0, 0.0))
        )
        second, strong = cross(normal, first), strong + (weight > 0.25)
        for i in range(contact.edges[0], contact.edges[1]):
            force = along(along(normal, first, virtuals.edges[i, 0]), second, virtuals.edges[i, 1])
            put(virtuals.forces[count], scale(force, weight))
            count += 1
    quality = force_epsilon(virtuals.forces[:count], 0.0) if strong >= 3 and count else 0.0
    if quality > 0.0:
        return -quality
    return 1.0 if virtuals.kind == POTENTIAL else total / len(virtuals.contacts)


@tight
def exact_energy(virtuals: Virtuals, poses: Floats, triangles: Floats) -> float:
    """For links at `poses`, measured to the triangles (n, 3, 3)."""
    for contact in virtuals.contacts:
        frame = load(poses[contact.link])
        point, best = apply(frame, vec(contact.point)), (math.inf, 0.0, 0.0)
        for face in triangles:
            a, b, c = sub(row(face, 0), point), sub(row(face, 1), point), sub(row(face, 2), point)
            offset = nearest_on_triangle(a, b, c)[0]
            best = offset if dot(offset, offset) < dot(best, best) else best
        contact.distance = 1e3 * norm(best)
        contact.facing = dot(rotate(frame, vec(contact.normal)), unit(best))
    return _energy(virtuals, poses)


@inner
def _cost(
    hand: Hand, target: Target, around: Surroundings, virtuals: Virtuals, poses: Floats
) -> float:
    for contact in virtuals.contacts:
        frame = load(poses[contact.link])
        gap, outward = probe(target.field, apply(frame, vec(contact.point)))
        contact.distance = 1e3 * abs(gap)
        contact.facing = -dot(rotate(frame, vec(contact.normal)), outward)
    value, depth = _energy(virtuals, poses), sinking(hand, poses, target.field, 0.0)
    if around.forest.roots[0] >= 0:
        depth += sinking(hand, poses, around.field, around.clearance + 0.03 * hand.length)
    return value * (_QUALITY if value < 0.0 else 1.0) + _SINKING * depth


@tight
def anneal_virtual(
    hand: Hand,
    target: Target,
    around: Surroundings,
    virtuals: Virtuals,
    seed: int,
    steps: int,
    chains: Records,
    posture: Floats,
    poses: Floats,
) -> None:
    """Improve each `CHAIN` whose outcome is still good. The last two are scratch."""
    state, shift = stack_ints(1), _SHIFT * min(hand.length, 2.0 * target.radius)
    for chain in chains:
        if chain.outcome != Outcome.GOOD.value:
            continue
        start_stream(state, seed, 2 * chain.number + 1)
        base, amplitudes, value = load(chain.pose), chain.amplitudes[: len(hand.basis)], math.inf
        for step in range(steps):
            trial, move, done = base, uniform(state), step / steps
            reach = _FINEST**done * (0.3 + 0.7 * uniform(state)) if step else 0.0
            k = 0 if move < 0.85 else int(uniform(state) * len(amplitudes))
            before = amplitudes[k]
            if move < 0.4:
                trial = shifted(base, scale(in_cube(state), reach * shift))
            elif move < 0.7 and step:
                trial = turned(base, scale(in_cube(state), reach * _TURN), apply(base, hand.center))
            else:
                change = reach * (_SHAPE if k else _CLOSURE) * signed(state)
                amplitudes[k] = min(max(before + change, -1.0 if k else 0.0), 1.0)
            set_posture(hand, amplitudes, chain.offsets, posture)
            place_links(hand.joints, trial, posture, poses)
            found = _cost(hand, target, around, virtuals, poses)
            if found <= value - _HOT * (_COLD / _HOT) ** done * math.log(1.0 - uniform(state)):
                base, value = trial, found
            else:
                amplitudes[k] = before
        store(chain.pose, base)
