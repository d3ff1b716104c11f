"""What annealing minimises: pads on the object and facing it, in balance, with nothing sunk in.

It is read from distance fields alone. Lengths are measured in tenths of the hand's length, so that
one set of weights serves a hand of any size.
"""

import math
from typing import NamedTuple

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.field import Field, probe
from cyton_grasp_planner.geometry.vec import (
    ZERO,
    Frame,
    Vec,
    along,
    apply,
    cross,
    dot,
    load,
    norm,
    rotate,
    row,
    scale,
    sub,
    vec,
)
from cyton_grasp_planner.grasping.layout import TIP, Hand, Surroundings, Target
from cyton_grasp_planner.jit import inline, inner
from cyton_grasp_planner.kinematics.tree import place_links

_GAP = 2.0  # For a pad's distance from the surface.
_FACING = 3.0  # For 1 - cos of the angle between a pad and the surface.
_BALANCE = 6.0  # For the force and the torque that the tips would leave unbalanced.
_SINKING = 3.0  # For the deepest sphere of each link.
_POWER = 0.3  # For the phalanges and for the palm, beside the tips' 1, in a power grasp.


class Wish(NamedTuple):
    """What one chain looks for. Chains differ in it, which keeps their results apart."""

    power: float  # 1 draws the palm and the phalanges in too; 0 is a fingertip grasp.
    centering: float  # The weight of the grasp's distance from the centre of mass.
    approach: Vec  # The side to come from, in the object's frame.
    loyalty: float  # The weight of 1 - cos of the angle from that side.


@inline
def set_posture(hand: Hand, amplitudes: Floats, offsets: Floats, posture: Floats) -> None:
    """Write the posture of some eigengrasp amplitudes and joint offsets, clamped to the limits."""
    for joint in range(len(posture)):
        value = hand.origin[joint] + offsets[joint]
        for k in range(len(amplitudes)):
            value += amplitudes[k] * hand.basis[k, joint]
        posture[joint] = min(max(value, hand.drivers[joint].lower), hand.drivers[joint].upper)


@inline
def sinking(hand: Hand, poses: Floats, field: Field, clearance: float) -> float:
    """The sum over links of how deep [m] each one's deepest sphere is."""
    total = 0.0
    for link in hand.links:
        frame, wanted = load(poses[link.index]), clearance + link.shyness
        if probe(field, apply(frame, vec(link.bound)))[0] > link.bound[3] + wanted:
            continue
        deepest = 0.0
        for i in range(link.spheres[0], link.spheres[1]):
            gap = probe(field, apply(frame, row(hand.spheres, i)))[0] - hand.spheres[i, 3]
            deepest = max(deepest, wanted - gap)
        total += deepest
    return total


@inner
def energy(
    hand: Hand,
    target: Target,
    around: Surroundings,
    wish: Wish,
    base: Frame,
    posture: Floats,
    poses: Floats,
    limit: float,
) -> float:
    """The energy of a state, or some value above `limit` once it is sure to pass that."""
    place_links(hand.joints, base, posture, poses)
    per_metre = 10.0 / hand.length
    total = wish.loyalty * (1.0 - dot(rotate(base, hand.approach), wish.approach))
    middle = apply(base, hand.center)
    force = torque = touched = ZERO
    for pad in hand.pads:
        if pad.kind != TIP and wish.power == 0.0:
            break
        frame = load(poses[pad.link])
        point = apply(frame, vec(pad.point))
        gap, outward = probe(target.field, point)
        askew = 1.0 + dot(rotate(frame, vec(pad.normal)), outward)
        cost = _GAP * abs(gap) * per_metre + _FACING * askew
        if pad.kind == TIP:
            arm = along(sub(point, middle), outward, -gap)
            force, touched = along(force, outward, pad.weight), along(touched, arm, pad.weight)
            torque = along(torque, cross(arm, outward), pad.weight)
            total += pad.weight * cost
        else:
            total += pad.weight * cost * wish.power * _POWER
    torque = scale(sub(torque, cross(touched, force)), 2.0 / min(hand.length, target.radius))
    total += _BALANCE * math.sqrt(dot(force, force) + dot(torque, torque))
    total += (
        wish.centering
        * norm(sub(touched, sub(target.center, middle)))
        / min(target.radius, hand.length)
    )
    if total > limit:
        return total
    total += _SINKING * per_metre * sinking(hand, poses, target.field, 0.0)
    if total > limit or around.forest.roots[0] < 0:
        return total
    # The spheres miss the links' corners by about this much.
    clearance = around.clearance + 0.03 * hand.length
    return total + _SINKING * per_metre * sinking(hand, poses, around.field, clearance)
