"""Open a model, a world or a grasp file in the workbench, a 3D page in your browser.

It needs no ROS, and serves this machine alone, until Ctrl-C.

Examples:
  cyton-grasp view cyton_alpha
  cyton-grasp view box_world --http-port 8090
  cyton-grasp view part.stl --units mm --hand robot.urdf --base-link palm
  cyton-grasp view grasps.json
"""

import argparse
import signal
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cyton_grasp_planner.cli.options import add_units_flag
from cyton_grasp_planner.cli.output import progress

if TYPE_CHECKING:
    from cyton_grasp_planner.model.robot import Robot
    from cyton_grasp_planner.model.world import World
    from cyton_sim_bridge.viewer.panels.plan import Ranking


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("file", metavar="FILE", help="a robot, a body, a world or a grasp file; or a shipped name")
    add(
        "--http-port",
        type=int,
        default=0,
        metavar="N",
        help="default, or if taken: the first free from 8080",
    )
    add_units_flag(parser, "of a mesh file")
    add("--hand", metavar="H", help="a hand to plan with; for a grasp file, instead of its own")
    add("--base-link", metavar="L", help="where that hand begins")
    add("--object", metavar="O", help="for a grasp file, instead of its own")


def run(args: argparse.Namespace) -> int:
    """Serve the page, and print its address. Stopping it with a signal counts as success."""
    is_grasp_file = Path(args.file).suffix.lower() == ".json"
    world, hand, ranking = _open_grasps(args) if is_grasp_file else (*_open_model(args), None)

    from cyton_sim_bridge.viewer.offline import Offline
    from cyton_sim_bridge.viewer.workbench import Workbench

    stop = threading.Event()
    with Workbench(Offline(world), port=args.http_port, hand=hand, ranking=ranking) as workbench:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stop.set())
        print(workbench.address, flush=True)
        progress("Open that address in a browser. Ctrl-C stops the workbench.")
        stop.wait()
    return 0


def _open_model(args: argparse.Namespace) -> "tuple[World, Robot | None]":
    from cyton_grasp_planner.errors import InputError
    from cyton_grasp_planner.formats.load import load_hand, load_model
    from cyton_grasp_planner.model.body import Body
    from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World

    if args.object:
        raise InputError("--object applies only to a grasp file")
    model = load_model(args.file, args.units)
    hand = load_hand(args.hand, args.base_link, visuals=True) if args.hand else None
    if isinstance(model, World):
        return model, hand
    if isinstance(model, Body):
        return World(bodies=(PlacedBody(Path(args.file).stem, model),)), hand
    if hand is None and model.driven and (args.base_link or not model.arm):
        hand = model.subtree(args.base_link or model.base_link)
    return World((PlacedRobot(model.name.replace("/", "_") or "robot", model),)), hand


def _open_grasps(args: argparse.Namespace) -> "tuple[World, Robot, Ranking]":
    from cyton_grasp_planner.cli.shake import friction_of, load_models
    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.grasping.grasp_file import read_grasp_file
    from cyton_grasp_planner.model.world import PlacedBody, World
    from cyton_grasp_planner.physics.hold import check_grasps
    from cyton_sim_bridge.viewer.panels.plan import Ranking

    file = read_grasp_file(args.file)
    hand, body = load_models(file, argparse.Namespace(grasps=args.file, **vars(args)))
    with located(args.file):
        check_grasps(hand, file.grasps)
    name = file.object_body or Path(args.object or file.object_model).stem
    body = replace(body, given_center=file.center_of_mass)
    world = World(bodies=(PlacedBody(name, body),))
    return world, hand, Ranking(name, hand, file.grasps, friction_of(file))
