"""Compute each joint's Kp and Kd from its inertia and a wanted response.

The gains are then tried in the simulator: every joint takes a step from three postures, with and
without a payload. The simulator takes the file that -o writes as its `servos` parameter.

Examples:
  cyton-grasp tune cyton_alpha --payload 0.15 -o gains.yaml --plot steps.png
  cyton-grasp tune panda.urdf --settling-time 0.4 --payload 2 --tip panda_hand
"""

import argparse
import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cyton_grasp_planner.cli.options import check_output, number_list
from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress, waiting
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.formats.files import write_atomic

if TYPE_CHECKING:
    from cyton_grasp_planner.physics.tuning import TunedJoint

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_ALLOWANCE = 5.0  # Percent of overshoot beyond the wanted, past which tuning has failed.
_RANGES = {
    "settling_time": (0.01, 10.0),
    "overshoot": (0.0, 50.0),
    "sag": (1e-5, 1.0),
    "step": (1e-3, 3.0),
    "payload": (0.0, 1e4),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("robot", metavar="ROBOT", nargs="?", default="cyton_alpha", help="default cyton_alpha")
    add("--settling-time", metavar="S", type=float, default=0.2, help="to within 2%%; default 0.2")
    add("--overshoot", metavar="PERCENT", type=float, default=0.0, help="wanted; default 0")
    add("--sag", metavar="RAD", type=float, default=0.004, help="under gravity; default 0.004")
    add("--step", metavar="RAD", type=float, default=0.3, help="the largest; default 0.3")
    add("--payload", metavar="KG", type=float, help="default at most a tenth of the robot's mass")
    add("--tip", metavar="LINK", help="carries the payload; default the tool, or the last link")
    add("--posture", metavar="V,V,...", action="append", help="to step from; may be repeated")
    add("--servos", metavar="FILE", help="a servo file to start from; all but its gains are kept")
    add("-o", "--output", metavar="FILE", help="write the gains, as a servo file")
    add("--plot", metavar="FILE", help=f"draw the step responses: {', '.join(_PLOT_SUFFIXES)}")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Tune and report. Gains that fail their check are reported and drawn, but not written."""
    _check(args)
    from cyton_grasp_planner.formats.load import load_robot
    from cyton_grasp_planner.physics.servo_file import (
        Fittings,
        ServoFile,
        read_servos,
        write_servos,
    )
    from cyton_grasp_planner.physics.tuning import Wanted, tune, usual_payload

    robot = load_robot(args.robot, visuals=False)
    given = read_servos(args.servos) if args.servos else ServoFile(robot.name, {})
    given.check([robot])
    fittings = Fittings([given])
    payload = usual_payload(robot, args.tip, fittings) if args.payload is None else args.payload
    postures = {
        f"posture {number}": robot.posture(number_list(text, "--posture"))
        for number, text in enumerate(args.posture or (), start=1)
    }
    with waiting(f"Tuning {robot.name}"):
        tuned, used = tune(
            robot,
            Wanted(args.settling_time, args.overshoot / 100, args.sag, args.step),
            payload=payload,
            tip=args.tip,
            postures=postures,
            fittings=fittings,
        )
    rows = [_describe(each) for each in tuned]
    if args.json:
        print_json({"robot": robot.name, "payload": payload, "postures": used, "joints": rows})
    else:
        _print(rows, f"Worst of {len(used)} postures, with and without {payload:g} kg:")
    if args.plot:
        write_atomic(args.plot, _plot(tuned, robot.name, Path(args.plot).suffix.lower()[1:]))
    for each in tuned:
        if each.overloaded:
            raise NoSolutionError(
                f"{each.joint.name} does not follow its step. It bears up to {each.load:.3g}, and "
                f"its effort is {each.joint.effort:g}: try a smaller --payload"
            )
        if 100 * each.overshoot > args.overshoot + _ALLOWANCE:
            raise NoSolutionError(
                f"{each.joint.name} overshoots by {each.overshoot:.0%}: try a longer "
                "--settling-time, or a smaller --step"
            )
    if args.output:
        joints = {
            row["name"]: {**given.joints.get(row["name"], {}), "kp": row["kp"], "kd": row["kd"]}
            for row in rows
        }
        write_servos(args.output, ServoFile(robot.name, joints, given.wheels))
        progress(f"Wrote {args.output}")
    return 0


def _check(args: argparse.Namespace) -> None:
    for name, (low, high) in _RANGES.items():
        if (value := getattr(args, name)) is not None and not low <= value <= high:
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} is {value:g}, but must be {low:g} to {high:g}")
    if args.plot and Path(args.plot).suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"--plot {args.plot}: it must end in one of {', '.join(_PLOT_SUFFIXES)}")
    check_output(args.plot)
    check_output(args.output, args.robot)


def _describe(tuned: "TunedJoint") -> dict[str, Any]:
    keys = ("posture", "payload", "step", "overshoot", "settling_time")
    return {
        "name": tuned.joint.name,
        "inertia": tuned.inertia,
        "load": tuned.load,
        "kp": float(f"{tuned.gains.kp:.5g}"),
        "kd": float(f"{tuned.gains.kd:.5g}"),
        "overshoot": tuned.overshoot,
        "settling_time": max((each.settling_time for each in tuned.responses), default=0.0),
        "responses": [{key: getattr(each, key) for key in keys} for each in tuned.responses],
    }


def _print(rows: Sequence[dict[str, Any]], title: str) -> None:
    print(title)
    print_table(
        ("joint", "inertia", "gravity load", "Kp", "Kd", "overshoot", "settles in"),
        (
            (
                row["name"],
                *(f"{row[key]:.4g}" for key in ("inertia", "load", "kp", "kd")),
                f"{row['overshoot']:.1%}",
                f"{row['settling_time']:.3f} s",
            )
            for row in rows
        ),
    )


def _plot(tuned: Sequence["TunedJoint"], robot: str, kind: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from cyton_grasp_planner.physics.builder import TIMESTEP

    columns = min(len(tuned), 4)
    rows = math.ceil(len(tuned) / columns)
    with rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure((max(3.0 * columns, 6.0), 2.3 * rows + 1.1), layout="constrained")
        legend = {}
        for index, each in enumerate(tuned):
            axes = figure.add_subplot(rows, columns, index + 1)
            axes.axhline(1.05, color="0.6", linewidth=0.8, linestyle=":")
            names = list(dict.fromkeys(response.posture for response in each.responses))
            for response in each.responses:
                (legend[f"{response.posture}, {response.payload:g} kg"],) = axes.plot(
                    np.arange(len(response.travel) + 1) * TIMESTEP,
                    np.append(0, response.travel),
                    color=f"C{names.index(response.posture)}",
                    linestyle="--" if response.payload else "-",
                    linewidth=1.2,
                )
            gains = f"Kp {each.gains.kp:.4g}, Kd {each.gains.kd:.4g}"
            axes.set_title(f"{each.joint.name}\n{gains}, overshoot {each.overshoot:.1%}", size=9)
            axes.set_xlabel("time, s")
            axes.set_ylabel("" if index % columns else "fraction of the travel")
            axes.grid(alpha=0.25)
        figure.suptitle(f"Step responses of {robot}. The dotted line is 5% overshoot.")
        figure.legend(
            legend.values(), legend, loc="outside lower center", ncols=min(6, 2 * columns)
        )
        figure.savefig(image := io.BytesIO(), format=kind, dpi=110)
    return image.getvalue()
