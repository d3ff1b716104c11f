"""Turns a module into a subcommand."""

import argparse
from types import ModuleType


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
    return command
