"""Plan an arm's move: the quickest or the easiest, within its limits, and proved clear.

MODEL is a world, or the URDF of any serial arm. Joint values are V,V,... for the driven joints in
file order, with or without the hand's, or NAME=V,... for some of them. Poses are in the world.

Examples:
  cyton-grasp move box_world --joints=0.8,0.9,0,0.6,0,0.4,0 -o move.csv
  cyton-grasp move panda.urdf --start=0,-0.8,0,-2.4,0,1.6,0.8 --position=0.5,0.2,0.3 --straight
  cyton-grasp move cell.yaml --position=0.3,-0.4,0.4 --upright --objective effort --duration 3
"""

import argparse
import math
from typing import TYPE_CHECKING, Any

from cyton_grasp_planner.cli.options import check_output, json_argument, load_arm_world
from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress, waiting
from cyton_grasp_planner.errors import InputError

if TYPE_CHECKING:
    from cyton_grasp_planner.geometry.arrays import Floats
    from cyton_grasp_planner.model.robot import Robot
    from cyton_grasp_planner.model.world import World
    from cyton_grasp_planner.motion.scene import Held
    from cyton_grasp_planner.motion.trajectory import Trajectory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("model", metavar="MODEL", nargs="?", help="a world, a URDF, or a shipped one's name")
    goal = parser.add_mutually_exclusive_group(required=True).add_argument
    goal("--joints", metavar="V,...", help="go to these joint values; write --joints=V,...")
    goal("--position", metavar="X,Y,Z", help="take the tip to this position [m]")
    goal("--path", metavar="POSES", help="take the tip through a JSON list of poses, or its file")
    turn = parser.add_mutually_exclusive_group().add_argument
    turn("--rpy-degrees", metavar="R,P,Y", help="with --position (default: as the tip starts)")
    turn("--quaternion-xyzw", metavar="X,Y,Z,W", help="likewise")
    add("--straight", action="store_true", help="the tip goes to --position in a straight line")
    add("--start", metavar="V,...", help="default: where the arm is")
    add("--tip", metavar="LINK", help="default: the arm's tool, or the end of the longest chain")
    add(
        "--upright",
        type=float,
        nargs="?",
        const=5.0,
        metavar="DEGREES",
        help="the tip leans no more than this from how it starts (default: 5)",
    )
    add("--hold", metavar="BODY", help="this body rides on the tool, from where it is at the start")
    add("--objective", choices=("time", "effort", "none"), default="time", help="what to minimise")
    add(
        "--duration", type=float, metavar="S", help="default: the least, or 1.5 times it for effort"
    )
    add(
        "--limits",
        metavar="FILE",
        help="ours, or MoveIt's joint_limits.yaml (default: NAME.limits.yaml beside the URDF)",
    )
    add("--speed", type=float, default=1.0, help="a share of the speed and acceleration limits")
    add("--clearance", type=float, default=0.01, metavar="M", help="from obstacles (default: 0.01)")
    add("--ground", metavar="Z", help="its height [m], or none (default: 0, if nothing is lower)")
    add("--time", type=float, default=2.0, metavar="S", help="for planning (default: 2)")
    add("--seed", type=int, default=0, help="for the search (default: 0)")
    add("-o", "--output", metavar="FILE", help="write the trajectory: .csv, .yaml or .json")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Plan the move, and print or write it."""
    from cyton_grasp_planner.formats.fields import to_number
    from cyton_grasp_planner.formats.limits_file import read_limits
    from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
    from cyton_grasp_planner.motion.move import plan_move, warm_up
    from cyton_grasp_planner.motion.scene import ArmScene, armed, roles_of

    check(args)
    if args.model is None:
        raise InputError("give a MODEL; moving a running arm needs the cyton_sim_bridge package")
    world = armed(load_arm_world(args.model), args.tip)
    robot, base = world.arm.robot, base_pose(world, world.arm.name)
    start = _posture(robot, args.start, "--start", world.arm.posture)
    goal = poses(args, link_pose(robot, start, args.tip or roles_of(robot).tool, base))
    options: dict[str, Any] = {"limits": args.limits and read_limits(args.limits, robot)}
    if args.ground is not None:
        options["ground"] = None if args.ground == "none" else to_number(args.ground, "--ground")
    with waiting("Compiling the motion planner"):
        warm_up()
    if args.start is None and ArmScene(world).collision(start):
        progress("The arm touches something in the model's own posture; --start gives another.")
    move = plan_move(
        world,
        start,
        _posture(robot, args.joints, "--joints", start) if goal is None else goal,
        held=_held(world, start, args.hold) if args.hold else None,
        tip=args.tip,
        straight=args.straight,
        max_tilt=None if args.upright is None else math.radians(args.upright),
        objective=args.objective,
        duration=args.duration,
        speed=args.speed,
        clearance=args.clearance,
        seed=args.seed,
        time_limit=args.time,
        **options,
    )
    report(args, move.trajectory, move.demand.shares.max(axis=1).tolist(), list(move.notes))
    return 0


def check(args: argparse.Namespace) -> None:
    """Refuse what can be seen to be wrong before anything is planned."""
    from cyton_grasp_planner.formats.trajectory_file import check_suffix

    if args.output:
        check_suffix(args.output)
        check_output(args.output, args.model)
    if args.position is None and (args.rpy_degrees or args.quaternion_xyzw or args.straight):
        raise InputError("--rpy-degrees, --quaternion-xyzw and --straight go with --position")


def joint_values(text: str, flag: str, *choices: list[str]) -> dict[str, float]:
    """Values by name, from NAME=V,... or from V,V,... for one of some lists of joints."""
    from cyton_grasp_planner.formats.fields import to_number

    words = [word.rpartition("=") for word in text.split(",")]
    values = [to_number(word[2], f"each value of {flag}") for word in words]
    names = [word[0].strip() for word in words]
    if not any(names):
        names = next((each for each in choices if len(each) == len(values)), [])
    if not names or not all(names) or len(set(names)) < len(names):
        raise InputError(
            f"{flag} takes NAME=V,... with each name once, or a value for each of "
            f"{', '.join(choices[0])}; not {text!r}"
        )
    return dict(zip(names, values, strict=True))


def poses(args: argparse.Namespace, world_from_tip: "Floats") -> "Floats | None":
    """The goal's pose (4, 4) or path (n, 4, 4), if any. What has no orientation keeps the last."""
    import numpy as np

    from cyton_grasp_planner.formats.fields import POSE_KEYS, Fields

    if args.position is not None:
        keys = ("position", "rpy_degrees", "quaternion_xyzw")
        given = {key: getattr(args, key).split(",") for key in keys if getattr(args, key)}
        entries = [Fields(given, "the goal")]
    elif args.path is None:
        return None
    else:
        data, where = json_argument(args.path, "--path")
        entries = Fields({"poses": data}, where).entries("poses", POSE_KEYS)
    found = [world_from_tip]
    for entry in entries:
        entry.value("position")
        found.append(entry.pose())
        if not entry.one_of(*POSE_KEYS[1:]):
            found[-1][:3, :3] = found[-2][:3, :3]
    return found[1] if args.path is None else np.reshape(found[1:], (-1, 4, 4))


def report(
    args: argparse.Namespace, trajectory: "Trajectory", shares: list[float], notes: list[str]
) -> None:
    """Write and print a trajectory, with the shares of its limits that it takes."""
    from cyton_grasp_planner.formats.trajectory_file import message_fields, write_trajectory

    samples = trajectory.joint_names, trajectory.times, trajectory.positions, trajectory.velocities
    used = dict(zip(("speed", "acceleration", "torque"), shares, strict=True))
    for note in notes:
        progress(note)
    if args.output:
        write_trajectory(args.output, *samples)
    if args.json:
        result = {"duration": trajectory.duration, "limit_shares": used, "notes": notes}
        print_json(result | {"trajectory": message_fields(*samples)})
        return
    columns = *trajectory.positions[[0, -1]], abs(trajectory.velocities).max(axis=0)
    rows = zip(
        trajectory.joint_names, *([f"{v: .4f}" for v in each] for each in columns), strict=True
    )
    print_table(["joint", "from", "to", "top speed"], rows)
    peaks = ", ".join(f"{kind} {share:.0%}" for kind, share in used.items())
    print(f"{trajectory.duration:.3f} s, proved clear. Peaks, of the limits: {peaks}.")


def _posture(robot: "Robot", text: str | None, flag: str, default: "Floats") -> "Floats":
    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.motion.paths import arm_mask
    from cyton_grasp_planner.motion.planner import joint_names

    if text is None:
        return default
    everything = [joint.name for joint in robot.driven]
    values = joint_values(text, flag, joint_names(robot, arm_mask(robot)), everything)
    with located(flag):
        return robot.posture(values, default)


def _held(world: "World", start: "Floats", name: str) -> "Held":
    from cyton_grasp_planner.geometry.pose import invert
    from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
    from cyton_grasp_planner.motion.scene import Held, roles_of

    robot, body = world.arm.robot, world.body(name)
    if body.fixed:
        raise InputError(f"--hold: {name!r} is fixed in place")
    tool = link_pose(robot, start, roles_of(robot).tool, base_pose(world, world.arm.name))
    return Held(name, invert(tool) @ body.world_from_body)
