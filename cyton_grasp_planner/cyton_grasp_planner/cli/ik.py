"""Find joint values that put a robot's link at given poses.

POSES is a JSON list of poses in the robot's base frame, in metres:

    [{"position": [0.38, 0, 0.1], "quaternion_xyzw": [0, 0.866, 0, 0.5]},
     {"position": [0.35, 0.1, 0], "rpy_degrees": [0, 135, 15]}]

Solutions keep inside the joint limits; collisions are not checked. The exit code is 1 if no pose
has a solution.
"""

import argparse
import json
import os
from typing import TYPE_CHECKING

from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress
from cyton_grasp_planner.errors import InputError

if TYPE_CHECKING:
    from cyton_grasp_planner.geometry.arrays import Floats


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("robot", metavar="ROBOT", help="a URDF file, or a shipped model's name")
    parser.add_argument("poses", metavar="POSES", help="a JSON file, or the JSON text itself")
    parser.add_argument(
        "--tip", metavar="LINK", help="default: the arm's tool, or the end of the longest chain"
    )
    parser.add_argument(
        "--near",
        metavar="V,V,...",
        help="give the solutions nearest to these values of the driven joints; write --near=V,...",
    )
    parser.add_argument(
        "--tolerance", type=float, default=1e-6, help="in m and rad (default: %(default)g)"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the restarts (default: 0)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Solve each pose, and print the joint values."""
    from cyton_grasp_planner.formats.fields import to_number
    from cyton_grasp_planner.formats.load import load_robot
    from cyton_grasp_planner.ik.solver import IkSolver

    robot = load_robot(args.robot)
    solver = IkSolver(robot, args.tip, tolerance=args.tolerance)
    poses = _read_poses(args.poses)
    if args.near is None:
        postures, solved = solver.solve_many(poses, seed=args.seed)
        found = [posture if ok else None for posture, ok in zip(postures, solved, strict=True)]
    else:
        near = robot.posture([to_number(word, "each of --near") for word in args.near.split(",")])
        found = [solver.nearest(pose, near, seed=args.seed) for pose in poses]

    names = solver.joints
    columns = [robot.driven.index(robot.joint(name)) for name in names]
    rows = [None if posture is None else posture[columns].tolist() for posture in found]
    if args.json:
        solutions = [None if row is None else dict(zip(names, row, strict=True)) for row in rows]
        print_json({"tip": solver.tip, "solutions": solutions})
    else:
        blank = ["-"] * len(names)
        cells = [blank if row is None else [f"{value: .6f}" for value in row] for row in rows]
        print_table(["pose", *names], ([index, *line] for index, line in enumerate(cells)))
    if missed := rows.count(None):
        progress(f"{missed} of {len(rows)} poses are out of reach of {solver.tip!r}.")
    return 1 if missed and missed == len(rows) else 0


def _read_poses(source: str) -> "list[Floats]":
    from cyton_grasp_planner.formats.fields import POSE_KEYS, Fields
    from cyton_grasp_planner.formats.files import read_json

    if source.lstrip().startswith(("[", "{")) and not os.path.exists(source):
        try:
            entries, source = json.loads(source), "POSES"
        except (ValueError, RecursionError) as error:
            raise InputError(f"POSES is not valid JSON: {error}") from None
    else:
        entries = read_json(source)
    if not isinstance(entries, list):
        raise InputError(f"{source}: expected a list of poses; put a single pose in [ ]")
    poses = []
    for index, entry in enumerate(entries):
        fields = Fields(entry, f"{source}: pose {index}")
        fields.value("position")
        if not fields.one_of(*POSE_KEYS[1:]):
            raise fields.error(f"it has no orientation; give one of {', '.join(POSE_KEYS[1:])}")
        poses.append(fields.pose())
    return poses
