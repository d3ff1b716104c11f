"""Call a ROS 2 service or action, and print its reply.

The request is YAML or JSON, and fields left out keep their defaults. `!text FILE`, `!bytes FILE`
and `!mesh FILE` stand for a file's text, its bytes, and its triangles in metres.

Examples:
  cyton-grasp call                       # lists the services and actions
  cyton-grasp call plan_grasps '{primitive: {type: 1, dimensions: [0.02, 0.02, 0.02]}, count: 1}'
  cyton-grasp call plan_grasps '{mesh: !mesh bottle , hand: three_finger_hand}' --json
  cyton-grasp call /left/pick '{body: d6}'
"""

import argparse
import sys
from pathlib import Path

from cyton_grasp_planner.cli.options import add_units_flag
from cyton_grasp_planner.cli.output import print_table, progress
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.files import MAX_TEXT_BYTES, read_text
from cyton_sim_bridge.cli import graph_options, message_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("name", metavar="NAME", nargs="?", help="a service or an action")
    parser.add_argument(
        "words",
        metavar="[TYPE] REQUEST",
        nargs="*",
        help="YAML, @FILE, or - for standard input; the type is found if it is left out",
    )
    parser.add_argument(
        "--timeout",
        type=graph_options.seconds,
        default=120.0,
        metavar="S",
        help="how long to wait for the reply (default: 120)",
    )
    add_units_flag(parser, "of each `!mesh` file, if not metres")
    graph_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Exit with 2 if the server calls the request invalid, and with 1 if it fails otherwise."""
    type_name, text = _split(args.words)
    values = message_text.parse(text, args.units)
    with graph_options.graph(args):
        from cyton_sim_bridge.ros.shell import Shell

        with Shell(args.wait) as shell:
            if not args.name:
                print_table(("name", "type"), shell.listing(topics=False))
                return 0
            reply, code, why = shell.call(
                args.name,
                type_name,
                values,
                args.timeout,
                on_feedback=lambda feedback: progress(message_text.one_line(feedback)),
            )
    message_text.show(reply, as_json=args.json)
    if code:
        progress(f"cyton-grasp call: {message_text.one_line(why)}")
    return code


def _split(words: list[str]) -> tuple[str, str]:
    """The type's name, if it is given, and the request's text."""
    typed = bool(words and graph_options.is_type_name(words[0]))
    if len(words) > 1 + typed:
        raise InputError("give the request as one argument, in quotes")
    text = words[-1] if len(words) > typed else ""
    if text == "-":
        if len(text := sys.stdin.read(MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
            raise InputError(f"the request is past the limit of {MAX_TEXT_BYTES // 2**20} MiB")
    elif text.startswith("@"):
        text = read_text(Path(text[1:]))
    return words[0] if typed else "", text
