"""Learn a hand's eigengrasps from recorded postures or grasp files, by PCA.

The first eigengrasp is always the closure. The hand file that -o writes goes to `plan --hand`.

Examples:
  cyton-grasp eigengrasps glove.csv --hand hand.urdf -o hand.yaml
  cyton-grasp eigengrasps cup.json bottle.json --hand three_finger_hand --count 3 -o hand.yaml
"""

import argparse
from pathlib import Path

from cyton_grasp_planner.cli.output import add_json_flag, print_json, print_table, progress, waiting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("postures", nargs="+", type=Path, metavar="POSTURES", help="CSV, JSON or grasp files")
    add("--hand", required=True, metavar="H", help="a URDF, xacro or hand file, or a shipped name")
    add("--base-link", metavar="L", help="where the hand begins, if H is a whole robot")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--count", type=int, metavar="N", help="how many to keep, with the closure (at most 16)")
    size(
        "--variance",
        type=float,
        default=0.95,
        metavar="SHARE",
        help="keep the fewest that explain this share (default: 0.95)",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="write a hand file (.yaml) here")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Fit, report, and write the hand file."""
    import numpy as np

    from cyton_grasp_planner.formats.hand_writer import write_hand
    from cyton_grasp_planner.formats.load import load_hand
    from cyton_grasp_planner.formats.postures import read_postures
    from cyton_grasp_planner.grasping.guesses import by_name
    from cyton_grasp_planner.grasping.pca import fit_eigengrasps

    hand = load_hand(args.hand, args.base_link)
    postures = np.vstack([read_postures(path, hand) for path in args.postures])
    with waiting(f"Analysing {hand.name}"):
        fit = fit_eigengrasps(hand, postures, variance=args.variance, count=args.count)
    opened, (closing, *others) = fit.eigengrasps.origin, fit.eigengrasps.basis
    keys = {
        "open": by_name(hand, opened),
        "closed": by_name(hand, opened + closing, closing != 0),
        "eigengrasps": [by_name(hand, row) for row in others],
    }
    summary = (
        f"{len(fit.explained)} eigengrasps explain {fit.explained.sum():.1%} of the variance "
        f"of {len(postures)} postures."
    )
    if args.output:
        write_hand(args.output, args.hand, hand.base_link, keys, summary, update=True)
    if args.json:
        shares = {"variance_explained": fit.explained, "principal_variance": fit.principal}
        print_json({"postures": len(postures), **shares, **keys})
        return 0
    names = ["closure", *map(str, range(2, len(fit.explained) + 1))]
    columns = fit.explained, fit.explained.cumsum(), fit.principal.cumsum()
    print_table(
        ("eigengrasp", "variance", "so far", "plain PCA so far"),
        (
            [name, *(f"{share:.1%}" for share in row)]
            for name, *row in zip(names, *columns, strict=False)
        ),
    )
    progress(summary)
    return 0
