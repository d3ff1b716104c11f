"""Publish one message on a ROS 2 topic that some node listens to.

The message is written as for `call`.

Example:
  cyton-grasp publish command/joints '{name: [wrist_yaw], position: [0.5]}'
"""

import argparse

from cyton_grasp_planner.cli.options import add_units_flag
from cyton_sim_bridge.cli import graph_options, message_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("topic", metavar="TOPIC")
    parser.add_argument("message", metavar="MESSAGE", help="YAML or JSON")
    add_units_flag(parser, "of each `!mesh` file, if not metres")
    graph_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Exit with 1 if nothing listens. A topic does not say what became of the message."""
    values = message_text.parse(args.message, args.units)
    with graph_options.graph(args):
        from cyton_sim_bridge.ros.shell import Shell

        with Shell(args.wait) as shell:
            shell.publish(args.topic, values)
    return 0
