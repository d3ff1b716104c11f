"""Measure a grasp from its contacts: epsilon, the weakest wrench, and volume.

Epsilon is the radius of the largest ball of wrenches that the contacts can exert, and is 0 without
force closure. The weakest wrench is the unit direction, force then torque, in which they can exert
least. Torques are about the centre of mass, and are divided by the torque radius.
"""

import argparse
import dataclasses

from cyton_grasp_planner.cli.output import add_json_flag, numbers, print_json, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("contacts", metavar="CONTACTS", help="a contacts file, or a grasp file")
    parser.add_argument(
        "--norm",
        choices=("l1", "linf"),
        default="l1",
        help="l1: the normal forces sum to 1 (default); linf: each is at most 1",
    )
    parser.add_argument(
        "--cone-edges",
        type=int,
        metavar="N",
        help="use inscribed polygons for the friction cones; 8 gives GraspIt!'s numbers "
        "(default: exact)",
    )
    parser.add_argument(
        "--index", type=int, metavar="I", help="which grasp of a grasp file (default: 0, the best)"
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Print the measures. A grasp without closure is an answer, not a failure."""
    from cyton_grasp_planner.formats.contacts import read_contacts
    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.wrench.quality import grasp_quality

    grasp = read_contacts(args.contacts, args.index)
    with located(args.contacts):
        quality = grasp_quality(
            grasp.contacts,
            grasp.center_of_mass,
            grasp.torque_radius,
            norm=args.norm,
            cone_edges=args.cone_edges,
            volume=True,
        )
    closed = quality.epsilon > 0
    if args.json:
        print_json({**dataclasses.asdict(quality), "force_closure": closed})
    else:
        rows = [
            ("contacts", len(grasp.contacts)),
            ("force closure", "yes" if closed else "no"),
            ("epsilon", f"{quality.epsilon:.6g}"),
            ("weakest wrench", numbers(quality.weakest_wrench).strip()),
            ("volume", f"{quality.volume:.3g}"),
        ]
        print_table(("measure", "value"), rows)
    return 0
