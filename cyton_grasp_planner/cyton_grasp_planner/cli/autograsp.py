"""Approach and close as GraspIt! does, and give the contacts and GraspIt!'s quality.

The object is fixed. Each DOF moves at its default velocity until a contact or a limit stops it.

Examples:
  cyton-grasp autograsp mug.xml --hand Barrett.xml --position=0,0,-0.3 --approach 0.4
  cyton-grasp autograsp mug --world plannerMug.xml -o grasp.json
"""

import argparse
import json
from typing import TYPE_CHECKING, Any

from cyton_grasp_planner.cli.object_options import (
    add_object_arguments,
    graspit_hand,
    load_object,
    name_in_world,
)
from cyton_grasp_planner.cli.options import check_output
from cyton_grasp_planner.cli.output import add_json_flag, numbers, print_json, print_table, waiting
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.model.materials import check_friction

if TYPE_CHECKING:
    from cyton_grasp_planner.grasping.autograsp import Grasper, HandState


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("object", metavar="OBJECT", help="a body or a mesh; with --world, a body's name")
    add("--hand", metavar="H", help="a hand's file (default: the world's hand, or cyton_gripper)")
    add_object_arguments(parser)
    add("--position", type=_numbers, metavar="X,Y,Z", help="[m] of the palm in the object's frame")
    add("--quaternion", type=_numbers, metavar="X,Y,Z,W", help="of the palm in the object's frame")
    add(
        "--joints", type=_numbers, metavar="V,V,...", help="[rad or m] the DOF values to start from"
    )
    add("--approach", type=float, default=0.0, metavar="M", help="first approach by up to this far")
    add("--no-close", action="store_true", help="leave the fingers as they are")
    add("--open", action="store_true", help="open the fingers instead")
    add("-o", "--output", metavar="FILE", help="write a grasp file here")
    add_json_flag(parser)


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not numbers with commas between") from None


def run(args: argparse.Namespace) -> int:
    """Print or save the grasp. One without force closure is an answer, not a failure."""
    from cyton_grasp_planner.formats.files import write_atomic
    from cyton_grasp_planner.grasping.grasp import Grasp, Plan
    from cyton_grasp_planner.grasping.grasp_file import plan_to_json
    from cyton_grasp_planner.grasping.virtual import ENERGIES, graspit_energy
    from cyton_grasp_planner.wrench.quality import grasp_quality

    check_output(args.output, args.object, args.hand, args.world, kind="grasps")
    check_friction(args.friction)
    grasper, start, hand_model, object_model = _set_up(args)
    hand, body = grasper.hand, grasper.body
    measures = body.center_of_mass, body.torque_radius
    with waiting("Closing the hand, after compiling if this is the first time"):
        grasper.check_free(start)
        arrived = grasper.approach(start, args.approach)
        end = arrived if args.no_close else grasper.close(arrived, -1.0 if args.open else 1.0)
        contacts, joints = grasper.contacts(end, args.friction), grasper.joints(end)
        quality = grasp_quality(contacts, *measures, cone_edges=8, volume=True)
        pregrasp = start.object_from_hand, grasper.joints(start)
        energies = {name: graspit_energy(hand, body, *pregrasp, name) for name in ENERGIES}
    exact = grasp_quality(contacts, *measures).epsilon
    grasp = Grasp(end.object_from_hand, joints, *pregrasp, joints, contacts, exact)
    result = plan_to_json(
        Plan((grasp,), {}, 0, 0, 0), hand_model, hand.base_link, object_model, body
    )
    result["object"] |= name_in_world(args, object_model)
    entry: dict[str, Any] = result["grasps"][0]
    entry |= {"dofs": grasper.dofs(end).tolist(), "approach_touched": arrived.touched}
    entry["graspit"] = {"epsilon": quality.epsilon, "volume": quality.volume, "energies": energies}
    if args.output:
        write_atomic(args.output, json.dumps(result, allow_nan=False) + "\n")
    if args.json:
        print_json(result)
        return 0
    rows = [
        ("position [m]", numbers(entry["position"])),
        ("DOFs", numbers(entry["dofs"])),
        ("joints", numbers(joints.values())),
        ("contacts", f" {len(contacts)}: " + ", ".join(dict.fromkeys(c.link for c in contacts))),
        ("epsilon", f"{quality.epsilon: .6g}" + ("" if quality.epsilon else " (no force closure)")),
        ("volume", f"{quality.volume: .6g}"),
        *((f"{name} energy at the start", f"{value: .6g}") for name, value in energies.items()),
    ]
    print_table(("measure", " value"), rows)
    return 0


def _set_up(args: argparse.Namespace) -> "tuple[Grasper, HandState, str, str]":
    """The scene, the start, and the models of the hand and the object for the grasp file."""
    import numpy as np
    from scipy.spatial.transform import Rotation

    from cyton_grasp_planner.formats.load import load_hand, load_world
    from cyton_grasp_planner.formats.xacro_file import absolute_model
    from cyton_grasp_planner.geometry.pose import invert
    from cyton_grasp_planner.grasping.autograsp import Grasper
    from cyton_grasp_planner.grasping.setting import hand_of
    from cyton_grasp_planner.kinematics.forward import base_pose

    body, obstacles, object_model = load_object(args)
    pose, hand_model, joints = np.eye(4), args.hand or "cyton_gripper", {}
    world = load_world(args.world, visuals=False) if args.world and not args.hand else None
    if world and (placed := graspit_hand(world)):
        hand_model = str(placed.file or placed.robot.source)
        joints = placed.robot.joint_values(placed.posture)
        pose[:] = invert(world.body(args.object).world_from_body) @ base_pose(world, placed.name)
    hand = hand_of(load_hand(hand_model, args.base_link))
    for flag, values, size in (("position", args.position, 3), ("quaternion", args.quaternion, 4)):
        if values and (len(values) != size or not np.isfinite(values).all()):
            raise InputError(f"--{flag} takes {size} finite numbers, not {values}")
    if args.quaternion:
        if not 1e-9 < np.linalg.norm(args.quaternion) < 1e9:
            raise InputError(f"--quaternion {args.quaternion} is no rotation")
        pose[:3, :3] = Rotation.from_quat(args.quaternion).as_matrix()
    pose[:3, 3] = args.position or pose[:3, 3]
    grasper = Grasper(hand, body, obstacles)
    start = grasper.state(pose, args.joints or joints)
    return grasper, start, absolute_model(hand_model), object_model
