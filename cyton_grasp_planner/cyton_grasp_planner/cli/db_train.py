"""Fit a predictor of whether a grasp holds, for `plan --model` to rank with.

An SVM and gradient boosting learn from the hold test's labels. Each is tested on objects that it
never saw, beside epsilon and the planner's own ranking, `hold`. The better is fitted on all.

Examples:
  cyton-grasp db train grasps.db -o model.json
  cyton-grasp plan mug.obj --hand hand.urdf --model model.json
"""

import argparse
import os
from typing import Any

from cyton_grasp_planner.cli.options import check_output
from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, tell, waiting
from cyton_grasp_planner.errors import InputError

_KINDS = ("svm", "boosting")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the action's arguments."""
    add = parser.add_argument
    add("folder", metavar="DIR", help="the database")
    add("-o", "--output", metavar="FILE", help="the model file (default: DIR/model.json)")
    add("--kind", choices=_KINDS, help="default: whichever has the better AUC")
    many: Any = {"action": "extend", "nargs": "+", "default": []}
    add("--hand", "--hands", metavar="H", help="learn from these alone", **many)
    add("--object", "--objects", metavar="O", help="likewise", **many)
    add("--max-rows", type=int, default=100_000, metavar="N", help="default: 100000")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Train, print the comparison and write the model. Exit with 1 if all labels are the same."""
    from cyton_grasp_planner.dataset.database.query import Filter
    from cyton_grasp_planner.dataset.database.store import Database, check_apart
    from cyton_grasp_planner.dataset.learning.fitting import FITS
    from cyton_grasp_planner.dataset.learning.predictor import write_predictor
    from cyton_grasp_planner.dataset.learning.training import compare, load_examples

    database, path = Database(args.folder), args.output or os.path.join(args.folder, "model.json")
    check_apart(database, path)
    check_output(path, kind="predictor")
    for name, value, low in (("--max-rows", args.max_rows, 2), ("--seed", args.seed, 0)):
        if not low <= value < 2**32:
            raise InputError(f"{name} must be from {low} to {2**32 - 1:,}, not {value}")
    with waiting("Reading the grasps"):
        examples = load_examples(database, Filter(args.hand, args.object), args.max_rows)
    with waiting("Testing on objects that are held out"):
        rankings = compare(examples, [args.kind] if args.kind else _KINDS, args.seed)
    aucs = {each["ranking"]: each["auc"] for each in rankings if each["ranking"] in _KINDS}
    kind = args.kind or max(aucs, key=aucs.__getitem__, default="boosting")
    about = {
        "grasps": len(examples.held),
        "held": int(examples.held.sum()),
        "hands": sorted(set(examples.hands.tolist())),
        "objects": len(set(examples.objects)),
        "families": len(set(examples.families)),
        "rankings": rankings,
    }
    with waiting("Fitting on all"):
        write_predictor(path, FITS[kind](examples.features, examples.held, args.seed), about)
    if not rankings:
        tell("Warning: the model is untested. That needs holds and failures on unlike objects.")
    elif aucs[kind] < next(each["auc"] for each in rankings if each["ranking"] == "hold"):
        tell("Warning: by AUC, `plan` ranks better without this model. Add objects and seeds.")
    if args.json:
        print_json({"model": path, "kind": kind, **about})
    elif rankings:
        print_table(("ranking", "AUC", "first holds", "against hold, 95%"), map(_cells, rankings))
    tell(f"Wrote {path}: {kind}, from {about['grasps']:,} grasps on {about['objects']} objects.")
    return 0


def _cells(each: dict[str, Any]) -> list[str]:
    gain = "{:+.1%} to {:+.1%}".format(*each["top1_over_hold"]) * (each["ranking"] != "hold")
    return [each["ranking"], f"{each['auc']:.3f}", f"{each['top1']:.1%}", gain]
