"""What `plan` and `autograsp` share: the object, what is in its way, and how a file names them."""

import argparse
import os
from dataclasses import replace
from typing import TYPE_CHECKING

from cyton_grasp_planner.cli.options import add_units_flag
from cyton_grasp_planner.cli.output import progress, tell
from cyton_grasp_planner.errors import InputError

if TYPE_CHECKING:
    from cyton_grasp_planner.grasping.target import Obstacle
    from cyton_grasp_planner.model.body import Body
    from cyton_grasp_planner.model.world import PlacedRobot, World


def add_object_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags that follow OBJECT and `--hand`, which each command words for itself."""
    add = parser.add_argument
    add("--base-link", metavar="L", help="where the hand begins, if H is a whole robot")
    add("--world", metavar="W", help="a world whose other bodies are in the way")
    add_units_flag(parser, "of the object's file, if not metres")
    add("--friction", type=float, metavar="MU", help="overrides the materials")


def load_object(args: argparse.Namespace) -> "tuple[Body, list[Obstacle], str]":
    """The object, what is in its way, and its model for the grasp file."""
    from cyton_grasp_planner.formats.load import load_body, load_world, shipped_models
    from cyton_grasp_planner.formats.meshes import MESH_SUFFIXES
    from cyton_grasp_planner.formats.xacro_file import absolute_model
    from cyton_grasp_planner.grasping.obstacles import obstacles_around, sunk_in

    if not args.world:
        return load_body(args.object, args.units), [], absolute_model(args.object)
    if args.units:
        raise InputError("--units does not go with --world; give `units` in the world file")
    world = load_world(args.world, visuals=False)
    body = world.body(args.object).body
    for other in sunk_in(world, args.object):
        tell(f"Warning: {args.world}: {args.object!r} overlaps or leans on {other!r}")
    if args.hand == "cyton_gripper" and (own := graspit_hand(world)) and own.file:
        progress(f"The hand is the Cyton's gripper. For the world's own, add --hand {own.file}")
    source = getattr(body.shapes[0].geometry, "source", None) if len(body.shapes) == 1 else None
    if source and body.name.lower().endswith(MESH_SUFFIXES):
        model = str(source.resolve())
    elif os.path.isabs(body.name) or body.name in shipped_models():
        model = body.name
    else:  # Only the world can say what it is, or where its file lies.
        body, model = replace(body, name=args.object), absolute_model(args.world)
    return body, obstacles_around(world, args.object), model


def name_in_world(args: argparse.Namespace, model: str) -> dict[str, str]:
    """What a grasp file's `object` needs besides, if its model is the world."""
    from cyton_grasp_planner.formats.xacro_file import absolute_model

    return {"body": args.object} if args.world and model == absolute_model(args.world) else {}


def graspit_hand(world: "World") -> "PlacedRobot | None":
    """A world's first GraspIt! hand."""
    return next((p for p in world.robots if p.robot.traits and p.robot.traits.is_hand), None)
