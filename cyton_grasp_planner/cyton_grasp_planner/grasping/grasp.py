"""A grasp, and a plan's worth of them."""

from collections.abc import Mapping
from dataclasses import dataclass

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.model.contact import Contact


@dataclass(frozen=True, eq=False)
class Grasp:
    """One way to hold an object. Poses are those of the hand's base link.

    Attributes:
        object_from_hand: (4, 4).
        joints: Every moving joint at first touch [rad or m].
        object_from_pregrasp: (4, 4). The straight way from here to the grasp is free ...
        pregrasp_joints: ... with these joints.
        squeeze: Servo targets that press on the object. They may pass a joint limit.
        contacts: In the object's frame.
        epsilon: The Ferrari-Canny quality with exact cones; 0 without force closure.
        score: What grasps are ranked by: by default the chance, from 0 to 1, that it holds.
    """

    object_from_hand: Floats
    joints: Mapping[str, float]
    object_from_pregrasp: Floats
    pregrasp_joints: Mapping[str, float]
    squeeze: Mapping[str, float]
    contacts: tuple[Contact, ...]
    epsilon: float
    score: float = 0.0


@dataclass(frozen=True, eq=False)
class Plan:
    """What a search found.

    Attributes:
        grasps: Best first, each at least 1 cm or 15 degrees from the others.
        rejections: How many candidates were turned down, by reason.
        steps: Annealing steps taken.
        prepare_seconds: CPU time spent preparing the hand and the object, unless cached.
        plan_seconds: CPU time spent on the rest, over all threads.
    """

    grasps: tuple[Grasp, ...]
    rejections: Mapping[str, int]
    steps: int
    prepare_seconds: float
    plan_seconds: float
