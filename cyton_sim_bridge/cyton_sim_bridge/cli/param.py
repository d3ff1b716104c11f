"""List, read or set a ROS 2 node's parameters.

Examples:
  cyton-grasp param mirror
  cyton-grasp param mirror drive_real false
"""

import argparse
from typing import Any

from cyton_grasp_planner.cli.output import print_table
from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_sim_bridge.cli import graph_options, message_text

# The field of a ParameterValue that each type, from 1, uses.
_SCALARS = ("bool", "integer", "double", "string")
_FIELDS = [f"{kind}_value" for kind in _SCALARS]
_FIELDS += [f"{kind}_array_value" for kind in ("byte", *_SCALARS)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("node", metavar="NODE", help="such as mirror, or /left/mirror")
    parser.add_argument("name", metavar="NAME", nargs="?", help="without it, all are listed")
    parser.add_argument("value", metavar="VALUE", nargs="?", help="to set it to")
    graph_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Print the values, after any change. Exit with 2 if the node refuses it."""
    with graph_options.graph(args):
        from cyton_sim_bridge.ros.shell import Shell

        with Shell(args.wait) as shell:

            def ask(service: str, **request: Any) -> Any:
                return shell.call(f"{args.node}/{service}", "", request, args.wait, print)[0]

            names = ask("list_parameters")["result"]["names"]
            if args.name and args.name not in names:
                raise UnknownNameError("parameter", args.name, names, args.node)
            names = [args.name] if args.name else names
            values = ask("get_parameters", names=names)["values"]
            if args.value is not None:
                change = {"name": args.name, "value": _like(values[0], args.value)}
                result = ask("set_parameters", parameters=[change])["results"][0]
                if not result["successful"]:
                    raise InputError(f"{args.name}: {message_text.one_line(result['reason'])}")
                values = ask("get_parameters", names=names)["values"]
    shown = [value[_FIELDS[value["type"] - 1]] if value["type"] else None for value in values]
    if args.json:
        message_text.show(dict(zip(names, shown, strict=True)), as_json=True)
    else:
        print_table(("name", "value"), zip(names, shown, strict=True))
    return 0


def _like(present: dict[str, Any], text: str) -> dict[str, Any]:
    """A ParameterValue of the type that the parameter has now."""
    field = _FIELDS[present["type"] - 1]
    value = text if field == "string_value" else message_text.parse(text)
    return {"type": present["type"], field: value}
