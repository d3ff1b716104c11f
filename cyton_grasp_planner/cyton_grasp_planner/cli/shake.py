"""Test in physics whether each grasp of a file holds.

The hand closes on the object in MuJoCo, and the object's weight then pulls it six ways.

Examples:
  cyton-grasp shake grasps.json
  cyton-grasp shake grasps.json --trials 20
  cyton-grasp shake grasps.json --hand hand.urdf --object mug.obj --protocol dexgraspbench
"""

import argparse
import math
import statistics
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress, waiting
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.physics.hold_protocol import PROTOCOLS

if TYPE_CHECKING:
    from cyton_grasp_planner.grasping.grasp import Grasp
    from cyton_grasp_planner.grasping.grasp_file import GraspFile
    from cyton_grasp_planner.model.body import Body
    from cyton_grasp_planner.model.robot import Robot
    from cyton_grasp_planner.physics.shake import Shaken

_DEFAULT_FRICTION = 0.6  # For a file with no contacts.
_CENTER_TOLERANCE = 0.1  # Of the object's radius.
_GUESS_TOLERANCE = 0.5  # The same, when the file's centre was guessed from a cloud.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("grasps", metavar="GRASPS", help="a grasp file")
    add("--hand", metavar="H", help="instead of the hand that the file names")
    add("--base-link", metavar="L", help="instead of the file's")
    add("--object", metavar="O", help="instead of the file's object; its scale still applies")
    add("--friction", type=float, metavar="MU", help="instead of that of the file's contacts")
    add("--top", type=int, metavar="N", help="test only the first N grasps")
    add("--protocol", choices=PROTOCOLS, default="standard", help="default: standard")
    add("--thorough", action="store_true", help="run every pull to its end")
    add("--threads", type=int, metavar="N", help="default: one for each core")
    add_json_flag(parser)
    add = parser.add_argument_group("noise, as standard deviations").add_argument
    add("--trials", type=int, default=0, metavar="N", help="for each grasp (default: 0)")
    add("--position-noise", type=float, default=0.002, metavar="M", help="default: 0.002")
    add("--rotation-noise", type=float, default=2.0, metavar="DEGREES", help="default: 2")
    add("--friction-noise", type=float, default=0.2, metavar="SHARE", help="default: 0.2")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")


def run(args: argparse.Namespace) -> int:
    """Test the grasps, and print each one's verdict."""
    import mujoco

    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.grasping.grasp_file import read_grasp_file
    from cyton_grasp_planner.physics.hold import HoldTest, check_grasps
    from cyton_grasp_planner.physics.shake import Noise, shake

    rotation = math.radians(args.rotation_noise)
    noise = Noise(args.trials, args.position_noise, rotation, args.friction_noise, args.seed)
    if args.top is not None and args.top < 1:
        raise InputError(f"--top must be at least 1, not {args.top}")
    file = read_grasp_file(args.grasps)
    grasps, (hand, body) = file.grasps[: args.top], load_models(file, args)
    with located(args.grasps):
        check_grasps(hand, grasps)
    friction = friction_of(file) if args.friction is None else args.friction

    mujoco.set_mju_user_warning(progress)  # MuJoCo's own handler writes to stdout and a file.
    with waiting(f"Splitting {body.name} and the hand into convex parts, which happens once"):
        test = HoldTest(hand, body, friction, protocol=PROTOCOLS[args.protocol])
    with waiting(f"Shaking {len(grasps)} grasps"):
        results = shake(test, grasps, noise, threads=args.threads, thorough=args.thorough)

    entries = [_entry(grasp, result) for grasp, result in zip(grasps, results, strict=True)]
    held = sum(entry["held"] for entry in entries)
    if args.json:
        settings = {"protocol": args.protocol, "friction": friction, "trials": noise.trials}
        rate = held / len(entries) if entries else None
        print_json({**settings, "hold_rate": rate, "grasps": entries})
    else:
        _print_entries(entries, noise.trials)
        if entries:
            epsilon = statistics.median(grasp.epsilon for grasp in grasps)
            progress(f"{held} of {len(entries)} hold; the median epsilon is {epsilon:.4f}.")
    return 0


def load_models(file: "GraspFile", args: argparse.Namespace) -> "tuple[Robot, Body]":
    """A grasp file's hand and object. `args` has its path, `grasps`, and the three overrides."""
    from cyton_grasp_planner.formats.catalog import WORLD_SUFFIXES
    from cyton_grasp_planner.formats.clouds import is_cloud
    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.formats.load import load_robot, load_world
    from cyton_grasp_planner.grasping.breakaway import released
    from cyton_grasp_planner.grasping.grasp_file import find_model

    with located("--hand" if args.hand else f"{args.grasps}: hand (--hand overrides it)"):
        robot = load_robot(args.hand or find_model(args.grasps, file.hand_model), visuals=False)
    base_link = args.base_link or file.base_link or (robot.arm and robot.arm.hand_base)
    with located("--base-link" if args.base_link else f"{args.grasps}: hand: base_link"):
        hand = robot.subtree(base_link or robot.base_link)
    with located("--object" if args.object else f"{args.grasps}: object (--object overrides it)"):
        model = args.object or find_model(args.grasps, file.object_model)
        if file.object_body and (not args.object or model.lower().endswith(WORLD_SUFFIXES)):
            body = load_world(model, visuals=False).body(file.object_body).body
        else:
            body = _guess_again(model, file) if is_cloud(model) else _load_scaled(model, file.scale)
    offset = math.dist(body.center_of_mass, file.center_of_mass)
    if file.cloud and not args.object:
        progress("The object is a guess from a point cloud; --object gives the true one.")
        _split_quickly(body)
    tolerance = _GUESS_TOLERANCE if file.cloud and args.object else _CENTER_TOLERANCE
    if offset > tolerance * body.torque_radius:
        progress(
            f"Warning: the centre of mass of {body.name} is {offset:.3g} m from the file's. "
            "Were the grasps planned on another object, or at another scale?"
        )
    return released(hand).robot, body  # A grasp file gives breakaway joints their own values.


def _guess_again(path: str, file: "GraspFile") -> "Body":
    """The guess of the whole object that a grasp file was planned on; raises `InputError`."""
    from cyton_grasp_planner.formats.fields import Fields
    from cyton_grasp_planner.model.body import Body
    from cyton_grasp_planner.perception.cloud_files import Reading
    from cyton_grasp_planner.perception.completion import complete

    reading = Reading.from_json(file.cloud.section("given") if file.cloud else Fields({}, path))
    with waiting(f"Finding the object in {path}"):
        return Body.from_mesh(complete(reading.scan(path, file.scale)), path)


def _split_quickly(guess: "Body") -> None:
    """Give the hold test convex parts of a guess, too rough to be worth CoACD's minutes."""
    from cyton_grasp_planner.physics.convex import keep_parts, known_parts, quick_parts

    with waiting(f"Splitting {guess.name} into convex parts"):
        if not known_parts(guess.mesh):
            keep_parts(guess.mesh, quick_parts(guess.mesh))


def _load_scaled(model: str, scale: float) -> "Body":
    """The body at `scale` metres for each unit of its file, whatever unit that declares."""
    from cyton_grasp_planner.formats.catalog import BODY_SUFFIXES, URDF_SUFFIXES, locate
    from cyton_grasp_planner.formats.load import load_body
    from cyton_grasp_planner.formats.meshes import UNITS
    from cyton_grasp_planner.model.shapes import Shape, Surface

    # A named unit gives the very mesh that other commands load, and so its cached convex parts.
    units = next((name for name, size in UNITS.items() if math.isclose(size, scale)), "m")
    is_urdf = locate(model, "body", BODY_SUFFIXES).suffix.lower() in URDF_SUFFIXES
    body = load_body(model, None if is_urdf else units)
    if not math.isclose(factor := scale / body.scale, 1):
        if not 1e-4 < factor * body.torque_radius < 100:
            size = 2 * factor * body.torque_radius
            raise InputError(f"at a scale of {scale:g} it would be {size:.3g} m across")
        shapes = tuple(Shape(Surface(shape.mesh.scaled(factor))) for shape in body.shapes)
        body = replace(body, shapes=shapes, given_center=factor * body.center_of_mass)
    return body


def friction_of(file: "GraspFile") -> float | None:
    """That of the contacts. If they differ, they came from the materials, which None selects."""
    frictions = {contact.friction for grasp in file.grasps for contact in grasp.contacts}
    return None if len(frictions) > 1 else next(iter(frictions), _DEFAULT_FRICTION)


def _entry(grasp: "Grasp", result: "Shaken") -> dict[str, Any]:
    verdict = result.verdict
    return {
        "held": verdict.held,
        "failure": verdict.failure or None,
        "direction": verdict.direction or None,
        "drift": verdict.drift,
        "turn": verdict.turn,
        "epsilon": grasp.epsilon,
        "hold_rate": result.hold_rate,
    }


def _print_entries(entries: list[dict[str, Any]], trials: int) -> None:
    rate = ["hold rate"] if trials else []
    print_table(
        ["rank", "epsilon", *rate, "held", "worst pull", "drift [mm]", "turn [deg]"],
        (
            [
                rank,
                f"{entry['epsilon']:.4f}",
                *([f"{entry['hold_rate']:.0%}"] if trials else []),
                "yes" if entry["held"] else f"no: {entry['failure']}",
                entry["direction"] or "",
                f"{1000 * entry['drift']:.1f}",
                f"{math.degrees(entry['turn']):.1f}",
            ]
            for rank, entry in enumerate(entries)
        ),
    )
