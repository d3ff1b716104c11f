"""Plan grasps on an object, for any hand.

Examples:
  cyton-grasp plan d20
  cyton-grasp plan d8 --world box_world
  cyton-grasp plan mug.obj --hand hand.urdf --friction 0.6 -o grasps.json
  cyton-grasp plan scene.pcd --hand hand.urdf --target 0.1,0,0.6
"""

import argparse
import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cyton_grasp_planner.cli import plan_cloud, plan_learned
from cyton_grasp_planner.cli.object_options import (
    add_object_arguments,
    load_object,
    name_in_world,
)
from cyton_grasp_planner.cli.options import check_output
from cyton_grasp_planner.cli.output import (
    add_json_flag,
    numbers,
    print_json,
    print_table,
    progress,
    tell,
    waiting,
)
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.grasping.rankers import RANKERS, find_ranker

if TYPE_CHECKING:
    from cyton_grasp_planner.grasping.grasp import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "object",
        metavar="OBJECT",
        help="a mesh, a point cloud or a shipped model; with --world, a body's name",
    )
    add(
        "--hand",
        default="cyton_gripper",
        metavar="H",
        help="a URDF, xacro, GraspIt! or hand file (default: cyton_gripper)",
    )
    add_object_arguments(parser)
    add("--second-hand", metavar="H", help="plan for two hands on the object at once")
    add("--second-base-link", metavar="L", help="where that hand begins")
    add("--count", type=int, default=10, metavar="N", help="the most grasps to give (default: 10)")
    add("--time", type=float, metavar="S", help="search for this many seconds")
    add("--steps", type=int, metavar="N", help="stop after this many annealing steps")
    add("--seed", type=int, default=0, metavar="N", help="chooses the random starts (default: 0)")
    add("--threads", type=int, metavar="N", help="default: one for each core")
    add("--style", choices=("any", "power", "precision"), default="any", help="default: any")
    add(
        "--method",
        choices=("anneal", "forward"),
        default="anneal",
        help="forward only samples a pose, moves to contact and closes (default: anneal)",
    )
    add(
        "--energy",
        choices=("pads", "contact", "potential", "guided"),
        default="pads",
        help="what annealing minimises: ours (default), or one of GraspIt!'s three",
    )
    add(
        "--rank",
        dest="ranker",
        choices=RANKERS,
        default="hold",
        help="; ".join(f"{name}: {text}" for name, (text, _) in RANKERS.items())
        + " (default: hold)",
    )
    add("--task", metavar="T", help="the loads of an efficiency in --rank; see `quality --help`")
    add("--starts", metavar="FILE", help="a grasp file whose grasps the first chains begin from")
    add("--volume", action="store_true", help="also give each wrench space's volume (slow)")
    add("-o", "--output", metavar="FILE", help="write the grasp file here")
    add_json_flag(parser)
    plan_cloud.add_arguments(parser)
    plan_learned.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Plan, and print or save the grasps."""
    from cyton_grasp_planner.formats.files import write_atomic
    from cyton_grasp_planner.formats.load import load_hand
    from cyton_grasp_planner.formats.xacro_file import absolute_model
    from cyton_grasp_planner.grasping.grasp_file import (
        grasps_to_json,
        plan_to_json,
        read_grasp_file,
    )
    from cyton_grasp_planner.grasping.planner import plan_grasps
    from cyton_grasp_planner.grasping.two_hands import plan_two_handed
    from cyton_grasp_planner.grasping.warm_up import warm_up_planning
    from cyton_grasp_planner.wrench.quality import grasp_quality

    check_output(args.output, args.object, args.hand, args.second_hand, args.world, kind="grasps")
    if not (cloud := plan_cloud.open_cloud(args)):
        body, obstacles, model = load_object(args)
    hand = load_hand(args.hand, args.base_link)
    second_hand = load_hand(args.second_hand, args.second_base_link) if args.second_hand else None
    with waiting("Loading the planner, and compiling it if this is its first use"):
        warm_up_planning()
    if cloud:
        body, obstacles = cloud.prepare(hand)
        model = absolute_model(args.save_guess or args.object)
    ranker = find_ranker(args.ranker, task=args.task) if args.task else args.ranker
    passed_on = "count", "steps", "seed", "threads", "friction", "style", "method", "energy"
    options: dict[str, Any] = {name: getattr(args, name) for name in passed_on}
    options |= {"ranker": ranker, "obstacles": obstacles, "time_limit": args.time}
    if args.starts:
        if second_hand:
            raise InputError("--starts does not go with --second-hand")
        options["starts"] = [
            (g.object_from_hand, g.joints) for g in read_grasp_file(args.starts).grasps
        ]
    plan_learned.apply(args, hand, body, options)
    if cloud:
        options["ranker"] = cloud.unknown.ranker(options["ranker"])
    with waiting(f"Planning grasps on {body.name}"):
        pairs = plan_two_handed(hand, second_hand, body, **options) if second_hand else None
        plan = pairs.first if pairs else plan_grasps(hand, body, **options)
    if cloud:
        plan = replace(plan, grasps=cloud.unknown.firmed(plan.grasps, options))
    result = plan_to_json(plan, absolute_model(args.hand), hand.base_link, model, body)
    result["object"] |= name_in_world(args, model)
    result["ranked_by"] = args.ranker
    if args.task:
        result["task"] = args.task
    if cloud:
        cloud.describe(result)
    if pairs and second_hand:
        second_model = absolute_model(args.second_hand)
        result["second_hand"] = {"model": second_model, "base_link": second_hand.base_link}
        rows = result["grasps"], grasps_to_json(pairs.second), pairs.joint_epsilons
        for entry, second, joint_epsilon in zip(*rows, strict=True):
            entry |= {"second": second, "joint_epsilon": joint_epsilon}
    if args.volume:
        with waiting("Measuring volumes"):
            for grasp, entry in zip(plan.grasps, result["grasps"], strict=True):
                measures = body.center_of_mass, body.torque_radius
                entry["volume"] = grasp_quality(grasp.contacts, *measures, volume=True).volume
    if len(plan.grasps) < args.count:
        progress(f"Found {len(plan.grasps)} distinct grasps, of the {args.count} asked for.")
    if args.output:
        write_atomic(args.output, json.dumps(result, allow_nan=False) + "\n")
    if args.json:
        print_json(result)
    else:
        _print_plan(plan, result["grasps"], args.ranker)
        hands = " and ".join(each.name for each in (hand, second_hand) if each)
        tell(
            f"Planned for {hands}: {plan.steps:,} steps in {plan.plan_seconds:.2f} s of CPU time, "
            f"after {plan.prepare_seconds:.2f} s of preparing."
        )
        if args.output:
            tell(f"Wrote {args.output}")
    return 0


def _print_plan(plan: "Plan", entries: list[dict], ranker: str) -> None:
    extras = [key for key in ("joint_epsilon", "volume") if key in entries[0]]
    measure = "will hold" if ranker == "hold" else f"by {ranker}"
    form = ".0%" if ranker in ("hold", "model") else ".4g"
    header = ["rank", measure, "epsilon", "contacts", "position [m]", "quaternion_xyzw"]
    print_table(
        header + extras,
        (
            [
                rank,
                format(entry["score"], form),
                f"{entry['epsilon']:.4f}",
                len(entry["contacts"]),
                numbers(entry["position"]),
                numbers(entry["quaternion_xyzw"], 3),
                *(f"{entry[key]:.4g}" for key in extras),
            ]
            for rank, entry in enumerate(entries)
        ),
    )
