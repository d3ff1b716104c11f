"""Serve GraspIt!'s TCP text protocol, for MATLAB, Octave and socket clients.

The first line printed is the address. Units are GraspIt!'s: millimetres, grams, seconds, radians.
Send `help` for the requests. Ctrl-C stops the server.

Examples:
  cyton-grasp serve $GRASPIT/worlds/barrettGlassDyn.xml
  cyton-grasp serve --root ~/graspit --port 0
"""

import argparse
import contextlib
import signal

from cyton_grasp_planner.cli.output import progress
from cyton_grasp_planner.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("world", metavar="WORLD", nargs="?", help="GraspIt! XML or YAML (default: an empty world)")
    add("--port", type=int, default=4765, metavar="N", help="0 takes a free one (default: 4765)")
    add(
        "--root",
        action="append",
        metavar="DIR",
        help="a folder whose files clients may load; may be repeated "
        "(default: the GraspIt! data folder of WORLD, and $GRASPIT)",
    )
    add(
        "--network",
        action="store_true",
        help="listen on every interface, with no authentication; by default only on loopback",
    )


def run(args: argparse.Namespace) -> int:
    """Serve until stopped. Stopping it with a signal counts as success."""
    from cyton_grasp_planner.cli.tcp.library import Library
    from cyton_grasp_planner.cli.tcp.protocol import answerer
    from cyton_grasp_planner.cli.tcp.server import LineServer
    from cyton_grasp_planner.cli.tcp.session import Shared
    from cyton_grasp_planner.cli.tcp.stage import Stage
    from cyton_grasp_planner.formats.load import load_world
    from cyton_grasp_planner.model.world import World

    if not 0 <= args.port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {args.port}")
    library = Library(args.root) if args.root else Library.around(args.world)
    shared = Shared(
        Stage(load_world(args.world, visuals=False) if args.world else World()), library
    )
    address = "0.0.0.0" if args.network else "127.0.0.1", args.port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        contextlib.suppress(KeyboardInterrupt),
        LineServer(address, lambda: answerer(shared)) as server,
    ):
        print("{}:{}".format(*server.socket.getsockname()), flush=True)
        progress(f"Clients may load {library}. Ctrl-C stops the server.")
        if args.network:
            progress("warning: anyone who can reach this port can use the server")
        server.serve_forever()
    return 0
