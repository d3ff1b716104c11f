"""Moves all the joints of a hand at once, and stops each when a link that it carries touches.

Pairs of tree nodes wait in a queue, each until the time for which it is known to be safe. The
earliest is taken, and is either tested again or split. So the trees are descended once for a whole
motion, not once for each step, and the first pair of pieces that touches is the first contact.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from cyton_grasp_planner.collision.articulated import seen_from
from cyton_grasp_planner.collision.pair_times import STOP_GAP, box_time, piece_time
from cyton_grasp_planner.collision.sweep import Motion
from cyton_grasp_planner.collision.walk import children, piece_points
from cyton_grasp_planner.geometry.arrays import Floats, Ints, Records
from cyton_grasp_planner.geometry.forest import STACK, Forest
from cyton_grasp_planner.geometry.vec import (
    ZERO,
    Frame,
    Vec,
    along,
    compose,
    cross,
    dot,
    load,
    put,
    relative,
    rotate,
    scale,
    shifted,
    store,
    sub,
    turn,
    vec,
)
from cyton_grasp_planner.jit import inline, inner, stack_ints
from cyton_grasp_planner.kinematics.tree import FIXED, PRISMATIC, REVOLUTE

OBJECT, OBSTACLE, NOTHING, FULL = -1, -2, -3, -4
"""What stopped a link, if not another link. `FULL` means that the queue had no more room."""

_LONGEST_TURN = 0.5  # [rad] The acceleration bound holds for this much turning.
_STALE = 2e-4  # [m] Boxes are tested at a pose that is behind by up to this.
_FAR = 0.03  # Of the larger box's radius. A pair this far apart is tested again before it is split.

MOVER = np.dtype(
    [
        ("time", "f8"),  # Of the next three.
        ("frame", "f8", (3, 4)),
        ("linear", "f8", (3,)),
        ("angular", "f8", (3,)),
        ("anchor", "f8", (3, 4)),  # The frame before its first joint that moves ...
        ("first", "i8"),  # ... and that joint's place in Rig.steps.
        ("spin", "f8"),  # The sums of its joints' speeds, turning and sliding.
        ("slide", "f8"),
        ("reach", "f8"),  # [m] From any joint that moves to any of its points.
        ("changed", "i8"),  # The last event at which its motion changed.
        ("met", "i8"),  # What stopped it.
    ],
    align=True,
)
WAITING = np.dtype(
    [("time", "f8"), ("a", "i4"), ("b", "i4"), ("pair", "i4"), ("event", "i2"), ("far", "i2")],
    align=True,
)


class Rig(NamedTuple):
    """A hand as `advance` reads it. Links are numbered as in `Robot.links`."""

    steps: Records  # For each link, a JOINT for each moving joint above it, then a fixed one.
    starts: Ints  # (links + 1,): where each link's steps begin.
    reaches: Floats  # (steps,) [m] From each step's joint to the link's farthest point, at most.
    forest: Forest  # One tree for each link.
    pairs: Ints  # (n, 2): a link, and another link, OBJECT or OBSTACLE.
    limits: Floats  # (2, driven)


class Front(NamedTuple):
    """Working space for one thread. `movers["met"]` is also a result."""

    movers: Records  # MOVER, one for each link.
    queue: Records  # WAITING, as a binary heap.


@inline
def _enqueue(
    queue: Records, size: int, time: float, a: int, b: int, pair: int, event: int, far: bool
) -> None:
    while size and queue[(size - 1) >> 1].time > time:
        queue[size] = queue[(size - 1) >> 1]
        size = (size - 1) >> 1
    entry = queue[size]
    entry.time, entry.a, entry.b, entry.pair, entry.event, entry.far = time, a, b, pair, event, far


@inline
def _drop_first(queue: Records, size: int) -> None:
    """Leave `size` entries."""
    time, hole = queue[size].time, 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        child += queue[child + 1].time < queue[child].time
        if queue[child].time >= time:
            break
        queue[hole] = queue[child]
        hole = child
    queue[hole] = queue[size]


@inline
def _stepped(frame: Frame, step: Any, value: float) -> Frame:
    frame, value = compose(frame, load(step.origin)), step.gain * value + step.offset
    if step.kind == REVOLUTE:
        return compose(frame, turn(vec(step.axis), math.cos(value), math.sin(value)))
    return shifted(frame, rotate(frame, scale(vec(step.axis), value)))


@inner
def _pose(
    steps: Records, end: int, mover: Any, glide: Vec, posture: Floats, rates: Floats, time: float
) -> None:
    """Bring a `MOVER` to a time. `posture` is as it would have been at time 0."""
    frame, linear, angular = shifted(load(mover.anchor), scale(glide, time)), glide, ZERO
    for i in range(mover.first, end):
        step = steps[i]
        if step.kind == FIXED:
            frame = compose(frame, load(step.origin))
            break
        frame = _stepped(frame, step, posture[step.driver] + time * rates[step.driver])
        axis, rate = rotate(frame, vec(step.axis)), step.gain * rates[step.driver]
        if step.kind == PRISMATIC:
            linear = along(linear, axis, rate)
        else:
            linear, angular = along(linear, cross(frame[3], axis), rate), along(angular, axis, rate)
    store(mover.frame, frame)
    put(mover.linear, linear)
    put(mover.angular, angular)
    mover.time = time


@inner
def _replan(
    rig: Rig, movers: Records, base: Frame, posture: Floats, rates: Floats, event: int
) -> None:
    """Note which links move differently now that some joints have stopped."""
    for link in range(len(movers)):
        mover, begin, end = movers[link], rig.starts[link], rig.starts[link + 1]
        first, spin, slide = end, 0.0, 0.0
        for i in range(end - 2, begin - 1, -1):
            speed = abs(rig.steps[i].gain * rates[rig.steps[i].driver])
            first = i if speed else first
            spin += speed if rig.steps[i].kind == REVOLUTE else 0.0
            slide += speed if rig.steps[i].kind == PRISMATIC else 0.0
        if event and spin == mover.spin and slide == mover.slide:
            continue
        frame = base
        for i in range(begin, first):
            if rig.steps[i].kind == FIXED:
                frame = compose(frame, load(rig.steps[i].origin))
            else:
                frame = _stepped(frame, rig.steps[i], posture[rig.steps[i].driver])
        store(mover.anchor, frame)
        mover.first, mover.spin, mover.slide = first, spin, slide
        mover.reach = rig.reaches[first] if first < end else 0.0
        if first < end and spin + slide > abs(
            rig.steps[first].gain * rates[rig.steps[first].driver]
        ):
            mover.reach *= 1.0 + _LONGEST_TURN  # What it will hit may be farther off until then.
        mover.changed, mover.time = event, -math.inf


@inner
def advance(
    rig: Rig,
    target: Forest,
    around: Forest,
    clearance: float,
    base: Frame,
    glide: Vec,
    posture: Floats,
    rates: Floats,
    duration: float,
    front: Front,
) -> tuple[float, int]:
    """Move the base, or else the joints, until all is stopped or `duration` has passed.

    A link that touches stops every joint between it and the base, and the others go on. If the base
    glides, the first touch ends the motion.

    Args:
        rig: The hand.
        target: The object's one tree, in the frame that all is in.
        around: One more tree, which may be empty ...
        clearance: ... and how far [m] the hand keeps from it.
        base: The hand's pose at time 0.
        glide: The base's velocity. With any, the rates must be 0.
        posture: (driven,) It is left as the motion ends.
        rates: (driven,) They are left as 0.
        duration: The longest time.
        front: Working space.

    Returns:
        The time taken, and the last thing met: a link, `OBJECT`, `OBSTACLE`, `NOTHING` or `FULL`.
    """
    movers, queue, steps, own = front.movers, front.queue, rig.steps, rig.forest
    gliding, stack = dot(glide, glide) > 0.0, stack_ints(STACK)
    now, met, event, size = 0.0, NOTHING, 0, 0
    for mover in movers:
        mover.met = NOTHING
    while now < duration:
        until, moving = duration, gliding
        for joint in range(len(rates)):
            if rates[joint] != 0.0:
                limit = rig.limits[1 if rates[joint] > 0.0 else 0, joint]
                arrival = (limit - posture[joint]) / rates[joint]
                if arrival <= now + 1e-12:
                    posture[joint] += now * rates[joint]
                    posture[joint] = limit if arrival > now - 1e-9 else posture[joint]
                    rates[joint] = 0.0
                else:
                    until, moving = min(until, arrival), True
        if not moving:
            break
        _replan(rig, movers, base, posture, rates, event)
        for pair in range(len(rig.pairs)):
            link, other = rig.pairs[pair, 0], rig.pairs[pair, 1]
            changed, speed = movers[link].changed, movers[link].spin + movers[link].slide
            if other >= 0:
                changed = max(changed, movers[other].changed)
                speed += movers[other].spin + movers[other].slide
                root = own.roots[other]
            else:
                root, speed = (target if other == OBJECT else around).roots[0], speed + gliding
            if changed == event and speed > 0.0 and root >= 0:
                if size + 2 >= len(queue):
                    return now, FULL
                _enqueue(queue, size, now, own.roots[link], root, pair, event, True)
                size += 1

        touched = False
        while size and queue[0].time < until and not touched:
            entry = queue[0]
            due, pair, born, far = entry.time, entry.pair + 0, entry.event + 0, entry.far != 0
            stack[0], stack[1], top, size = entry.a, entry.b, 1, size - 1
            _drop_first(queue, size)
            link, other = rig.pairs[pair, 0], rig.pairs[pair, 1]
            mover = movers[link]
            if born < mover.changed or (other >= 0 and born < movers[other].changed):
                continue
            now, trees = due, own if other >= 0 else target if other == OBJECT else around
            spin, slide, reach = mover.spin, mover.slide, mover.reach
            exact = gliding or other >= 0
            exact |= own.nodes[stack[0]].child < 0 and trees.nodes[stack[1]].child < 0
            if (now - mover.time) * (1.0 if exact else spin * reach + slide) > _STALE * (not exact):
                _pose(steps, rig.starts[link + 1], mover, glide, posture, rates, now)
            frame, linear, angular = load(mover.frame), vec(mover.linear), vec(mover.angular)
            if other >= 0:
                second = movers[other]
                if second.time != now:
                    _pose(steps, rig.starts[other + 1], second, glide, posture, rates, now)
                spin, slide = spin + second.spin, slide + second.slide
                reach, there = (1.0 + _LONGEST_TURN) * max(reach, second.reach), load(second.frame)
                linear, angular = sub(linear, vec(second.linear)), sub(angular, vec(second.angular))
                linear, angular, _ = seen_from(there, Motion(linear, angular, 0.0))
                frame = relative(there, frame)
            motion = Motion(linear, angular, spin * (spin * reach + 2.0 * slide))
            margin, longest = clearance if other == OBSTACLE else 0.0, _LONGEST_TURN / spin

            while top:  # What is not safe even now is split here, without the queue.
                top -= 1
                a, b = stack[2 * top], stack[2 * top + 1]
                node_a, node_b = own.nodes[a], trees.nodes[b]
                if size + 2 >= len(queue):
                    return now, FULL
                if not far and node_a.child < 0 and node_b.child < 0:
                    time = 0.0
                    if mover.time == now:
                        piece_a = piece_points(own, ~node_a.child)
                        piece_b = piece_points(trees, ~node_b.child)
                        time = piece_time(piece_a, frame, piece_b, motion, margin)
                    if time < 0.0:
                        touched = True
                        break
                    if now + min(time, longest) < duration:
                        time = now + min(time, longest) + 1e-12 * (time > 0.0)
                        _enqueue(queue, size, time, a, b, pair, born, False)
                        size += 1
                    continue
                a0, b0, a1, b1 = (a, b, a, b) if far else children(node_a, a, node_b, b)
                for k in range(1 if far else 2):
                    a, b = (a1, b1) if k else (a0, b0)
                    node_a, node_b = own.nodes[a], trees.nodes[b]
                    time, gap = box_time(node_a, frame, node_b, motion, margin + STOP_GAP)
                    time = mover.time + min(time, longest)
                    if time <= now:
                        stack[2 * top], stack[2 * top + 1] = a, b
                        top += 1
                    elif time < duration:
                        half_a, half_b = vec(node_a.half), vec(node_b.half)
                        wide = max(dot(half_a, half_a), dot(half_b, half_b))
                        again = gap > _STALE and gap * gap > _FAR * _FAR * wide
                        _enqueue(queue, size, time, a, b, pair, born, again)
                        size += 1
                far = False

        event += 1
        if not touched:
            now = until
            continue
        met = other
        for blocked in (link, other):
            if blocked >= 0:
                movers[blocked].met = other if blocked == link else link
                for i in range(rig.starts[blocked], rig.starts[blocked + 1] - 1):
                    posture[steps[i].driver] += now * rates[steps[i].driver]
                    rates[steps[i].driver] = 0.0
        if gliding:
            break
    for joint in range(len(rates)):
        posture[joint] += now * rates[joint]
        rates[joint] = 0.0
    return now, met
