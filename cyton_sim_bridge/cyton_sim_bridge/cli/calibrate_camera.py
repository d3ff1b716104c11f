"""Find where a camera is, by moving the running arm in front of it, and save that.

A fixed camera watches the hand, and one on the hand watches a loose body. Run it beside a launch
with camera:=true, in which the camera's pose is right to about 3 cm and 5 degrees. Then launch with
camera_calibration:=FILE. The arm moves by itself, through most of the camera's view.

Examples:
  cyton-grasp calibrate-camera overhead -o calibration.yaml
  cyton-grasp calibrate-camera wrist --body d6 --postures 16 -o calibration.yaml
"""

import argparse
import math
from pathlib import Path

from cyton_grasp_planner.cli.options import add_network_flag, check_output
from cyton_grasp_planner.cli.output import add_json_flag, numbers, print_json, print_table, progress
from cyton_grasp_planner.errors import InputError
from cyton_sim_bridge.cli import graph_options

_MOST_POSTURES = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("camera", metavar="CAMERA", help="its name in the tracker")
    add("-o", "--output", metavar="FILE", help="a cameras file; its other entries are kept")
    add("--body", default="", help="what a camera on the hand watches; default: the least round")
    add("--postures", metavar="N", type=int, default=12, help="how many to try (default: 12)")
    add("--seed", metavar="N", type=int, default=0, help="for the postures")
    add(
        "--max-residual",
        metavar="M",
        type=float,
        default=0.003,
        help="in metres; a worse fit is not saved (default: 0.003)",
    )
    add("--namespace", default="", help="the launch's")
    add_network_flag(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Exit with 1 if the fit is poor, or too little was seen."""
    from cyton_grasp_planner.geometry.pose import difference, to_quaternion
    from cyton_grasp_planner.perception.servoing.calibration import FEWEST, calibrate
    from cyton_grasp_planner.perception.servoing.cameras import Mount, read_cameras, save_pose

    if not FEWEST <= args.postures <= _MOST_POSTURES:
        raise InputError(f"--postures is {args.postures}; it must be {FEWEST} to {_MOST_POSTURES}")
    if not 0 < args.max_residual < math.inf or args.seed < 0:
        raise InputError("--max-residual must be above 0, and --seed at least 0")
    check_output(args.output)
    if args.output and Path(args.output).exists():  # Before the arm has done the work.
        read_cameras(args.output)
    with graph_options.graph(args):
        from cyton_sim_bridge.ros.calibration_client import CalibrationClient

        with CalibrationClient(args.namespace) as client:
            tour = client.tour(args.camera, args.body, args.postures, args.seed)
    fit = calibrate(tour.world, tour.samples, on_hand=tour.on_hand)
    residual, (shift, turn) = fit.residual, difference(fit.pose, tour.guess)
    good = residual["position"] <= args.max_residual
    if good and args.output:
        save_pose(args.output, Mount(args.camera, tour.on_hand), fit.pose, residual)
    position, quaternion = fit.pose[:3, 3].tolist(), to_quaternion(fit.pose).tolist()
    if args.json:
        names = [joint.name for joint in tour.world.arm.robot.driven]
        result = {"camera": args.camera, "mount": "hand" if tour.on_hand else "world"}
        result |= {"position": position, "quaternion_xyzw": quaternion, "residual": residual}
        print_json(result | {"zeros": dict(zip(names, fit.zeros.tolist(), strict=True))})
    else:
        rows = [
            ("position [m]", numbers(position)),
            ("quaternion_xyzw", numbers(quaternion, 5)),
            ("change from before", _size(shift, turn)),
            ("residual, rms", _size(residual["position"], residual["angle"])),
            ("residual, worst", _size(fit.shifts.max(), fit.turns.max())),
            ("postures used", f"{len(tour.samples)} of {args.postures}"),
        ]
        print_table(("camera", args.camera), rows)
    if not good:
        progress("The residual is past --max-residual, so nothing was saved. Check the intrinsics.")
    return 0 if good else 1


def _size(shift: float, turn: float) -> str:
    return f"{1000 * shift:.2f} mm, {math.degrees(turn):.2f} degrees"
