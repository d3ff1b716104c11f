"""Find the least contact forces that balance a load, with exact friction cones.

The load is an outside wrench about the centre of mass, in N and N m, along the object's axes. For
a grasp file, the joint torques that produce the forces are given too. If no forces will do, the
command names a direction that the contacts cannot resist, and exits with 1.

Examples:
  cyton-grasp forces grasps.json --wrench=0,0,-2,0,0,0
  cyton-grasp forces contacts.json --wrench=1,0,-2,0,0.01,0 --norm linf --json
"""

import argparse

from cyton_grasp_planner.cli.grasp_options import add_grasp_arguments, is_grasp_file, load_linkage
from cyton_grasp_planner.cli.options import finite_numbers
from cyton_grasp_planner.cli.output import (
    add_json_flag,
    numbers,
    print_json,
    print_table,
    progress,
    waiting,
)
from cyton_grasp_planner.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_grasp_arguments(parser, "minimise the normal forces' sum (l1, the default) or largest")
    add = parser.add_argument
    add("--wrench", required=True, metavar="FX,FY,FZ,TX,TY,TZ", help="the load [N, N m]")
    add("--method", choices=("gjk", "zc", "ie", "zc-ie"), default="zc-ie", help="default: zc-ie")
    add("--tolerance", type=float, default=1e-11, metavar="T", help="of sigma (default: 1e-11)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Print the forces, or the direction that they cannot resist."""
    from cyton_grasp_planner.formats.contacts import read_contacts
    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.wrench.forces import ForceSolver, UnresistedError

    if len(wrench := finite_numbers(args.wrench)) != 6:
        raise InputError(f"--wrench must be 6 finite numbers between commas, not {args.wrench!r}")
    if not 0 <= args.tolerance < 1:
        raise InputError(f"--tolerance must be from 0 to below 1, not {args.tolerance:g}")
    grasp, linkage = read_contacts(args.contacts, args.index), None
    if args.hand or is_grasp_file(args.contacts):
        try:
            linkage = load_linkage(args)
        except InputError as error:
            if args.hand:
                raise
            progress(f"Warning: no joint torques. {error}")
    options = {"norm": args.norm, "method": args.method, "tolerance": args.tolerance}
    with located(args.contacts):
        solver = ForceSolver(grasp.contacts, grasp.center_of_mass, **options)
    try:
        with waiting("Loading the solver, and compiling it if this is its first use"):
            found = solver.solve(wrench)
    except UnresistedError as error:
        if args.json:
            print_json({"forces": None, "sigma": None, "unresisted_direction": error.direction})
        raise
    torques = linkage.torques(found) if linkage else {}
    if args.json:
        result = {"norm": args.norm, "sigma": found.sigma, "forces": found.forces + 0.0}
        result |= {"normal_forces": found.normal_forces, "twists": found.twists}
        print_json(result | ({"joint_torques": torques} if linkage else {}))
        return 0
    print(f"sigma {found.sigma:.9g} N, the {'sum' if args.norm == 'l1' else 'largest'}\n")
    columns = zip(grasp.contacts, found.forces, found.normal_forces, found.twists, strict=True)
    rows = [
        (index, contact.link, numbers(force), f"{push:.4g}", f"{twist:.4g}")
        for index, (contact, force, push, twist) in enumerate(columns)
    ]
    print_table(("contact", "link", "force [N]", "normal [N]", "twist [N m]"), rows)
    if torques:
        print()
        print_table(("joint", "effort [N m or N]"), [(j, f"{t:.4g}") for j, t in torques.items()])
    return 0
