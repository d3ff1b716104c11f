"""The outside hands and scans, and the referee's judgement of grasps on them."""

import functools

import numpy as np

from cyton_grasp_planner.bench.data import HANDS
from cyton_grasp_planner.formats.load import load_body, load_hand
from cyton_grasp_planner.grasping.grasp_file import plan_to_json
from support.reference_hold import load_referee


@functools.cache
def outside_hand(shared, name):
    path, base_link = HANDS[name]
    return load_hand(shared / "data/robots" / path, base_link)


@functools.cache
def scan(shared, name):
    return load_body(shared / "data/objects/ycb" / name)


@functools.cache
def _their_hand(shared, source, base_link):
    return load_referee(shared).Hand(source, base_link)


def referee_faults(shared, hand, body, plan, friction=0.6):
    """What the referee finds wrong with each grasp; None for a valid one."""
    referee = load_referee(shared)
    mesh = referee.load_mesh(body.shapes[0].geometry.source).apply_scale(body.scale)
    target = referee.Target(mesh, np.array(body.center_of_mass), body.torque_radius)
    theirs = _their_hand(shared, hand.source, hand.base_link)
    grasps = plan_to_json(plan, "", "", "", body)["grasps"]
    return [
        "repeats a grasp"
        if any(referee.same_pose(grasp, other) for other in grasps[:index])
        else referee.geometry_fault(grasp, theirs, target, friction)
        for index, grasp in enumerate(grasps)
    ]
