"""Pick up a die, with the simulated arm and the emulated serial arm together.

Examples:
  cyton-grasp demo
  cyton-grasp demo --pick d12 --seed 3 --json
"""

import argparse
from dataclasses import asdict

from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("--headless", action="store_true", help="open no window")
    parser.add_argument("--world", default="box_world", help="a world file, or a shipped one")
    parser.add_argument("--pick", metavar="BODY", help="what to pick up; by default the d20")
    parser.add_argument("--seed", type=int, help="also places the body, in reach and at any yaw")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Run the demo; exit 1 if the body was not picked."""
    from cyton_sim_bridge.demo import run_demo

    trial = run_demo(args.world, args.pick, args.seed)
    if args.json:
        print_json(asdict(trial))
    else:
        print_table(("result", "value"), asdict(trial).items())
    return 0 if trial.picked else 1
