"""First contacts, against closed forms and sampled python-fcl."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from cyton_grasp_planner.bench.sweeps import KINDS, cases, judge, rigid_case
from cyton_grasp_planner.collision import screws
from cyton_grasp_planner.collision.continuous import TOLERANCE, sweep, sweep_meshes, sweep_robot
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.formats.load import load_body, load_world
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import (
    IDENTITY,
    from_rotation,
    from_rpy,
    invert,
    transform_points,
)
from cyton_grasp_planner.geometry.pose import from_position as at
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Box, Shape, Sphere
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from support.arms import odd_arm

CUBE = Box((0.02, 0.02, 0.02))
PLATE = Box((0.001, 1.0, 1.0))
FLOOR = Shape(Box((4.0, 4.0, 1.0)), at((0, 0, -0.5)))
BEAD = Sphere(0.01)
BEAD_ANGLE = 2 * math.asin(0.01)  # Between two beads that touch on a circle of 1 m.


def assert_just_before(impact, time, speed):
    assert time - 1.01 * TOLERANCE / speed <= impact.time <= time


@pytest.mark.parametrize("cube", [CUBE, CUBE.mesh, BEAD])
@pytest.mark.parametrize("plate", [PLATE, PLATE.mesh])
@pytest.mark.parametrize("reach", [0.05, 500.0])
def test_a_1_mm_plate_between_two_free_poses_stops_the_sweep(cube, plate, reach):
    impact = sweep(cube, at((-reach, 0.1, 0.2)), at((reach, 0.1, 0.2)), plate)
    assert_just_before(impact, (reach - 0.0105) / (2 * reach), 2 * reach)
    assert_allclose(impact.normal, (1, 0, 0), atol=1e-6)
    assert_allclose(impact.point_a, impact.point_b, atol=TOLERANCE)
    assert impact.point_b[0] == pytest.approx(-0.0005)
    assert_allclose(impact.point_b[1:], (0.1, 0.2), atol=0.01001)


@pytest.mark.parametrize("clearance", [0.0, 0.05])
def test_two_balls_that_both_move(clearance):
    a, b = (at((-1, 0, 0)), at((1, 0, 0))), (at((0, -1, 0)), at((0, 1, 0)))
    impact = sweep(BEAD, *a, Sphere(0.03), *b, clearance=clearance)
    assert_just_before(impact, (1 - (0.04 + clearance) / math.sqrt(2)) / 2, math.sqrt(8))
    assert_allclose(impact.normal, np.array([1, -1, 0]) / math.sqrt(2), atol=1e-9)
    assert sweep(BEAD, *a, BEAD, b[0], at((0, 3, 0))) is None  # The paths cross; the times do not.


def test_two_things_that_both_turn_about_their_origins():
    bead, turned = Shape(BEAD, at((1, 0, 0))), lambda yaw: from_rpy((1e4, 5, 0), (0, 0, yaw))
    impact = sweep(bead, turned(0), turned(3), bead, turned(2), turned(1))
    assert_just_before(impact, (2 - BEAD_ANGLE) / 4, 4)


@pytest.mark.parametrize(("depth", "hits"), [(1e-7, True), (-1e-4, False)])
def test_a_swing_that_grazes_the_floor(depth, hits):
    bob, pivot = Shape(BEAD, at((0, 0, -1))), (0, 0, 1.01 - depth)
    swing = from_rpy(pivot, (1.2, 0, 0)), from_rpy(pivot, (-0.9, 0, 0))
    assert (sweep(bob, *swing, FLOOR) is not None) == hits
    assert (sweep(FLOOR, IDENTITY, IDENTITY, bob, *swing) is not None) == hits


def test_sliding_and_spinning_just_above_the_floor_is_free_until_a_wall():
    path = at((-1, 0, 0.01005)), from_rpy((1, 0, 0.01005), (0, 0, 3))
    assert sweep(CUBE, *path, FLOOR) is None
    impact = sweep(CUBE, *path, Body("room", (FLOOR, Shape(PLATE))))
    assert_allclose(impact.normal, (1, 0, 0), atol=1e-6)


def test_starts_that_touch_overlap_or_lie_inside_are_contacts_at_time_zero():
    for floor in (FLOOR, FLOOR.mesh):
        for height in (0.01, 0.0, -0.3):
            impact = sweep(CUBE, at((0, 0, height)), at((0, 0, 1)), floor)
            assert (impact.time, impact.normal) == (0, None)
        assert sweep(CUBE, at((0, 0, 0.010001)), at((0, 0, 1)), floor) is None


def test_a_contact_at_the_very_end_counts():
    assert_just_before(sweep(CUBE, at((0, 0, 1.01)), at((0, 0, 0.01)), FLOOR), 1, 1)


def test_a_speck_does_not_slip_through_a_triangle():
    sheet = Mesh(np.array([[0, -1, -1], [0, 1, -1], [0, 0, 1]]), np.array([[0, 1, 2]]))
    impact = sweep(Box((1e-6,) * 3).mesh, at((-9, 0, 0)), from_rpy((1, 0, 0), (1, 2, 3)), sheet)
    assert_just_before(impact, 0.9, 9)


def test_running_out_of_steps_is_an_error_and_not_freedom(monkeypatch):
    monkeypatch.setattr(screws, "MAX_STEPS", 3)
    with pytest.raises(NoSolutionError, match="proved apart only until"):
        sweep(CUBE, at((0, 0, 0.0101)), from_rpy((0, 0, 0.0101), (0, 0, 3)), FLOOR)


def _beads(count):
    """Links of 1 m in a plane, each with a bead at its end, after a base with a bead at y = 1."""
    links = [Link("l0", (Shape(BEAD, at((0, 1, 0))),))]
    links += [Link(f"l{i + 1}", (Shape(BEAD, at((1, 0, 0))),)) for i in range(count)]
    joints = [
        Joint(f"j{i}", "revolute", f"l{i}", f"l{i + 1}", at((min(i, 1), 0, 0)), (0, 0, 1))
        for i in range(count)
    ]
    return Robot("beads", tuple(links), tuple(joints))


def _post(x, y):
    return PlacedBody("post", Body("post", (Shape(BEAD),)), at((x, y, 0)))


def test_a_joint_that_makes_whole_turns_hits_what_both_ends_miss():
    impact = sweep_robot(_beads(1), [0], [-4 * math.pi], World(bodies=(_post(-1, 0),)))
    assert impact.names == ("l1", "post")
    assert_just_before(impact, (math.pi - BEAD_ANGLE) / (4 * math.pi), 4 * math.pi)


def test_a_robot_hits_itself_however_its_base_moves():
    move = _beads(2), [0, 0], [math.pi / 3 + math.pi / 2, -2 * math.pi / 3]  # Ends on the base.
    still = sweep_robot(*move)
    carried = sweep_robot(*move, base_end=from_rpy((5, 1, 2), (1, 1, 1)))
    assert still.names == carried.names == ("l0", "l2")
    assert 0.98 < still.time < 1
    assert carried.time == pytest.approx(still.time, abs=TOLERANCE)
    assert sweep_robot(*move, self_collision=False) is None
    assert sweep_robot(*move, ignore=[("l2", "l0")]) is None


def test_a_base_carries_its_links_and_the_robots_mounted_on_them():
    rider = PlacedRobot("rider", _beads(1), at((1, -1, 0)), ("carrier", "l1"))
    world = World((PlacedRobot("carrier", _beads(1)), rider), (_post(2, -3),))
    impact = sweep_robot("carrier", {}, {}, world, base_end=at((0, -4, 0)))
    assert impact.names == ("rider/l1", "post")
    assert_just_before(impact, 1.98 / 4, 4)


def test_the_shipped_arm_is_free_at_rest_and_is_stopped_by_the_table():
    world = load_world("box_world", visuals=False)
    assert sweep_robot("arm", {}, {}, world) is None
    impact = sweep_robot("arm", {}, {}, world, base_end=at((0.5, 0, 0.2)))
    assert impact.names[0] in [link.name for link in world.arm.robot.links]
    assert impact.names[1] in [body.name for body in world.bodies]


def test_far_links_are_never_advanced(monkeypatch):
    calls, advance = [], screws.advance
    monkeypatch.setattr(screws, "advance", lambda *args: calls.append(args) or advance(*args))
    posts = tuple(replace(_post(0, -y), name=f"post{y}") for y in range(3, 30))
    impact = sweep_robot(_beads(3), [0, 0, 0], [-3, 0, 0], World(bodies=posts))
    assert impact.names == ("l3", "post3")
    assert len(calls) == 1


def _random_move(rng, time):
    """Two poses, and the one at a time between them."""
    ends = [from_rpy(rng.normal(0, 0.3, 3), rng.uniform(-3, 3, 3)) for _ in range(2)]
    turn = Slerp([0, 1], Rotation.from_matrix([end[:3, :3] for end in ends]))(time)
    return *ends, from_rotation((ends[0] + time * (ends[1] - ends[0]))[:3, 3], turn.as_matrix())


def test_a_speck_planted_on_a_moving_corner_is_always_hit():
    """These contacts are too brief for sampling, and any bound that is too low steps over them."""
    rng, arm, speck = np.random.default_rng(0), odd_arm(0), Sphere(1e-6)
    for _ in range(300):
        time = rng.random()
        (*a, a_then), (*b, b_then) = _random_move(rng, time), _random_move(rng, time)
        corner = transform_points(a_then, rng.choice(PLATE.mesh.vertices))
        planted = Shape(speck, invert(b_then) @ at(corner))
        assert sweep(PLATE, *a, planted, *b).time <= time

        (start, end), link = rng.uniform(*np.clip(arm.limits, -6, 6), (2, 7)), arm.links[-1]
        pose = link_pose(arm, start + time * (end - start), link.name, a_then)
        corner = transform_points(pose, rng.choice(link.collisions[0].mesh.vertices))
        for post in (Shape(speck), Shape(Sphere(1.0), at((1, 0, 0)))):  # Either may be the smaller.
            world = World(bodies=(PlacedBody("post", Body("post", (post,)), at(corner)),))
            others = [(other.name, "post") for other in arm.links[:-1]]
            options = {"base_start": a[0], "base_end": a[1], "self_collision": False}
            assert sweep_robot(arm, start, end, world, ignore=others, **options).time <= time


def test_a_vertex_that_pokes_through_a_rising_sheet():
    faces = np.array([[0, 1, 2]])
    sheet = Mesh(np.array([[-1, -1, 0], [1, -1, 0], [0, 1, 0]]), faces)
    spike = Mesh(np.array([[0, 0, 1], [1, 0, 2], [0, 1, 2]]), faces)
    poked = [[0, 0, -2], [1, 0, 2], [0, 1, 2]]
    impact = sweep_meshes(spike, poked, sheet, sheet.vertices + np.array([0, 0, 1]))
    assert_just_before(impact, 0.25, 4)
    assert_allclose([impact.point_a, impact.point_b], [(0, 0, 0.25)] * 2, atol=TOLERANCE)
    assert_allclose(impact.normal, (0, 0, -1), atol=1e-9)
    assert_just_before(sweep_meshes(spike, poked, sheet, clearance=0.4), 0.2, 3)
    assert sweep_meshes(spike, spike.vertices * (5, 5, 0.001), sheet) is None


def test_a_mesh_that_swells_or_shrinks_to_a_point():
    cube = CUBE.mesh
    assert_just_before(sweep_meshes(cube, 3 * cube.vertices, _wall(0.0205)), 0.5, 0.02)
    collapsed = np.tile((1.0, 0, 0), (8, 1))
    assert_just_before(sweep_meshes(cube, collapsed, _wall(0.5055)), 0.5, 0.99)
    inside = sweep_meshes(cube.scaled(0.1), 0.2 * cube.vertices, cube)
    assert (inside.time, inside.normal) == (0, None)


def _wall(x):
    return PLATE.mesh.transformed(at((x, 0, 0)))


def test_bad_input_is_named():
    with pytest.raises(InputError, match=r"a_end must be \(8, 3\) finite numbers"):
        sweep_meshes(CUBE.mesh, np.zeros((7, 3)), CUBE.mesh)
    with pytest.raises(InputError, match="b_end must be a 4x4"):
        sweep(CUBE, IDENTITY, IDENTITY, CUBE, IDENTITY, (1, 0, 0))
    with pytest.raises(InputError, match="clearance"):
        sweep(CUBE, IDENTITY, IDENTITY, CUBE, clearance=math.nan)
    with pytest.raises(InputError, match="unknown link or body 'l7'"):
        sweep_robot(_beads(1), [0], [1], ignore=[("l0", "l7")])
    with pytest.raises(InputError, match="not a finite number"):
        sweep_robot(_beads(1), [0], [math.nan])


@pytest.mark.parametrize("kind", KINDS)
def test_seeded_sweeps_agree_with_sampled_fcl(kind):
    tally = judge(cases(kind, 40))
    assert (tally.missed, tally.false, tally.changed) == (0, 0, 0)
    assert 10 < tally.contacts < 38


def test_the_judge_sees_a_miss_and_a_false_contact():
    case = rigid_case(CUBE, at((-0.1, 0, 0)), at((0.1, 0, 0)), PLATE, IDENTITY, IDENTITY)
    impact = case.ours()
    for answer, expected in ((None, (1, 0)), (replace(impact, time=impact.time - 0.001), (0, 1))):
        tally = judge(iter([replace(case, ours=lambda answer=answer: answer)]))
        assert (tally.missed, tally.false) == expected


def test_tumbling_scans_agree_with_sampled_fcl(shared):
    a, b = (
        load_body(shared / "data/objects" / n).mesh for n in ("ycb/mug.obj", "gazebo/hammer.dae")
    )
    rng = np.random.default_rng(0)

    def pose(x):
        return from_rpy(rng.normal((x, 0, 0), 0.05), rng.uniform(-3, 3, 3))

    tally = judge(rigid_case(a, pose(-0.5), pose(0.3), b, pose(0.3), pose(0)) for _ in range(20))
    assert (tally.missed, tally.false, tally.changed) == (0, 0, 0)
    assert 3 < tally.contacts < 20
