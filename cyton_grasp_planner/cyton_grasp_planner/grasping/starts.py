"""Where each annealing chain begins: the best of a few pinches across the object."""

import math

import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.field import Field, probe
from cyton_grasp_planner.geometry.random import direction, signed, start_stream, uniform
from cyton_grasp_planner.geometry.vec import (
    UNMOVED,
    Frame,
    Vec,
    add,
    along,
    compose,
    cross,
    dot,
    put,
    relative,
    rotate,
    scale,
    store,
    sub,
    unit,
    vec,
)
from cyton_grasp_planner.grasping.energy import Wish, energy, set_posture
from cyton_grasp_planner.grasping.layout import MOST_JOINTS, Hand, Surroundings, Target
from cyton_grasp_planner.grasping.outcome import Outcome
from cyton_grasp_planner.jit import inner, stack_floats, stack_ints, tight

MOST_AMPLITUDES = 16

CHAIN = np.dtype(
    [
        ("number", "i8"),  # With the seed, this fixes all that the chain does.
        ("outcome", "i8"),
        ("pose", "f8", (4, 4)),  # Of the hand, in the object's frame.
        ("amplitudes", "f8", (MOST_AMPLITUDES,)),
        ("offsets", "f8", (MOST_JOINTS,)),  # Of each joint from the eigengrasps' posture.
        ("power", "f8"),  # These four are its Wish.
        ("centering", "f8"),
        ("approach", "f8", (3,)),
        ("loyalty", "f8"),
    ],
    align=True,
)

DRAWS = 20
"""Starts that are tried for each chain. Each costs one annealing step."""

_CENTERING = 8.0  # The strongest pull toward the centre of mass; most chains get far less.
_SHAPE_RANGE = 0.7  # Of the amplitudes that shape the hand.
_WIDTH_DRAWS = 6  # Surface points tried for each of those, to find a place that is thin enough.


@tight
def draw_starts(
    hand: Hand,
    target: Target,
    around: Surroundings,
    seed: int,
    power_share: float,
    chains: Records,
    posture: Floats,
    poses: Floats,
) -> None:
    """Fill in `CHAIN` records that have only their numbers. The last two arguments are scratch."""
    state, amplitudes = stack_ints(1), stack_floats(MOST_AMPLITUDES)[: len(hand.basis)]
    for chain in chains:
        start_stream(state, seed, 2 * chain.number)
        chain.outcome, best = Outcome.TOO_WIDE.value, math.inf
        chain.power = 1.0 if uniform(state) < power_share else 0.0
        chain.centering, chain.loyalty = _CENTERING * uniform(state) ** 2, 1.0
        for _ in range(DRAWS):
            found, base = _pinch(hand, target, chain.power, state, amplitudes)
            if not found:
                continue
            approach = rotate(base, hand.approach)
            set_posture(hand, amplitudes, chain.offsets, posture)
            wish = Wish(chain.power, chain.centering, approach, 0.0)
            value = energy(hand, target, around, wish, base, posture, poses, best)
            if value < best:
                chain.outcome, best = Outcome.GOOD.value, value
                store(chain.pose, base)
                put(chain.approach, approach)
                for k in range(len(amplitudes)):
                    chain.amplitudes[k] = amplitudes[k]


@inner
def _pinch(
    hand: Hand, target: Target, power: float, state: Ints, amplitudes: Floats
) -> tuple[bool, Frame]:
    """A pose that closes along the surface normal at a random point, if the hand can span it."""
    field, widest = target.field, hand.apertures[0]
    for _ in range(_WIDTH_DRAWS):
        sample = target.surface[int(uniform(state) * len(target.surface))]
        point, inward = vec(sample), vec(sample[3:])
        step = scale(inward, field.spacing)
        if probe(field, add(point, step))[0] > probe(field, sub(point, step))[0]:
            inward = scale(inward, -1.0)
        width = _way_out(field, point, inward, 1.05 * widest)
        if (
            hand.groups > 1 and uniform(state) < 0.5
        ):  # Go around a hollow, not only across its wall.
            width = _way_past(field, point, inward, widest)
        if width > 1.02 * widest:
            continue
        across = scale(inward, math.copysign(1.0, signed(state)))
        approach = unit(cross(across, direction(state)))
        middle = along(point, inward, 0.5 * width)
        behind = _way_past(field, middle, scale(approach, -1.0), 2.0 * target.radius)
        if power and hand.groups > 1:
            middle = along(middle, approach, hand.depth - behind)
        else:  # The object may reach any way in, from just between the tips to the palm.
            middle = along(middle, approach, min(hand.depth * uniform(state) - behind, 0.0))
        amplitudes[0] = _closure_for(hand.apertures, width)
        for k in range(1, len(amplitudes)):
            amplitudes[k] = _SHAPE_RANGE * signed(state)
        there = across, cross(approach, across), approach, middle
        here = hand.across, cross(hand.approach, hand.across), hand.approach, hand.center
        return True, compose(there, relative(here, UNMOVED))
    return False, UNMOVED


@inner
def _way_out(field: Field, start: Vec, heading: Vec, limit: float) -> float:
    """How far a ray goes from the surface before it is outside and leaving."""
    travelled = 0.5 * field.spacing
    while travelled < limit:
        gap, outward = probe(field, along(start, heading, travelled))
        if gap > 0.0 and dot(outward, heading) > 0.0:
            return max(travelled - gap, 0.0)
        travelled += max(abs(gap), 0.5 * field.spacing)
    return travelled


@inner
def _way_past(field: Field, start: Vec, heading: Vec, limit: float) -> float:
    """How far along a ray, up to `limit`, its last meeting with the surface is."""
    left = limit
    while left > 0.0:
        gap = probe(field, along(start, heading, left))[0]
        if gap < 0.5 * field.spacing:
            return left - gap
        left -= gap
    return 0.0


@inner
def _closure_for(apertures: Floats, width: float) -> float:
    for i in range(1, len(apertures)):
        if apertures[i] <= width:
            share = (width - apertures[i]) / max(apertures[i - 1] - apertures[i], 1e-9)
            return max(i - share, 0.0) / (len(apertures) - 1)
    return 1.0
