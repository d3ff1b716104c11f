"""What `quality` and `forces` share: the grasp to read, the norm, and the hand that makes it."""

import argparse
import os
from typing import TYPE_CHECKING

from cyton_grasp_planner.errors import InputError

if TYPE_CHECKING:
    from cyton_grasp_planner.wrench.linkage import Linkage


def add_grasp_arguments(parser: argparse.ArgumentParser, norm_help: str) -> None:
    """Declare CONTACTS, `--norm`, `--index` and `--hand`."""
    add = parser.add_argument
    add("contacts", metavar="CONTACTS", help="a contacts file, or a grasp file")
    add("--norm", choices=("l1", "linf"), default="l1", help=norm_help)
    add("--index", type=int, metavar="I", help="which grasp of a grasp file (default: 0, the best)")
    add("--hand", metavar="H", help="instead of the hand that a grasp file names")


def is_grasp_file(path: str) -> bool:
    """Whether contacts that have been read came from a grasp file, which can be read again."""
    from cyton_grasp_planner.formats.files import read_json

    return os.path.isfile(path) and "grasps" in read_json(path)


def load_linkage(
    args: argparse.Namespace, locked: tuple[str, ...] = (), passive: tuple[str, ...] = ()
) -> "Linkage":
    """The hand of a grasp file, at the chosen grasp; raises `InputError`."""
    from cyton_grasp_planner.formats.files import located
    from cyton_grasp_planner.formats.load import load_hand
    from cyton_grasp_planner.grasping.grasp_file import find_model, read_grasp_file
    from cyton_grasp_planner.wrench.linkage import Linkage

    if not is_grasp_file(args.contacts):
        raise InputError(
            f"{args.contacts}: a contacts file does not say where the hand and its joints are; "
            "give a grasp file, as `plan -o` writes"
        )
    file = read_grasp_file(args.contacts)
    model = args.hand or find_model(args.contacts, file.hand_model)
    with located("--hand" if args.hand else f"{args.contacts}: hand (--hand overrides it)"):
        hand = load_hand(model, file.base_link or None)
    grasp = file.grasps[args.index or 0]
    placed = hand, grasp.object_from_hand, grasp.joints, grasp.contacts
    with located(args.contacts):
        return Linkage.at(*placed, locked=locked, passive=passive)
