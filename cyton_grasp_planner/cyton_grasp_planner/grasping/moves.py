"""Slides a hand, and closes its fingers, until they touch, by conservative advancement."""

import math
from typing import Any

from cyton_grasp_planner.collision.articulated import link_motion, seen_from
from cyton_grasp_planner.collision.sweep import Motion, safe_time
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.vec import ZERO, Frame, Vec, load, relative, scale, shifted
from cyton_grasp_planner.grasping.layout import Hand, Surroundings, Target
from cyton_grasp_planner.jit import inner
from cyton_grasp_planner.kinematics.tree import FIXED, place_links

NOTHING, OBJECT, OBSTACLE = 0, 1, 2

_MOST_STEPS = 60  # A finger that grazes for longer than this stays where it is, which is safe.
_HORIZON = 0.2  # Of a finger's travel. Longer steps would loosen the acceleration bound.


@inner
def slide(
    hand: Hand, target: Target, around: Surroundings, poses: Floats, heading: Vec, length: float
) -> tuple[float, int, int]:
    """How far [m], up to `length`, links at `poses` can go along a unit heading.

    Returns:
        The distance; what stops the hand there; and the place in `hand.links` of the link that hits.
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
                root, other = hand.forest.roots[index], forest.roots[0]
                free, touches = safe_time(
                    hand.forest, root, frame, forest, other, motion, clearance, left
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
    stopped = -1
    for _ in range(_MOST_STEPS):
        place_links(hand.joints, base, posture, poses)
        horizon = _time_to_limit(hand, posture, rates)
        if horizon == 0.0:
            return stopped
        step, changed = horizon, False
        for place in range(len(hand.links)):
            link = hand.links[place]
            if link.group != group:
                continue
            motion = link_motion(hand.joints, poses, link.index, link.radius, rates, horizon)
            if motion.acceleration == 0.0 and motion.linear == ZERO:
                continue
            free, met = _free_time(hand, target, around, link, poses, motion, step)
            if met != NOTHING and free == 0.0:
                _stop_joints_above(hand, link.index, rates)
                stopped, changed = (place if met == OBJECT else stopped), True
                break
            step = free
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
    forest, frame = hand.forest, load(poses[link.index])
    root = forest.roots[link.index]
    time, touches = safe_time(forest, root, frame, target.forest, 0, motion, 0.0, horizon)
    if touches and time == 0.0:
        return time, OBJECT
    time, touches = safe_time(
        forest, root, frame, around.forest, around.forest.roots[0], motion, around.clearance, time
    )
    for i in range(len(hand.pairs)):
        if touches and time == 0.0:
            break
        if link.index == hand.pairs[i, 0] or link.index == hand.pairs[i, 1]:
            other = hand.pairs[i, 0] + hand.pairs[i, 1] - link.index
            there = load(poses[other])
            seen, moving = relative(there, frame), seen_from(there, motion)
            time, touches = safe_time(
                forest, root, seen, forest, forest.roots[other], moving, 0.0, time
            )
    return time, OBSTACLE if touches else NOTHING


@inner
def _stop_joints_above(hand: Hand, link: int, rates: Floats) -> None:
    for index in range(len(hand.joints) - 1, -1, -1):
        joint = hand.joints[index]
        if joint.child == link:
            link = joint.parent
            if joint.kind != FIXED:
                rates[joint.driver] = 0.0
