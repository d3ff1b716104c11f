"""List a database's grasps by hand, object and quality, or export them as grasp files.

Examples:
  cyton-grasp db query grasps.db --summary
  cyton-grasp db query grasps.db --hand cyton_gripper --min-epsilon 0.2 --order epsilon --limit 5
  cyton-grasp db query grasps.db --hand cyton_gripper --object d20 --held -o d20.json
  cyton-grasp db query grasps.db --held --export grasp_files/
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from cyton_grasp_planner.cli.options import check_output
from cyton_grasp_planner.cli.output import (
    add_json_flag,
    numbers,
    print_json,
    print_table,
    tell,
    waiting,
)
from cyton_grasp_planner.errors import UnknownNameError

_TABLE_ROWS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the action's arguments."""
    add = parser.add_argument
    add("folder", metavar="DIR", help="the database")
    many: Any = {"action": "extend", "nargs": "+", "default": []}
    add("--hand", "--hands", metavar="H", help="a name, a file's name or its path", **many)
    add("--object", "--objects", metavar="O", help="likewise", **many)
    add("--source", metavar="S", help="of the label, such as shake or operator", **many)
    add("--min-epsilon", type=float, metavar="E", help="the least quality")
    add("--min-score", type=float, metavar="P", help="the least predicted chance of holding")
    label = parser.add_mutually_exclusive_group().add_argument
    label("--held", action="store_const", const=True, help="only those that held")
    label("--failed", action="store_const", const=False, dest="held", help="or that did not")
    add(
        "--order",
        choices=("name", "epsilon", "score", "random"),
        default="name",
        help="default: name",
    )
    add("--limit", type=int, metavar="N", help=f"default: all, but {_TABLE_ROWS} in a table")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("-o", "--output", metavar="FILE", help="write one hand and object's grasp file")
    instead("--export", metavar="FOLDER", help="write a grasp file for each hand and object")
    instead("--summary", action="store_true", help="count by hand, object and source")
    instead("--problems", action="store_true", help="list what was skipped, and why")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Print or export the grasps. A listing with none is an answer, not a failure."""
    from cyton_grasp_planner.dataset.database.catalog import Kind, entries
    from cyton_grasp_planner.dataset.database.query import Filter, names_for, select, summary
    from cyton_grasp_planner.dataset.database.store import Database, check_apart

    database = Database(args.folder)
    wanted = Filter(
        args.hand, args.object, args.source, args.held, args.min_epsilon, args.min_score
    )
    kinds: tuple[Kind, ...] = ("hand", "object")
    for kind in kinds:
        known = entries(database, kind) if getattr(args, kind) else {}
        for name in names_for(database, kind, getattr(args, kind)) if known else ():
            if name not in known:
                tell(f"Warning: {UnknownNameError(kind, name, known)}"[:400])
    if args.problems:
        _print("problems", database.problems(), ("hand", "object", "seed", "cause"), args.json)
    elif args.summary:
        totals = "hand", "object", "source", "grasps", "held", "best_epsilon"
        _print("summary", summary(database, wanted), totals, args.json)
    elif args.output or args.export:
        from cyton_grasp_planner.dataset.database.export import export

        check_apart(database, args.output or args.export)
        check_output(args.output, kind="grasps")
        rows = select(database, wanted, args.order, args.limit)
        with waiting("Exporting"):
            files = export(database, rows, args.output or args.export, single=bool(args.output))
        _print("files", files, ("file", "hand", "object", "grasps", "too_near"), args.json)
    elif args.json:
        _stream(select(database, wanted, args.order, args.limit))
    else:
        most = _TABLE_ROWS if args.limit is None else args.limit
        found = list(select(database, wanted, args.order, most + (args.limit is None)))
        columns = "hand", "object", "held", "source", "epsilon", "score", "position"
        _print("grasps", found[:most], columns, False)
        if len(found) > most:
            tell(f"These are the first {most}. For more, give --limit, --json or --summary.")
    return 0


def _stream(rows: Iterator[dict[str, Any]]) -> None:
    """Print JSON that may be larger than memory."""
    with waiting("Querying"):
        first = list(islice(rows, 1))  # An error comes before any output.
    sys.stdout.write('{"grasps": [')
    for index, row in enumerate(chain(first, rows)):
        sys.stdout.write(", " * bool(index) + json.dumps(row, allow_nan=False))
    print("]}")


def _print(key: str, rows: list[dict[str, Any]], columns: Sequence[str], as_json: bool) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float | list):
            return numbers(value) if isinstance(value, list) else f"{value:.4f}"
        return "" if value is None else value

    if as_json:
        print_json({key: rows})
    else:
        header = [column.replace("_", " ") for column in columns]
        print_table(header, ([cell(row[column]) for column in columns] for row in rows))
