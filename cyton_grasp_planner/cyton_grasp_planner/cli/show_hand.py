"""The part of `show` that reports what the planner takes a hand to be."""

import argparse
from typing import Any

from cyton_grasp_planner.cli.output import numbers, print_table, progress, waiting
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.hand_writer import write_hand
from cyton_grasp_planner.model.hand import DescribedHand, overrides_of
from cyton_grasp_planner.model.robot import Robot

_NOTE = """What the planner takes this hand to be, in metres and radians.
Edit what is wrong, and delete the keys that should be guessed again to suit."""


def hand_report(robot: Robot, args: argparse.Namespace) -> dict[str, Any] | None:
    """The guesses, or None for a robot that is no hand. Writes them if `--write-hand` asks."""
    meant = bool(args.write_hand) or isinstance(robot, DescribedHand)
    if meant and robot.arm:
        robot = robot.subtree(robot.arm.hand_base)
    if not meant and (robot.arm or not may_be_hand(robot)):
        return None
    from cyton_grasp_planner.grasping.guesses import describe_hand

    try:
        with waiting(f"Analysing {robot.name}"):
            guesses = describe_hand(robot)
    except InputError as error:
        if meant:
            raise
        progress(f"not taken for a hand: {error}")
        return None
    if args.write_hand:
        write_hand(args.write_hand, args.model, robot.base_link, guesses, _NOTE)
    couplings = [
        {"joint": j.name, "leader": m.leader, "multiplier": m.multiplier, "offset": m.offset}
        for j in robot.moving
        if (m := j.mimic)
    ]
    return guesses | {
        "locked": {joint.name: joint.lower for joint in robot.driven if joint.lower == joint.upper},
        "couplings": couplings,
        "overridden": list(overrides_of(robot).keys),
    }


def may_be_hand(robot: Robot) -> bool:
    """Whether it has several fingers or one jaw. A single longer chain is likelier a small arm."""
    from cyton_grasp_planner.grasping.fingers import finger_chains

    try:
        chains = [chain for chain in finger_chains(robot).values() if chain]
    except InputError:
        return False
    return len({chain[0] for chain in chains}) > 1 or max(map(len, chains)) == 1


def print_hand(report: dict[str, Any], robot: Robot) -> None:
    """Print a `hand_report` as tables."""
    given, pads = overrides_of(robot), report["pads"]
    kinds = [pad["kind"] for pad in pads]
    values = {
        "fingers": ", ".join(report["fingers"]),
        **{key: numbers(report[key]).strip() for key in ("approach", "across", "center")},
        "pads": ", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds)),
        "eigengrasps": f"the closure and {len(report['eigengrasps'])} more",
        "materials": ", ".join(dict.fromkeys(report["materials"].values())),
        "locked": ", ".join(report["locked"]) or "none",
        "couplings": ", ".join(coupling["joint"] for coupling in report["couplings"]) or "none",
    }
    sources = dict.fromkeys(("materials", "locked", "couplings"), "model")
    sources |= dict.fromkeys(given.keys, "overridden")
    print()
    print_table(
        ("hand", "source", "value"),
        [(key, sources.get(key, "guessed"), value) for key, value in values.items()],
    )
    keys = ("closing", "open", "closed")
    print()
    print_table(
        ("joint", *keys, "overridden"),
        [
            (
                name,
                *(f"{report[key][name]:.4g}" if name in report[key] else "-" for key in keys),
                ", ".join(key for key in keys if name in getattr(given, key)),
            )
            for name in report["open"]
        ],
    )
