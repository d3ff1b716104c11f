"""Find each attempt in some bags, and say how it went and why. It needs no ROS.

Each result is saved as it is reached, so a run that was stopped goes on from there.
SETTINGS are NAME=VALUE,... of steps, seed, count, friction, clearance, style and method.

Examples:
  cyton-grasp bag evaluate trials -o report.html -o attempts.csv
  cyton-grasp bag evaluate trials --compare steps=200000
  cyton-grasp bag evaluate lab.bag --robot arm.urdf --world bench.yaml --object-frame mug
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from cyton_grasp_planner.cli import bag_options
from cyton_grasp_planner.cli.options import check_output
from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, tell, waiting
from cyton_grasp_planner.errors import InputError, printable

_SUFFIXES = {".html": "html", ".htm": "html", ".csv": "csv", ".json": "json"}
_COMPARISON_TRIALS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the action's arguments."""
    add = parser.add_argument
    add("bags", nargs="+", metavar="BAG", help="a bag, or a folder of them")
    add("-o", "--output", action="append", default=[], metavar="FILE", help=".html, .csv or .json")
    add("--html", metavar="FILE", help="write the report there, whatever its name")
    add("--csv", nargs="?", const="-", metavar="FILE", help="likewise; with no FILE, print it")
    add_json_flag(parser)
    add("--planner", default="default", metavar="SETTINGS", help="to plan each attempt again with")
    add("--compare", metavar="SETTINGS", help="a second planner, to set against the first")
    add("--no-replan", action="store_true", help="only judge what happened")
    add("--trials", type=int, metavar="N", help="noisy hold tests (default: 0; to compare, 10)")
    add("--jobs", type=int, metavar="N", help="bags at once (default: up to one for each core)")
    add("--fresh", action="store_true", help="ignore the saved results of earlier runs")
    bag_options.add_given(parser)


def run(args: argparse.Namespace) -> int:
    """Evaluate, and print or write the results. Exit with 1 if there is no attempt at all."""
    from cyton_grasp_planner.dataset.evaluation import evaluate
    from cyton_grasp_planner.dataset.measuring import Effort
    from cyton_grasp_planner.dataset.replanning import PlannerSettings
    from cyton_grasp_planner.dataset.tables import bag_notes
    from cyton_grasp_planner.formats.files import located, write_atomic

    outputs = _outputs(args)
    if args.no_replan and (args.compare is not None or args.planner != "default"):
        raise InputError("--no-replan excludes --planner and --compare")
    planners = []
    for flag in () if args.no_replan else ("planner", "compare"):
        if getattr(args, flag) is not None:
            with located(f"--{flag}"):
                planners.append(PlannerSettings.parse(getattr(args, flag)))
    trials = _COMPARISON_TRIALS * (len(planners) == 2) if args.trials is None else args.trials
    for flag, value, low, high in (("trials", trials, 0, 10_000), ("jobs", args.jobs, 1, 256)):
        if value is not None and not low <= value <= high:
            raise InputError(f"--{flag} must be from {low} to {high}, not {value}")

    given, effort = bag_options.given(args), Effort(tuple(planners), trials)
    with waiting("Evaluating", after=10.0):
        result = evaluate(args.bags, given, effort, jobs=args.jobs, fresh=args.fresh, tell=tell)
    for bag in result["bags"]:
        for note in bag_notes(bag):
            tell(f"Warning: {note}" if note == bag["error"] else f"Warning: {bag['path']}: {note}")
    for path, kind in outputs:
        write_atomic(path, _render(result, kind))
        tell(f"Wrote {path}")
    if args.json:
        print_json(result)
    elif args.csv == "-":
        sys.stdout.write(_render(result, "csv"))
    elif result["attempts"]:
        _print_tables(result)
    return 0 if result["attempts"] else 1


def _outputs(args: argparse.Namespace) -> list[tuple[str, str]]:
    """Each file to write and its kind, checked before the work begins."""
    if args.json and args.csv == "-":
        raise InputError("--json and --csv cannot both print; give --csv a FILE")
    outputs = [(path, _SUFFIXES.get(Path(path).suffix.lower(), "")) for path in args.output]
    outputs += [(args.html, "html")] * bool(args.html)
    outputs += [(args.csv, "csv")] * (args.csv not in (None, "-"))
    for path, kind in outputs:
        if not kind:
            raise InputError(f"{path}: its name must end in .html, .csv or .json")
        check_output(path, kind="evaluation")
    return outputs


def _render(result: dict[str, Any], kind: str) -> str:
    if kind == "html":
        from cyton_grasp_planner.dataset.report import to_html

        return to_html(result)
    from cyton_grasp_planner.dataset.tables import to_csv

    return to_csv(result["attempts"]) if kind == "csv" else json.dumps(result) + "\n"


def _print_tables(result: dict[str, Any]) -> None:
    from cyton_grasp_planner.dataset import tables

    attempts, summary = result["attempts"], result["summary"]
    for bag in result["bags"]:
        if own := [record for record in attempts if record["bag"] == bag["path"]]:
            print(printable(bag["path"]))
            header, rows = tables.attempt_table(own)  # The reasons are too long for a column.
            print_table(header[:-1], (row[:-1] for row in rows))
            for number, *_, reason in rows:
                if reason:
                    print(f"{number}: {printable(reason)}")
            print()
    if any(record["replanned"] for record in attempts):
        print("now: epsilon and the hold test of the grasp that the planner would choose today.\n")
    if any((record["real_arm"] or {}).get("measured") is False for record in attempts):
        print("The real arm's joints are as commanded, not measured.\n")
    print_table(*tables.rate_table(summary["by_object"] + summary["all"], "object"))
    print()
    print_table(*tables.rate_table(summary["by_day"], "day"))
    if result["comparison"]:
        table, sentence = tables.comparison_table(result["comparison"])
        print()
        print_table(*table)
        print(sentence)
