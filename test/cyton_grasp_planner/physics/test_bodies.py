"""Free bodies against closed forms."""

import itertools
import math

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry import pose
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import MATERIALS, friction_between
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere, Surface
from cyton_grasp_planner.model.world import PlacedBody, World
from cyton_grasp_planner.physics.engine import FLOOR, BlowUpError, Physics

G = 9.81
TILE = Box((0.04, 0.04, 0.004))


def placed(name, geometry, position, material="plastic", fixed=False, mass=None):
    body = Body(name, (Shape(geometry),), material, mass)
    return PlacedBody(name, body, pose.from_position(position), fixed)


def slide(upper, lower, slope, **options):
    """How far a tile slides in 0.5 s, among bodies of every other material."""
    others = [placed(m, TILE, (0, 2 + i, 0), m, fixed=True) for i, m in enumerate(MATERIALS)]
    ramp = placed("ramp", Box((4, 1, 0.1)), (0, 0, -0.05), lower, fixed=True)
    tile = placed("tile", TILE, (0, 0, 0.002), upper)
    physics = Physics(World(bodies=(ramp, tile, *others)), **options)
    physics.model.opt.gravity = G * np.array([math.sin(slope), 0, -math.cos(slope)])
    physics.step(250)
    return physics.body_pose("tile")[0, 3]


@pytest.mark.parametrize(
    ("upper", "lower"),
    [("plastic", "wood"), ("wood", "plastic"), ("pad", "plastic"), ("rubber", "glass")],
)
def test_sliding_begins_at_the_friction_angle(upper, lower):
    mu = friction_between(upper, lower)
    assert abs(slide(upper, lower, math.atan(mu) - 0.02)) < 1e-4
    slope = math.atan(mu) + 0.1
    acceleration = G * (math.sin(slope) - mu * math.cos(slope))
    assert slide(upper, lower, slope) == pytest.approx(acceleration * 0.5**2 / 2, rel=0.1)


def test_one_friction_overrides_all_materials():
    free = G * math.sin(0.2) * 0.5**2 / 2
    assert slide("rubber", "rubber", 0.2, friction=0.0) == pytest.approx(free, rel=0.01)
    assert abs(slide("frictionless", "glass", 0.2, friction=0.3)) < 1e-4
    with pytest.raises(InputError, match="friction is nan"):
        Physics(World(), friction=math.nan)


def test_each_pair_of_materials_meets_once_with_its_own_friction():
    bodies = [placed(m, Sphere(0.1), (0.01 * i, 0, 1), m) for i, m in enumerate(MATERIALS)]
    physics = Physics(World(bodies=tuple(bodies)))
    physics.step()
    found = {
        tuple(sorted(physics.model.geom_bodyid[contact.geom] - 1)): contact.friction[0]
        for contact in physics.data.contact
    }
    pairs = list(itertools.combinations(range(len(MATERIALS)), 2))
    assert physics.data.ncon == len(pairs)
    for a, b in pairs:
        assert found[a, b] == pytest.approx(friction_between(MATERIALS[a], MATERIALS[b]), abs=1e-4)


@pytest.mark.parametrize(
    ("geometry", "height"),
    [
        (Box((0.05, 0.04, 0.02)), 0.01),
        (Sphere(0.03), 0.03),
        (Cylinder(0.04, 0.03), 0.015),
        (Surface(Box((0.05, 0.04, 0.02)).mesh.transformed(pose.from_position((50, 0, 1)))), -0.99),
        (Surface(Mesh.clean([[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0]], [[0, 1, 2]])), 0.0),
    ],
)
def test_a_shape_falls_freely_then_the_floor_bears_its_weight(geometry, height):
    physics = Physics(World(bodies=(placed("it", geometry, (0, 0, height + 0.1), mass=0.2),)))
    physics.step(50)
    fallen = height + 0.1 - physics.body_pose("it")[2, 3]
    assert fallen == pytest.approx(G * 0.1**2 / 2, rel=0.03)
    physics.step(1000)
    assert physics.body_pose("it")[2, 3] == pytest.approx(height, abs=2e-4)
    contacts = physics.contacts()
    assert {(contact.first, contact.second) for contact in contacts} == {(FLOOR, "it")}
    assert sum(contact.force for contact in contacts) == pytest.approx([0, 0, 0.2 * G], abs=0.01)
    assert contacts[0].normal == pytest.approx([0, 0, 1])


@pytest.mark.parametrize("offset", [1, 5, 50])
def test_a_body_tumbles_alike_wherever_its_meshs_origin_is(offset):
    mesh = Box((0.05, 0.04, 0.02)).mesh.transformed(pose.from_rpy((0, 0, 0), (0.2, 0.2, 0)))
    ends = []
    for x in (0, offset):
        shifted = Surface(mesh.transformed(pose.from_position((x, 0, 0))))
        physics = Physics(World(bodies=(placed("it", shifted, (0, 0, 1), mass=0.2),)))
        physics.place_bodies({"it": pose.from_position((-x, 0, 0.25))})
        physics.step(100)
        physics.change(physics.world)
        physics.step(900)
        ends.append(physics.body_pose("it") @ pose.from_position((x, 0, 0)))
    assert ends[0][2, 3] == pytest.approx(0.01, abs=2e-4)
    assert ends[1] == pytest.approx(ends[0], abs=1e-3)


def test_a_ball_rolls_with_the_inertia_of_a_solid_sphere():
    physics = Physics(World(bodies=(placed("ball", Sphere(0.02), (0, 0, 0.02)),)))
    physics.model.opt.gravity = (1.0, 0.0, -G)
    physics.step(500)
    assert physics.body_pose("ball")[0, 3] == pytest.approx(5 / 7 / 2, rel=0.01)


def test_the_floor_lies_under_whatever_starts_below_zero():
    world = World(bodies=(placed("low", TILE, (0, 0, -1)),))
    physics, floorless = Physics(world), Physics(world, floor=False)
    physics.step(100)
    floorless.step(100)
    assert physics.body_pose("low")[2, 3] == pytest.approx(-1, abs=1e-4)
    assert floorless.body_pose("low")[2, 3] < -1.1


def test_moving_a_body_wakes_the_one_that_rested_on_it():
    stack = (placed("under", TILE, (0, 0, 0.002)), placed("over", TILE, (0, 0, 0.006)))
    physics = Physics(World(bodies=stack))
    physics.step(1000)
    assert physics.data.ncon == 0, "both should be asleep"
    physics.place_bodies({"under": pose.from_position((1, 0, 0.002))})
    physics.step(200)
    assert physics.body_pose("over")[2, 3] == pytest.approx(0.002, abs=1e-4)


def test_a_refused_placement_moves_nothing():
    wall = placed("wall", Box((0.1, 0.1, 0.1)), (1, 0, 0.05), fixed=True)
    physics = Physics(World(bodies=(placed("tile", TILE, (0, 0, 0.002)), wall)))
    clear = pose.from_position((0, 0, 0.5))
    for poses, message in [
        ({"tile": clear, "wall": clear}, "'wall' is fixed"),
        ({"tile": clear, "tiel": clear}, "Did you mean 'tile'"),
        ({"tile": pose.from_position((1, 0, 0.097))}, "'tile' would be 5.0 mm inside 'wall'"),
    ]:
        with pytest.raises(InputError, match=message):
            physics.place_bodies(poses, max_depth=0.002)
        assert physics.body_pose("tile")[2, 3] == 0.002


@pytest.mark.parametrize("force", [1e8, math.nan])
def test_a_blow_up_is_named_and_undone(force, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    physics = Physics(World(bodies=(placed("tile", TILE, (0, 0, 1)),)))
    physics.step(10)
    before = physics.body_pose("tile")
    physics.data.qfrc_applied[0] = force
    with pytest.raises(BlowUpError, match=r"blew up after 0\.02 s: 'tile'"):
        physics.step(10)
    assert physics.body_pose("tile") == pytest.approx(before)
    assert not list(tmp_path.iterdir())
