"""Describe a robot, a hand, a body or a world.

Lengths are in metres and angles in radians. Quaternions are x, y, z, w.

Examples:
  cyton-grasp show cyton_alpha --joints=0,0.5,0,0.5,0,0.5,0,0.02
  cyton-grasp show cyton_alpha --joints=elbow_pitch=0.5 --dh
  cyton-grasp show panda.urdf --base-link panda_hand
  cyton-grasp show hand.xacro side:=left --write-hand hand.yaml
  cyton-grasp show models/robots/Barrett/Barrett.xml --joints=0,1,1,1
  cyton-grasp show clip.stl --units mm
  cyton-grasp show box_world --json
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cyton_grasp_planner.cli.output import add_json_flag, numbers, print_json, print_table, progress
from cyton_grasp_planner.cli.show_hand import hand_report, print_hand
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.fields import to_number
from cyton_grasp_planner.formats.load import load_body, load_model
from cyton_grasp_planner.formats.meshes import (
    MESH_SUFFIXES,
    MIN_OBJECT_SIZE,
    UNITS,
    UnitsNeededError,
)
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import to_quaternion, to_rpy
from cyton_grasp_planner.kinematics.dh import to_dh
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot
from cyton_grasp_planner.model.traits import SNAP
from cyton_grasp_planner.model.world import World

_Report = dict[str, Any]
_POSE_COLUMNS = ("position", "quaternion_xyzw", "rpy")
_OPTIONS = dict.fromkeys(("joints", "base_link", "dh", "tip", "write_hand"), Robot) | {
    "units": Body
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="a URDF, xacro, hand, mesh, world or GraspIt! file, or a name",
    )
    parser.add_argument(
        "--joints",
        metavar="V,V,...",
        help="the driven joints' values in file order, or NAME=V for some (default: at rest)",
    )
    parser.add_argument("--base-link", metavar="LINK", help="show only the part from here down")
    parser.add_argument("--dh", action="store_true", help="add the standard DH table")
    parser.add_argument(
        "--tip", metavar="LINK", help="where that table ends (default: as for `ik`); implies --dh"
    )
    parser.add_argument("--units", choices=UNITS, help="of a mesh file (default: its own, or m)")
    parser.add_argument(
        "--write-hand", type=Path, metavar="FILE", help="save the guesses as a hand file to edit"
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Print the description."""
    try:
        model = load_model(args.model, args.units, visuals=False)
    except UnitsNeededError as error:  # Looking at a mesh is how its unit is found, so carry on.
        if Path(args.model).suffix.lower() not in MESH_SUFFIXES:
            raise
        model = load_body(args.model, "m")
        progress(f"warning: {error}")
    for option, kind in _OPTIONS.items():
        given = getattr(args, option) and (option, args.units) != ("units", "m")
        if given and not isinstance(model, kind):
            raise InputError(
                f"--{option.replace('_', '-')} is for a {kind.__name__.lower()}, "
                f"and {args.model} is a {type(model).__name__.lower()}"
            )
    if isinstance(model, Robot):
        model = model.subtree(args.base_link) if args.base_link else model
        report, print_report = _robot_report(model, args), _print_robot
    elif isinstance(model, Body):
        report, print_report = _body_report(model), _print_body
        if args.units and model.shapes and (length := report["size"].max()) < MIN_OBJECT_SIZE:
            progress(f"warning: with --units {args.units} it is only {1000 * length:.2g} mm long")
    else:
        report, print_report = _world_report(model), _print_world
    (print_json if args.json else print_report)(report)
    if isinstance(model, Robot) and report["hand"] and not args.json:
        print_hand(report["hand"], model)
    if not args.json:
        print("\nLengths are in metres, angles in radians and masses in kilograms.")
    return 0


def _pose(pose: Floats) -> _Report:
    return dict(zip(_POSE_COLUMNS, (pose[:3, 3], to_quaternion(pose), to_rpy(pose)), strict=True))


def _shown_poses(robot: Robot, posture: Floats) -> Floats:
    from cyton_grasp_planner.kinematics.forward import link_poses

    values = robot.joint_values(posture)
    if not robot.traits or not (snapped := robot.traits.snapped(values)):
        return link_poses(robot, posture)
    progress(f"warning: like GraspIt!, we take a theta under {SNAP} as 0: {', '.join(snapped)}")
    return link_poses(robot.released(values), list((values | snapped).values()))


def _links(robot: Robot, poses: Floats) -> list[_Report]:
    links = zip(robot.links, poses, strict=True)
    return [{"name": link.name, **_pose(pose)} for link, pose in links if not link.auxiliary]


def _posture(robot: Robot, text: str | None) -> Floats:
    words = (text or "").replace(",", " ").split()
    if not words:
        return robot.rest
    if any("=" in word for word in words):
        pairs = [word.rpartition("=")[::2] for word in words]
        names = [name for name, _ in pairs]
        if "" in names or len(set(names)) < len(names):
            raise InputError("--joints takes values alone, or else NAME=VALUE once for each name")
        if idle := [name for name in names if robot.joint(name) not in robot.driven]:
            raise InputError(f"joint {idle[0]!r} is fixed or follows another; leave it out")
    else:
        hand = robot.descendants(robot.arm.hand_base) if robot.arm else []
        names = [joint.name for joint in robot.driven if joint.parent not in hand]
        if len(words) != len(names):  # An arm's hand may be left out.
            names = [joint.name for joint in robot.driven]
        if len(words) != len(names):
            return robot.posture([to_number(word, "each of --joints") for word in words])
        pairs = list(zip(names, words, strict=True))
    return robot.posture({name: to_number(word, f"joint {name!r}") for name, word in pairs})


def _robot_report(robot: Robot, args: argparse.Namespace) -> _Report:
    posture = _posture(robot, args.joints)
    report = {
        "name": robot.name,
        "base_link": robot.base_link,
        "joints": [joint.name for joint in robot.driven],
        "values": posture,
        "types": [joint.kind for joint in robot.driven],
        "limits": np.where(np.isfinite(robot.limits), robot.limits, np.array(None)).T,
        "links": _links(robot, _shown_poses(robot, posture)),
    }
    if args.dh or args.tip:
        from cyton_grasp_planner.ik.chain import default_tip

        table = to_dh(robot, tip := args.tip or default_tip(robot))
        keys = ("joint", "prismatic", "theta", "d", "a", "alpha")
        report["dh"] = {
            "tip": tip,
            "rows": [{key: getattr(row, key) for key in keys} for row in table.rows],
            "base_from_first": _pose(table.base_from_first),
            "last_from_tip": _pose(table.last_from_tip),
        }
    return report | {"hand": hand_report(robot, args)}


def _body_report(body: Body) -> _Report:
    if not body.shapes:
        return {"name": body.name, "triangles": 0, "bounds": None, "material": body.material}
    return {
        "name": body.name,
        "triangles": len(body.mesh.faces),
        "bounds": body.mesh.bounds,
        "size": np.ptp(body.mesh.bounds, axis=0),
        "scale": body.scale,
        "solid": body.mesh.is_solid,
        "material": body.material,
        "mass": body.mass,
        "center_of_mass": body.center_of_mass,
    }


def _world_report(world: World) -> _Report:
    from cyton_grasp_planner.kinematics.forward import base_pose, link_poses

    robots = [
        {
            "name": placed.name,
            "model": placed.robot.name,
            "mount": "/".join(placed.mount) if placed.mount else None,
            "joints": placed.robot.joint_values(placed.posture),
            **_pose(base_pose(world, placed.name)),
            "links": _links(
                placed.robot,
                link_poses(placed.robot, placed.posture, base_pose(world, placed.name)),
            ),
        }
        for placed in world.robots
    ]
    bodies = [
        _body_report(placed.body)
        | {"name": placed.name, "model": placed.body.name, "fixed": placed.fixed}
        | _pose(placed.world_from_body)
        for placed in world.bodies
    ]
    return {"robots": robots, "bodies": bodies}


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, np.ndarray):
        return numbers(value.ravel())
    if isinstance(value, float):
        return f"{round(value, 9) + 0.0:.6g}"
    return "-" if value is None else str(value)


def _print_rows(title: str, rows: Sequence[_Report], columns: Sequence[str]) -> None:
    cells = [[_cell(row[key]) for key in ("name", *columns)] for row in rows]
    print_table((title, *columns), cells)


def _print_robot(report: _Report) -> None:
    joints = zip(report["joints"], report["types"], report["values"], report["limits"], strict=True)
    print_table(
        ("joint", "type", "value", "lower", "upper"),
        [list(map(_cell, (*joint, *limits))) for *joint, limits in joints],
    )
    print()
    _print_rows("link", report["links"], _POSE_COLUMNS)
    if dh := report.get("dh"):
        print(f"\nDH table to {dh['tip']!r}; each row is Rz(theta) Tz(d) Tx(a) Rx(alpha)")
        rows = [row | {"name": row["joint"]} for row in dh["rows"]]
        _print_rows("joint", rows, ("theta", "d", "a", "alpha", "prismatic"))
        print()
        ends = [{"name": key, **dh[key]} for key in ("base_from_first", "last_from_tip")]
        _print_rows("transform", ends, _POSE_COLUMNS)


def _print_body(report: _Report) -> None:
    rows = [(key, _cell(value).strip()) for key, value in report.items() if key != "name"]
    print_table(("body", report["name"]), rows)


def _print_world(report: _Report) -> None:
    _print_rows("robot", report["robots"], ("model", "mount", *_POSE_COLUMNS))
    print()
    _print_rows("body", report["bodies"], ("model", "fixed", "mass", *_POSE_COLUMNS))
