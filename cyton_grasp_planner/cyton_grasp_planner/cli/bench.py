"""Measure speed, memory and success, each beside its peer.

Figures that depend on the machine's speed have their targets, and their peers' recorded figures,
scaled by a calibration loop that is timed in the same run.

Examples:
  cyton-grasp bench epsilon
  cyton-grasp bench planner --data ../shared/data
"""

import argparse
import dataclasses
import os
import pkgutil
from importlib import import_module, metadata

from cyton_grasp_planner import bench
from cyton_grasp_planner.bench.calibration import calibrated, slowness
from cyton_grasp_planner.bench.data import DATA_VARIABLE
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress, waiting
from cyton_grasp_planner.errors import InputError, UnknownNameError

_SUPPORT = {"calibration", "data", "figure"}


def _benchmarks() -> dict[str, str]:
    """Module names by benchmark. Other packages add theirs as `cyton_grasp.benchmarks`."""
    own = [module.name for module in pkgutil.iter_modules(bench.__path__)]
    added = metadata.entry_points(group="cyton_grasp.benchmarks")
    return {name: f"{bench.__name__}.{name}" for name in own if name not in _SUPPORT} | {
        point.name: point.module for point in added
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    names = ", ".join(_benchmarks())
    parser.add_argument("name", nargs="?", metavar="NAME", help=f"one of {names} (default: all)")
    parser.add_argument("--data", metavar="DIR", help="the folder of outside hands and objects")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Print the figures. One that misses its target is an answer, not a failure."""
    modules = _benchmarks()
    if args.name and args.name not in modules:
        raise UnknownNameError("benchmark", args.name, modules)
    if args.data:
        os.environ[DATA_VARIABLE] = args.data
    factor, figures, skipped = slowness(), [], {}
    progress(f"The calibration loop takes {factor:.2f} times as long as on the reference machine.")
    for name in [args.name] if args.name else modules:
        try:
            with waiting(f"Measuring {name}"):
                figures += [
                    (name, calibrated(f, factor)) for f in import_module(modules[name]).run()
                ]
        except InputError as error:
            if args.name:
                raise
            skipped[name] = str(error)
            progress(f"Skipped {name}: {error}")
    if args.json:
        rows = [
            {"benchmark": name, **dataclasses.asdict(f), "ratio": f.ratio, "met": f.met}
            for name, f in figures
        ]
        print_json({"calibration": factor, "figures": rows, "skipped": skipped})
    else:
        header = ["benchmark", "figure", "ours", "target", "met", "peer", "theirs", "ratio"]
        print_table(header, ([name, *_cells(figure)] for name, figure in figures))
    return 0


def _cells(figure: Figure) -> list[str]:
    def shown(value: float | None) -> str:
        if value is None:
            return ""
        return f"{value:,.0f} {figure.unit}" if value >= 1000 else f"{value:.3g} {figure.unit}"

    return [
        figure.name,
        shown(figure.value),
        shown(figure.target),
        {None: "", True: "yes", False: "NO"}[figure.met],
        figure.peer,
        shown(figure.peer_value),
        "" if figure.ratio is None else f"{figure.ratio:.{1 if figure.ratio > 0.5 else 3}f}x",
    ]
