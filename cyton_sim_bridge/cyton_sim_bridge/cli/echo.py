"""Print the messages of a ROS 2 topic, until Ctrl-C.

It hears reliable, best-effort and latched publishers alike.

Examples:
  cyton-grasp echo                       # lists the topics
  cyton-grasp echo joint_states --once
  cyton-grasp echo /left/mirror/state --field at_target --count 10 --json
"""

import argparse
import contextlib
import itertools
import math
from typing import Any

from cyton_grasp_planner.cli.output import print_table
from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_sim_bridge.cli import graph_options, message_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("topic", metavar="TOPIC", nargs="?")
    parser.add_argument("type", metavar="TYPE", nargs="?", default="", help="found if left out")
    parser.add_argument("--count", type=int, metavar="N", help="stop after this many messages")
    parser.add_argument("--once", dest="count", action="store_const", const=1, help="--count 1")
    parser.add_argument("--field", default="", help="print one part, such as bodies.0.pose")
    parser.add_argument(
        "--timeout",
        type=graph_options.seconds,
        default=math.inf,
        metavar="S",
        help="exit with 1 after this long without a message",
    )
    graph_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Print YAML documents or, with `--json`, one line for each message."""
    if args.count is not None and args.count < 1:
        raise InputError(f"--count must be 1 or more, not {args.count}")
    with graph_options.graph(args), contextlib.suppress(KeyboardInterrupt):
        from cyton_sim_bridge.ros.shell import Shell

        with Shell(args.wait) as shell:
            if not args.topic:
                print_table(("topic", "type"), shell.listing(topics=True))
                return 0
            messages = shell.listen(args.topic, args.type, args.timeout)
            for message in itertools.islice(messages, args.count):
                message_text.show(_part(message, args.field), as_json=args.json, separated=True)
    return 0


def _part(value: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, list):
            raise InputError(f"--field: {key!r} is not an index into a list of {len(value)}")
        elif isinstance(value, dict) and key in value:
            value = value[key]
        else:
            raise UnknownNameError(
                "field", key, value if isinstance(value, dict) else (), "--field"
            )
    return value
