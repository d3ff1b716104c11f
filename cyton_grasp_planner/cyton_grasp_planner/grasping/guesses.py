"""What the planner takes a hand to be, as the plain data of a hand file."""

from typing import Any

import numpy as np

from cyton_grasp_planner.geometry.arrays import Bools, Floats
from cyton_grasp_planner.grasping.hand import prepare_hand
from cyton_grasp_planner.grasping.layout import PALM, PHALANX, TIP
from cyton_grasp_planner.model.hand import PAD_KINDS
from cyton_grasp_planner.model.materials import DEFAULT_HAND_MATERIAL
from cyton_grasp_planner.model.robot import Robot

_DIGITS = 6  # A limit that is rounded to this many is still taken to be within itself.
_KINDS = dict(zip((TIP, PHALANX, PALM), PAD_KINDS, strict=True))


def describe_hand(hand: Robot) -> dict[str, Any]:
    """Every guess, or its override, by its key in a hand file; raises `InputError` if no hand."""
    prepared = prepare_hand(hand)
    anatomy, arrays = prepared.anatomy, prepared.arrays
    ways = by_name(hand, np.sign(anatomy.closing))
    return {
        "materials": {
            link.name: link.material or DEFAULT_HAND_MATERIAL
            for link in hand.links
            if link.collisions
        },
        "fingers": [hand.links[finger.tip_links[-1]].name for finger in anatomy.working],
        "closing": {name: int(way) for name, way in ways.items()},
        "open": by_name(hand, anatomy.posture(0.0)),
        "closed": by_name(hand, anatomy.posture(1.0), anatomy.closing != 0),
        "approach": _plain(anatomy.approach),
        "across": _plain(anatomy.across),
        "center": _plain(np.array(arrays.center)),
        "pads": [
            {
                "link": hand.links[pad["link"]].name,
                "kind": _KINDS[pad["kind"]],
                "point": _plain(pad["point"]),
                "normal": _plain(pad["normal"]),
            }
            for pad in arrays.pads
        ],
        "eigengrasps": [by_name(hand, r, np.abs(r) > 1e-6) for r in anatomy.eigengrasps.basis[1:]],
    }


def by_name(hand: Robot, values: Floats, chosen: Bools | None = None) -> dict[str, float]:
    """Values (driven,), or the chosen ones, rounded and by joint name."""
    pairs = enumerate(zip(hand.driven, _plain(values), strict=True))
    return {joint.name: value for i, (joint, value) in pairs if chosen is None or chosen[i]}


def _plain(values: Floats) -> list[float]:
    return [round(value, _DIGITS) + 0.0 for value in values.tolist()]
