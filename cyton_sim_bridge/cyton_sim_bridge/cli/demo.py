"""Pick up a die, with the simulated arm and the emulated serial arm together.

Starts the driver, simulator, mirror and planner nodes, on this machine alone. The pick counts if
the simulator keeps the body 5 cm up for 2 s. RViz shows it, where RViz is installed.

Examples:
  cyton-grasp demo
  cyton-grasp demo --arm cyton_gamma_300
  cyton-grasp demo --headless --pick d12 --seed 3 --json
"""

import argparse
import os
from dataclasses import asdict
from typing import TYPE_CHECKING

from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress
from cyton_grasp_planner.errors import InputError
from cyton_sim_bridge.launcher import locate

if TYPE_CHECKING:
    from cyton_grasp_planner.model.world import PlacedBody, World

_FAVOURITE = "d20"
_SEEDS = range(2**32)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("--headless", action="store_true", help="open no window")
    parser.add_argument(
        "--arm",
        default="cyton_alpha",
        help="cyton_alpha (default), cyton_gamma_300 or cyton_gamma_1500",
    )
    parser.add_argument(
        "--world", metavar="W", default="", help="a file or a shipped world; default: the arm's"
    )
    parser.add_argument(
        "--pick", metavar="BODY", help=f"default: {_FAVOURITE}, or else the first loose body"
    )
    parser.add_argument(
        "--seed", metavar="N", type=int, help="also places the body, in reach and at any yaw"
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Run the demo. Exit with 1 unless the body was picked and both arms ended at the target."""
    from cyton_grasp_planner.motion.placement import random_placement
    from cyton_sim_bridge.arm_worlds import load_world_for
    from cyton_sim_bridge.demo.session import compile_kernels, running_demo, try_pick

    if args.seed is not None and args.seed not in _SEEDS:
        raise InputError(f"--seed is {args.seed}, but must be from 0 to {_SEEDS[-1]}")
    world = load_world_for(args.world, args.arm, visuals=False)
    name = _body_to_pick(world, args.pick).name
    compile_kernels()
    if args.seed is not None:
        world = world.with_body_at(name, random_placement(world, name, args.seed))

    progress("Starting the driver, simulator, mirror and planner")
    rviz = not args.headless and _can_show_rviz()
    with running_demo(args.world, arm=args.arm, rviz=rviz) as client:
        progress(f"Picking {name}")
        trial = try_pick(client, world.body(name), args.seed or 0, lambda s: progress(f"  {s}"))

    if trial.failure:
        progress(f"cyton-grasp demo: {trial.failure}")
    if args.json:
        print_json(asdict(trial))
    else:
        verdict = "yes" if trial.picked else "no"
        row = (name, verdict, f"{trial.lift:.3f}", f"{trial.max_mirror_error:.4f}")
        print_table(("body", "picked", "lift [m]", "max mirror error [rad]"), [row])
    return 1 if trial.failure else 0


def _body_to_pick(world: "World", name: str | None) -> "PlacedBody":
    arm = world.arm
    loose = [body.name for body in world.bodies if not body.fixed]
    if name is None:
        if not loose:
            raise InputError(f"the world has no loose body for {arm.name!r} to pick")
        name = _FAVOURITE if _FAVOURITE in loose else loose[0]
    if world.body(name).fixed:
        raise InputError(f"{name!r} is fixed in place. Loose bodies: {', '.join(loose) or 'none'}.")
    return world.body(name)


def _can_show_rviz() -> bool:
    try:
        locate.executable("rviz2", "rviz2")
    except InputError:
        return False
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
