"""Pick up dice, with the simulated arm and the emulated serial arm together.

Starts the driver, simulator, mirror and planner nodes, on this machine alone. At a terminal it
prints the address of the workbench, a 3D page, picks a die, and stays up for you to play until
Ctrl-C. With --headless or --json, or with no terminal, it picks and exits. The pick counts if the
simulator keeps the body 5 cm up for 2 s. With --camera, only a simulated camera says where the body
and the hand are.

Examples:
  cyton-grasp demo
  cyton-grasp demo --arm cyton_gamma_300
  cyton-grasp demo --camera --servo-error 3 --seed 1
  cyton-grasp demo --headless --pick d12 --seed 3 --json
"""

import argparse
import contextlib
import os
import sys
import time
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress
from cyton_grasp_planner.errors import CytonGraspError, InputError
from cyton_sim_bridge.launcher import locate
from cyton_sim_bridge.seeds import checked_seed

if TYPE_CHECKING:
    from cyton_grasp_planner.model.world import PlacedBody, World
    from cyton_sim_bridge.demo.trial import Trial
    from cyton_sim_bridge.ros.demo_client import DemoClient

_FAVOURITE = "d20"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("--headless", action="store_true", help="pick and exit, with no page")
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
    parser.add_argument(
        "--camera", action="store_true", help="find the body and guide the pick by sight"
    )
    parser.add_argument(
        "--servo-error",
        metavar="DEGREES",
        type=float,
        default=0.0,
        help="put the simulated servos' zeros off by up to this, by the seed and in secret",
    )
    parser.add_argument("--record", metavar="BAG", default="", help="a new folder to record into")
    parser.add_argument(
        "--http-port",
        metavar="N",
        type=int,
        default=0,
        help="default, or if taken: the first free from 8080",
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Run the demo. One that picks and exits gives 1 unless the pick ended well in every way."""
    from cyton_grasp_planner.cli.compile import compile_missing
    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.kinematics.zeros import random_zeros
    from cyton_grasp_planner.motion.placement import random_placement
    from cyton_sim_bridge.arm_worlds import load_world_for
    from cyton_sim_bridge.demo.session import running_demo

    checked_seed(args.seed or 0, "--seed")
    if args.record:
        from cyton_grasp_planner.dataset.destination import check_new_bag

        check_new_bag(args.record)
    stays = sys.stdout.isatty() and not (args.headless or args.json)
    world, body = load_world_for(args.world, args.arm, visuals=False), None
    if not stays or args.pick or any(not each.fixed for each in world.bodies):
        body = _body_to_pick(world, args.pick)
    with located("--servo-error"):
        random_zeros(world.arm.robot, args.servo_error, 0)
    compile_missing(cameras=args.camera)
    if body and args.seed is not None:
        body = replace(body, world_from_body=random_placement(world, body.name, args.seed))

    more = ", with the cameras and the tracker" * args.camera
    progress(f"Starting the driver, simulator, mirror and planner{more}")
    with running_demo(
        args.world,
        arm=args.arm,
        rviz=stays and _can_show_rviz(),
        http_port=args.http_port if stays else None,
        record=args.record,
        camera=args.camera,
        servo_error=args.servo_error,
        seed=args.seed or 0,
    ) as client:
        if body and not stays:
            with located(args.world):
                trial = _pick(client, body, args.seed)
        else:
            _stay(client, body, args)
            return 0
    _report(trial, as_json=args.json)
    return 1 if trial.failure else 0


def _stay(client: "DemoClient", body: "PlacedBody | None", args: argparse.Namespace) -> None:
    """Print the workbench's address, and wait for Ctrl-C."""
    with contextlib.suppress(KeyboardInterrupt):
        address = client.address()
        print(f"\nOpen {address} in a browser. Ctrl-C ends the demo.\n", flush=True)
        if body:
            try:
                _report(_pick(client, body, args.seed), as_json=False)
            except CytonGraspError as error:  # The user may have paused, or removed the body.
                client.check()
                progress(f"The pick was given up: {error}")
            print(f"\nThe arm is yours, at {address}. Try the Plan tab.", flush=True)
        while True:
            client.check()
            time.sleep(0.1)
    progress("Stopping the nodes.")


def _pick(client: "DemoClient", body: "PlacedBody", seed: int | None) -> "Trial":
    from cyton_sim_bridge.demo.session import try_pick

    progress(f"Picking {body.name}")
    return try_pick(client, body, seed or 0, lambda stage: progress(f"  {stage}"))


def _report(trial: "Trial", *, as_json: bool) -> None:
    if trial.failure:
        progress(f"cyton-grasp demo: {trial.failure}")
    if as_json:
        print_json(asdict(trial))
    else:
        verdict = "yes" if trial.picked else "no"
        row = (trial.body, verdict, f"{trial.lift:.3f}", f"{trial.max_mirror_error:.4f}")
        print_table(("body", "picked", "lift [m]", "max mirror error [rad]"), [row])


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
