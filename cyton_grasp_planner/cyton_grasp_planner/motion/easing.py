"""Margins that let a move leave and reach postures where things are already close."""

from cyton_grasp_planner.geometry.arrays import Floats, Records
from cyton_grasp_planner.geometry.vec import load, norm, vec
from cyton_grasp_planner.jit import tight
from cyton_grasp_planner.kinematics.tree import place_links
from cyton_grasp_planner.motion.cell import Cell
from cyton_grasp_planner.motion.proof import pair_gap

_EASED = 0.75  # Of a pair's distance at an end posture: its margin near there.


@tight
def ease(
    cell: Cell, source: Records, links: Floats, clearance: float, touch: float, only: int
) -> bool:
    """Fill the cell's pairs from `source`; see `ArmScene.eased`.

    Only the pairs of part `only` are eased, unless that is -2. Returns whether any of those touch.
    """
    touches = False
    for k in range(len(source)):
        cell.pairs[k] = source[k]
    for end in range(2):
        place_links(cell.joints, load(cell.base), cell.ends[end], links)
        for k in range(len(source)):
            pair = cell.pairs[k]
            if only != -2 and only != pair.a:
                continue
            outside = cell.parts[pair.b].link < 0
            limit = (max(clearance, pair.margin) if outside else pair.margin) / _EASED
            gap = pair_gap(cell, k, links, limit, limit)[0]
            touches |= gap < touch
            pair.near[end] = _EASED * max(gap, touch)
            if end:
                margin = max(pair.margin, pair.near[0], pair.near[1]) if outside else pair.margin
                pair.near[0], pair.near[1] = min(pair.near[0], margin), min(pair.near[1], margin)
                pair.margin = margin + norm(vec(pair.shift))
    return touches
