"""Finds the subcommand, runs it, and turns its errors into exit codes.

A subcommand is a module with `add_arguments(parser)` and `run(args) -> int`; the first line of its
docstring is its help. Other packages add theirs under the entry-point group `cyton_grasp.commands`.
Only the chosen one is imported, so that a command starts quickly.
"""

import argparse
import gc
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module, metadata

from cyton_grasp_planner.cli.subcommands import Parser, add_subcommand, parse
from cyton_grasp_planner.errors import CytonGraspError, NoSolutionError

_VERSION = "0.1.0"  # Each route installs another distribution, so their metadata will not do.
_OWN = (
    *("plan", "autograsp", "shake", "quality", "forces", "clearance", "show", "eigengrasps"),
    *("convert", "serve", "ik", "capsules", "reach", "move", "tune", "bag", "db"),
    *("track", "bench", "compile"),
)
_EXTENDED = ("move",)  # Another package may offer a fuller one.


def _commands(wanted: str) -> dict[str, str]:
    """Module names by command: just the wanted one if it exists, and otherwise all."""
    modules = {name: f"{__package__}.{name}" for name in _OWN}
    if wanted not in modules or wanted in _EXTENDED:
        added = metadata.entry_points(group="cyton_grasp.commands")
        modules |= {point.name: point.module for point in added}
    return {wanted: modules[wanted]} if wanted in modules else modules


def _parser(wanted: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = Parser(
        prog="cyton-grasp",
        description="Plan grasps for any hand, and pick things up with a Cyton arm.",
        epilog="Exit codes: 0 success, 1 no solution, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {_VERSION}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module_name in _commands(wanted).items():
        module = import_module(module_name)
        add_subcommand(commands, name, module).set_defaults(run_command=module.run)
    return parser


def _with_xacro_arguments(words: Sequence[str]) -> list[str]:
    """Join each `name:=value` to the xacro file before it, which is how models carry them."""
    joined: list[str] = []
    for word in words:
        follows = joined and re.search(r"(?i)\.(xacro|urdf)(\s+[\w.-]+:=.*)?$", joined[-1])
        if follows and re.match(r"[\w.][\w.-]*:=", word):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def main(argv: Sequence[str] | None = None) -> int:
    """Run `cyton-grasp`, and return its exit code."""
    # Our matrices are tiny, and idle BLAS threads spin on the cores that the search needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # Imports make many objects and no garbage; this saves 0.1 s.
    words = _with_xacro_arguments(sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        args = parse(_parser(words[0]), words)
        code = int(args.run_command(args))
        sys.stdout.flush()
    except CytonGraspError as error:
        print(f"cyton-grasp {words[0]}: {error}", file=sys.stderr)
        return 1 if isinstance(error, NoSolutionError) else 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader left early, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return code


if __name__ == "__main__":
    sys.exit(main())
