"""An independent hold test from the reference data, and its ready-made convex parts."""

import contextlib
import functools
import importlib.util
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from cyton_grasp_planner.geometry.pose import invert, transform_points
from cyton_grasp_planner.grasping.grasp import Plan
from cyton_grasp_planner.grasping.grasp_file import plan_to_json
from cyton_grasp_planner.model.shapes import Surface


@functools.cache
def load_referee(shared: Path):
    """The module `referee.py` of the reference data."""
    spec = importlib.util.spec_from_file_location("referee", shared / "referee.py")
    module = sys.modules["referee"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.convex_parts = functools.partial(_quick_parts, module.convex_parts)
    return module


def _quick_parts(convex_parts, mesh):
    """The shipped parts. A hand's links have none, and CoACD takes minutes, so they are sliced."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as empty:
        patch.setitem(sys.modules, "coacd", None)
        patch.setattr(tempfile, "tempdir", empty)  # Earlier runs must not change the result.
        with contextlib.suppress(ImportError):
            return convex_parts(mesh)
    axis = np.eye(3)[mesh.extents.argmax()]
    cuts = np.linspace(*mesh.bounds @ axis, 7)
    slabs = [mesh.slice_plane([a * axis, b * axis], [axis, -axis]) for a, b in pairwise(cuts)]
    return [slab.convex_hull.vertices for slab in slabs]


def _their_mesh(referee, body):
    return referee.load_mesh(body.shapes[0].geometry.source).apply_scale(body.scale)


def body_parts(referee, body):
    """{our mesh: the referee's parts for it}, for a body that is one mesh file."""
    return {body.mesh: referee.convex_parts(_their_mesh(referee, body))}


def hand_parts(referee, hand):
    """Likewise, for each of a hand's collision meshes."""
    theirs = referee.Hand(hand.source, hand.base_link).meshes
    return {
        shape.geometry.mesh: [
            transform_points(invert(shape.owner_from_shape), part)
            for part in referee.convex_parts(mesh)
        ]
        for link in hand.links
        for shape, mesh in zip(link.collisions, theirs[link.name], strict=True)
        if isinstance(shape.geometry, Surface)
    }


def ready_split(referee, hand, body):
    """A `split` for `HoldTest` that gives the referee's parts."""
    return (hand_parts(referee, hand) | body_parts(referee, body)).__getitem__


def referee_holds(referee, hand, body, friction, grasps):
    """The referee's verdict on each grasp."""
    theirs = referee.Hand(hand.source, hand.base_link)
    target = referee.Target(
        _their_mesh(referee, body), np.array(body.center_of_mass), body.torque_radius
    )
    model = referee.physics_model(theirs, target, friction)
    entries = plan_to_json(Plan(tuple(grasps), {}, 0, 0.0, 0.0), "", "", "", body)["grasps"]
    return [referee.holds(entry, theirs, model) for entry in entries]
