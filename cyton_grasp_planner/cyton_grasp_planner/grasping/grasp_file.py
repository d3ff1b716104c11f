"""Reads and writes grasp files: a plan as JSON, in the object's frame."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cyton_grasp_planner.formats.contacts import parse_contacts
from cyton_grasp_planner.formats.fields import POSE_KEYS, Fields
from cyton_grasp_planner.formats.files import read_json
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import to_quaternion
from cyton_grasp_planner.grasping.grasp import Grasp, Plan
from cyton_grasp_planner.model.body import Body

FORMAT, VERSION = "cyton-grasp/grasps", 1

_GRASP_KEYS = (*POSE_KEYS, "joints", "pregrasp", "squeeze", "contacts", "epsilon", "score")


@dataclass(frozen=True, eq=False)
class GraspFile:
    """A grasp file's content. Models are paths, or the names of shipped ones.

    `cloud` is the section that a plan on a point cloud adds. If there is an `object_body`, the
    object's model is a world, and that is its name there.
    """

    hand_model: str
    base_link: str
    object_model: str
    scale: float
    center_of_mass: Floats
    torque_radius: float
    grasps: tuple[Grasp, ...]
    cloud: Fields | None = None
    object_body: str = ""


def plan_to_json(
    plan: Plan, hand_model: str, base_link: str, object_model: str, body: Body
) -> dict[str, Any]:
    """A plan as plain data, ready for `json.dumps`."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "hand": {"model": hand_model, "base_link": base_link},
        "object": {
            "model": object_model,
            "scale": body.scale,
            "center_of_mass": body.center_of_mass.tolist(),
            "torque_radius": body.torque_radius,
        },
        "cpu_seconds": {"prepare": plan.prepare_seconds, "plan": plan.plan_seconds},
        "steps": plan.steps,
        "rejections": dict(plan.rejections),
        "grasps": grasps_to_json(plan.grasps),
    }


def grasps_to_json(grasps: Sequence[Grasp]) -> list[dict[str, Any]]:
    """The entries of a grasp file's `grasps`."""
    poses = np.array([(g.object_from_hand, g.object_from_pregrasp) for g in grasps])
    positions = poses.reshape(-1, 2, 4, 4)[..., :3, 3].tolist()
    quaternions = to_quaternion(poses.reshape(-1, 4, 4)).reshape(-1, 2, 4).tolist()
    return [
        {
            "position": position[0],
            "quaternion_xyzw": quaternion[0],
            "joints": dict(grasp.joints),
            "pregrasp": {
                "position": position[1],
                "quaternion_xyzw": quaternion[1],
                "joints": dict(grasp.pregrasp_joints),
            },
            "squeeze": dict(grasp.squeeze),
            "contacts": [
                {
                    "link": contact.link,
                    "position": list(contact.position),
                    "normal": list(contact.normal),
                    "friction": contact.friction,
                    "torsion": contact.torsion,
                }
                for contact in grasp.contacts
            ],
            "epsilon": grasp.epsilon,
            "score": grasp.score,
        }
        for grasp, position, quaternion in zip(grasps, positions, quaternions, strict=True)
    ]


def read_grasp_file(path: str | Path) -> GraspFile:
    """Read a grasp file. Other tools' keys are passed over, but not misspellings of ours.

    Raises:
        InputError: The message names the file, the field and the cause.
    """
    top = Fields(read_json(path), str(path))
    if top.text("format") != FORMAT:
        raise top.error(f"format is {top.text('format')!r}, not {FORMAT!r}")
    top.check_version(VERSION)
    hand = top.section("hand").spelt("model", "base_link")
    target = top.section("object").spelt(
        "model", "body", "scale", "center_of_mass", "torque_radius"
    )
    return GraspFile(
        hand.text("model"),
        hand.text("base_link", ""),
        target.text("model"),
        target.positive("scale", 1.0),
        target.vector("center_of_mass"),
        target.positive("torque_radius"),
        tuple(read_grasp(entry.spelt(*_GRASP_KEYS)) for entry in top.entries("grasps")),
        top.section("cloud") if "cloud" in top else None,
        target.text("body", ""),
    )


def find_model(grasp_file: str | Path, model: str) -> str:
    """Where a model that a grasp file names is now.

    A relative path is tried beside the file. So is each ending of an absolute path that is gone,
    longest first, as the two may have moved together.
    """
    folder, path = Path(grasp_file).parent, Path(model)
    tails = [Path(*path.parts[n:]) for n in range(1, len(path.parts)) if path.is_absolute()]
    return next((str(folder / p) for p in (path, *tails) if os.path.isfile(folder / p)), model)


def read_grasp(entry: Fields) -> Grasp:
    """One entry of a grasp file's `grasps`."""
    pregrasp = entry.section("pregrasp").spelt(*POSE_KEYS, "joints")
    return Grasp(
        entry.whole_pose(),
        entry.numbers_by_name("joints"),
        pregrasp.whole_pose(),
        pregrasp.numbers_by_name("joints"),
        entry.numbers_by_name("squeeze"),
        parse_contacts(entry),
        entry.number("epsilon", 0.0),
        entry.number("score", 0.0),
    )
