"""Turns a module into a subcommand."""

import argparse
import re
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import NoReturn

from cyton_grasp_planner.errors import nearest, printable


class Parser(argparse.ArgumentParser):
    """Adds a hint to two of argparse's errors. Its subcommands' parsers are of this class too."""

    def error(self, message: str) -> NoReturn:
        """Print the usage and the message, and exit with 2."""
        if choice := re.search(r"invalid choice: '(.*)' \(choose from (.*)\)$", message):
            meant = nearest(choice[1], choice[2].replace("'", "").split(", "))
            message += f". Did you mean {meant}?" if meant else ""
        elif flag := re.search(r"(--[\w-]+): expected one argument$", message):
            message += f"; a value that begins with a minus is written {flag[1]}=VALUE"
        super().error(message)


def add_subcommand(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, module: ModuleType
) -> argparse.ArgumentParser:
    """Its docstring is the help, and its `add_arguments` declares the arguments."""
    command = commands.add_parser(
        name,
        help=(module.__doc__ or name).splitlines()[0],
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.add_arguments(command)
    command.set_defaults(command_parser=command)  # An action's replaces its command's.
    return command


def parse(parser: argparse.ArgumentParser, words: Sequence[str]) -> argparse.Namespace:
    """As `parse_args`, but a stray word is put to its subcommand, which offers the nearest flag."""
    args, strays = parser.parse_known_args(words)
    if strays:
        command, typed = args.command_parser, strays[0].partition("=")[0]
        meant = nearest(typed, command._option_string_actions, 0.7) if typed[:1] == "-" else None
        hint = f". Did you mean {meant}?" if meant else ""
        command.error(f"unrecognized arguments: {printable(' '.join(strays))}{hint}")
    return args


def add_actions(parser: argparse.ArgumentParser, modules: Mapping[str, ModuleType]) -> None:
    """Give a command subcommands of its own. The chosen one's name becomes `args.action`."""
    actions = parser.add_subparsers(metavar="ACTION", dest="action", required=True)
    for name, module in modules.items():
        add_subcommand(actions, name, module)
