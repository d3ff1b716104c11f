"""Move loose bodies into a tray, driving where need be, and say what had to be left.

It exits with 1 if any was left.

Examples:
  cyton-grasp sort                          # beside `cyton-grasp launch sim world:=sort_world`
  cyton-grasp sort d6 d8 --into table
  cyton-grasp sort --simulate sort_world    # with no nodes
"""

import argparse

from cyton_grasp_planner.cli.output import print_json, progress
from cyton_sim_bridge.cli import task_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("bodies", metavar="BODY", nargs="*", help="default: every loose one")
    parser.add_argument("--into", default="tray", metavar="BODY", help="default: tray")
    task_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Sort."""
    from cyton_sim_bridge.tasks.sorting import sort

    with task_options.rig_for(args) as rig:
        options = {"may_drive": not args.stay, "seed": args.seed}
        report = sort(rig, args.into, args.bodies, say=progress, **options)
    if args.json:
        print_json(report.as_data())
    else:
        print(*report.lines(), sep="\n")
    return int(bool(report.left or report.halted))
