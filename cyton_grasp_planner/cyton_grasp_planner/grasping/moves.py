"""Slides a hand, and closes its fingers, until they touch, by conservative advancement."""

import math
from typing import Any

from cyton_grasp_planner.collision.articulated import link_motion, seen_from
from cyton_grasp_planner.collision.caged import caged_time
from cyton_grasp_planner.collision.sweep import Motion
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.vec import ZERO, Frame, Vec, load, relative, scale, shifted
from cyton_grasp_planner.grasping.layout import MOST_LINKS, Hand, Surroundings, Target
from cyton_grasp_planner.jit import inner, stack_floats
from cyton_grasp_planner.kinematics.tree import FIXED, place_links

NOTHING, OBJECT, OBSTACLE = 0, 1, 2

_MOST_STEPS = 60  # A finger that grazes longer stays where it is, which is safe.
_HORIZON = 0.2  # Of a finger's travel. Longer steps would loosen the acceleration bound.


@inner
def slide(
    hand: Hand, target: Target, around: Surroundings, poses: Floats, heading: Vec, length: float
) -> tuple[float, int, int]:
    """How far [m], up to `length`, links at `poses` can go along a unit heading.

    Returns:
        The distance; what stops the hand there; and which of `hand.links` hits it.
    """
    motion, met, hitter = Motion(heading, ZERO, 0.0), NOTHING, -1
    for place in range(len(hand.links)):
        index = hand.links[place].index
        for what in (OBJECT, OBSTACLE):
            forest = target.forest if what == OBJECT else around.forest
            clearance = 0.0 if what == OBJECT else around.clearance
            gone, free, touches = 0.0, 0.0, False
            for _ in range(_MOST_STEPS):
                frame, left = shifted(load(poses[index]), scale(heading, gone)), length - gone
                free, touches = caged_time(
                    hand.cages, index, frame, forest, forest.roots[0], motion, clearance, left
                )
                gone += free
                if touches or free >= left:
                    break
            if touches or gone < length - 1e-12:
                length, met, hitter = gone, what, place
                if length == 0.0:
                    return length, met, hitter
    return length, met, hitter


@inner
def close_group(
    hand: Hand,
    target: Target,
    around: Surroundings,
    base: Frame,
    group: int,
    posture: Floats,
    poses: Floats,
    rates: Floats,
) -> int:
    """Close one group of fingers in `posture`, leaving `poses` to match; `rates` is scratch.

    A link that touches stops every joint between it and the palm, and the joints past it go on.

    Returns:
        The place in `hand.links` of the last link that the object stopped, or -1.
    """
    for joint in range(len(posture)):
        rates[joint] = hand.drivers[joint].closing if hand.drivers[joint].group == group else 0.0
    stopped, safe = -1, stack_floats(MOST_LINKS)  # How much longer each link is known to be safe.
    for place in range(len(hand.links)):
        safe[place] = 0.0
    for _ in range(_MOST_STEPS):
        place_links(hand.joints, base, posture, poses)
        horizon = _time_to_limit(hand, posture, rates)
        if horizon == 0.0:
            return stopped
        step, changed = horizon, False
        for place in range(len(hand.links)):
            link = hand.links[place]
            if link.group != group or safe[place] >= step:
                continue
            motion = link_motion(hand.joints, poses, link.index, link.radius, rates, horizon)
            if motion.acceleration == 0.0 and motion.linear == ZERO:
                continue
            safe[place], met = _free_time(hand, target, around, link, poses, motion, horizon)
            if met != NOTHING and safe[place] == 0.0:
                _stop_joints_above(hand, link.index, rates)
                stopped, changed = (place if met == OBJECT else stopped), True
                break
            step = min(step, safe[place])
        for place in range(len(hand.links)):
            safe[place] = 0.0 if changed else safe[place] - step
        for joint in range(0 if changed else len(posture)):
            posture[joint] += step * rates[joint]
    place_links(hand.joints, base, posture, poses)
    return stopped


@inner
def _time_to_limit(hand: Hand, posture: Floats, rates: Floats) -> float:
    """Stop joints that are at a limit; return the next step's longest time, 0 if none moves."""
    time = math.inf
    for joint in range(len(posture)):
        if rates[joint] != 0.0:
            limit = hand.drivers[joint].upper if rates[joint] > 0.0 else hand.drivers[joint].lower
            left = (limit - posture[joint]) / rates[joint]
            if left < 1e-9:
                posture[joint], rates[joint] = limit, 0.0
            else:
                time = min(time, left if hand.drivers[joint].slides else min(left, _HORIZON))
    return time if time < math.inf else 0.0


@inner
def _free_time(
    hand: Hand,
    target: Target,
    around: Surroundings,
    link: Any,
    poses: Floats,
    motion: Motion,
    horizon: float,
) -> tuple[float, int]:
    """How long a closing link is safe, and what it then touches. Other fingers are obstacles."""
    cages, index, frame = hand.cages, link.index, load(poses[link.index])
    time, touches = caged_time(cages, index, frame, target.forest, 0, motion, 0.0, horizon)
    if touches and time == 0.0:
        return time, OBJECT
    forest, clearance = around.forest, around.clearance
    time, touches = caged_time(
        cages, index, frame, forest, forest.roots[0], motion, clearance, time
    )
    for i in range(len(hand.pairs)):
        if touches and time == 0.0:
            break
        if index == hand.pairs[i, 0] or index == hand.pairs[i, 1]:
            other = hand.pairs[i, 0] + hand.pairs[i, 1] - index
            there, root = load(poses[other]), hand.forest.roots[other]
            seen, moving = relative(there, frame), seen_from(there, motion)
            time, touches = caged_time(cages, index, seen, hand.forest, root, moving, 0.0, time)
    return time, OBSTACLE if touches else NOTHING


@inner
def _stop_joints_above(hand: Hand, link: int, rates: Floats) -> None:
    for index in range(len(hand.joints) - 1, -1, -1):
        joint = hand.joints[index]
        if joint.child == link:
            link = joint.parent
            if joint.kind != FIXED:
                rates[joint.driver] = 0.0
