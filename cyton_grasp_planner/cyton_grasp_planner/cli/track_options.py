"""What the flags of `track` say: which footage, which bodies, and where they start."""

import argparse
import math
import os
import re
from pathlib import Path

import numpy as np

from cyton_grasp_planner.cli.options import number_list
from cyton_grasp_planner.dataset.footage.files import open_files
from cyton_grasp_planner.dataset.footage.frames import (
    Footage,
    Lens,
    lens_from_numbers,
    read_intrinsics,
)
from cyton_grasp_planner.errors import InputError, UnknownNameError
from cyton_grasp_planner.formats.files import located
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_quaternion, from_rpy
from cyton_grasp_planner.model.names import untaken_name
from cyton_grasp_planner.perception.camera import Camera

_BAG_FILE = re.compile(r"(?i)(\.(mcap|db3|bag)(\.zstd|\.active)?|^metadata\.yaml)$")
_BAG_FLAGS = ("image_topic", "depth_topic", "info_topic", "frame")
_FILE_FLAGS = ("depth", "depth_scale", "rate")


def footage(args: argparse.Namespace) -> Footage:
    """Open the source, of whichever kind."""
    source, lens = Path(args.source), _lens(args)
    try:
        names = os.listdir(source) if source.is_dir() else [source.name] * bool(source.stat())
    except OSError as error:
        raise InputError(f"{source}: cannot read it: {error.strerror}") from None
    is_bag = any(map(_BAG_FILE.search, names))
    for flag in _FILE_FLAGS if is_bag else _BAG_FLAGS:
        if getattr(args, flag):
            kind = "videos and images" if is_bag else "bags"
            raise InputError(f"--{flag.replace('_', '-')} is for {kind}, and {source} is not one")
    if is_bag:
        from cyton_grasp_planner.dataset.bag import Bag
        from cyton_grasp_planner.dataset.footage.bags import open_bag

        topics = args.image_topic, args.depth_topic, args.info_topic
        return open_bag(Bag(source), lens, topics, pose_frame=args.frame, skip=args.skip)
    if args.rate and args.rate < 0.001:
        raise InputError(f"--rate must be at least 0.001 Hz, not {args.rate:g}")
    depth = Path(args.depth) if args.depth else None
    return open_files(
        source, lens, depth=depth, depth_scale=args.depth_scale, rate=args.rate, skip=args.skip
    )


def bodies(args: argparse.Namespace) -> dict[str, Mesh]:
    """Each model's mesh, under its file's name. A name that repeats gets a number."""
    meshes: dict[str, Mesh] = {}
    for model in args.models:
        name = untaken_name(Path(model).stem, meshes.__contains__)
        meshes[name] = load_body(model, args.units).mesh
    return meshes


def poses(args: argparse.Namespace, names: list[str]) -> dict[str, Floats]:
    """Those of `--pose`, by body."""
    found = {}
    for name, values in (_of_body(text, "--pose", names, (6, 7)) for text in args.pose):
        if name in found:
            raise InputError(f"--pose is given twice for {name}")
        with located("--pose"):
            found[name] = (
                from_quaternion(values[:3], values[3:])
                if len(values) == 7
                else from_rpy(values[:3], np.radians(values[3:]))
            )
    return found


def points(args: argparse.Namespace, names: list[str]) -> dict[str, Floats]:
    """Those of `--point`, by body: (n, 5), a pixel and then the point [m]."""
    found: dict[str, list[list[float]]] = {}
    for name, values in (_of_body(text, "--point", names, (5,)) for text in args.point):
        found.setdefault(name, []).append(values)
    return {name: np.array(rows) for name, rows in found.items()}


def _of_body(
    text: str, flag: str, names: list[str], counts: tuple[int, ...]
) -> tuple[str, list[float]]:
    name, _, numbers = text.rpartition(":")
    if not name and len(names) > 1:
        raise InputError(f"{flag}: say which body it is for, as in {flag}={names[0]}:{numbers}")
    if name and name not in names:
        raise UnknownNameError("body", name, names, flag)
    if len(values := number_list(numbers, f"each value of {flag}")) not in counts:
        wanted = " or ".join(map(str, counts))
        raise InputError(f"{flag} takes {wanted} numbers, but {text!r} has {len(values)}")
    return name or names[0], values


def _lens(args: argparse.Namespace) -> Lens | None:
    if args.camera:
        camera = read_intrinsics(args.camera)
        return lambda _width, _height: camera
    if args.intrinsics:
        values = number_list(args.intrinsics, "each value of --intrinsics")
        with located("--intrinsics"):
            return lens_from_numbers(values)
    if args.fov:
        if not 5 <= args.fov <= 150:
            raise InputError(f"--fov must be from 5 to 150 degrees, not {args.fov:g}")
        return lambda width, height: Camera.from_fov(width, height, math.radians(args.fov))
    return None
