import itertools
import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cyton_grasp_planner.collision.reference import ReferenceMesh
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.formats.load import load_body, load_hand, load_world
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import difference, from_position, from_rpy, transform_points
from cyton_grasp_planner.grasping.evaluate import evaluate_grasp
from cyton_grasp_planner.grasping.obstacles import obstacles_around
from cyton_grasp_planner.grasping.planner import plan_grasps
from cyton_grasp_planner.grasping.selection import Shortlist
from cyton_grasp_planner.grasping.two_hands import plan_two_handed
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Cylinder, Shape, Sphere
from cyton_grasp_planner.wrench.quality import grasp_quality

GRIPPER, CLAW = load_hand("cyton_gripper"), load_hand("three_finger_hand")
CUBE = Body("cube", (Shape(Box((0.016, 0.016, 0.016))),))
BALL = Body("ball", (Shape(Sphere(0.03)),))
SOLID = Body("box", (Shape(Box((1.0, 1.0, 1.0))),))


def hand_mesh(hand, joints, pose):
    poses = link_poses(hand, hand.posture(joints), pose)
    links = zip(hand.links, poses, strict=True)
    return Mesh.join([s.mesh.transformed(at) for link, at in links for s in link.collisions])


def meet(first, second):
    return ReferenceMesh(first).crosses(ReferenceMesh(second), np.eye(4))


def way_in(hand, grasp):
    """The hand at several places on its approach, and then closed."""
    start, end = grasp.object_from_pregrasp, grasp.object_from_hand
    on_the_way = [start + share * (end - start) for share in np.linspace(0, 1, 8)]
    opened = [hand_mesh(hand, grasp.pregrasp_joints, pose) for pose in on_the_way]
    return [*opened, hand_mesh(hand, grasp.joints, end)]


def test_a_gripper_lays_its_pads_flat_on_opposite_faces_of_a_cube():
    for grasp in plan_grasps(GRIPPER, CUBE, steps=8000).grasps:
        assert grasp.joints["gripper"] == pytest.approx(0.016, abs=2e-4)
        assert grasp.squeeze["gripper"] < grasp.joints["gripper"] < grasp.pregrasp_joints["gripper"]
        assert {contact.link for contact in grasp.contacts} == {"left_finger", "right_finger"}
        assert len(grasp.contacts) >= 6
        for contact in grasp.contacts:
            assert np.abs(contact.normal).max() == pytest.approx(1, abs=1e-3)
            assert np.dot(contact.position, contact.normal) == pytest.approx(-0.008, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_grasps_are_ranked_distinct_free_and_as_good_as_they_claim(seed):
    rng = np.random.default_rng(seed)
    far_off = from_rpy(rng.normal(size=3), rng.normal(size=3))
    shapes = (
        Shape(Cylinder(*rng.uniform([0.01, 0.06], [0.03, 0.2]))),
        Shape(Box((0.08, 0.02, 0.03))),
    )
    body = Body.from_mesh(Mesh.join([shape.mesh for shape in shapes]).transformed(far_off))
    grasps = plan_grasps(CLAW, body, count=6, steps=12_000, seed=seed).grasps
    assert len(grasps) == 6
    assert [g.score for g in grasps] == sorted((g.score for g in grasps), reverse=True)
    for first, second in itertools.combinations(grasps, 2):
        shift, turn = difference(first.object_from_hand, second.object_from_hand)
        assert shift >= 0.01 or turn >= math.radians(15)
    for grasp in grasps:
        assert not any(meet(body.mesh, hand) for hand in way_in(CLAW, grasp))
        exact = grasp_quality(grasp.contacts, body.center_of_mass, body.torque_radius)
        assert grasp.epsilon == pytest.approx(exact.epsilon, rel=0.011)


def test_the_thread_count_changes_nothing_and_the_seed_does():
    one, three, other = (
        plan_grasps(CLAW, BALL, steps=15_000, threads=threads, seed=seed)
        for threads, seed in ((1, 4), (3, 4), (1, 5))
    )
    assert (one.steps, one.rejections) == (three.steps, three.rejections)
    for first, second in zip(one.grasps, three.grasps, strict=True):
        assert_array_equal(first.object_from_hand, second.object_from_hand)
        assert first.contacts == second.contacts
    assert one.grasps[0].contacts != other.grasps[0].contacts


def test_asking_for_many_grasps_does_not_change_the_best():
    few, many = (plan_grasps(GRIPPER, CUBE, count=count, steps=20_000) for count in (5, 500))
    assert len(many.grasps) > 50
    assert [g.contacts for g in few.grasps] == [g.contacts for g in many.grasps[:5]]


def test_the_hand_keeps_its_clearance_from_the_table_and_the_other_dice():
    world = load_world("box_world")
    obstacles = obstacles_around(world, "d12")
    around = Mesh.join([body.mesh.transformed(pose) for body, pose in obstacles])
    die = world.body("d12")
    table_top = transform_points(die.world_from_body, die.body.mesh.vertices)[:, 2].min()
    for grasp in plan_grasps(GRIPPER, die.body, obstacles=obstacles, clearance=0.002).grasps:
        for hand in way_in(GRIPPER, grasp):
            assert not meet(around, hand)
            lowest = transform_points(die.world_from_body, hand.vertices)[:, 2].min()
            assert lowest >= table_top + 0.002


@pytest.mark.parametrize(("hand", "body"), [(GRIPPER, CUBE), (CLAW, BALL)])
def test_an_object_in_a_closed_box_is_blocked(hand, body):
    with pytest.raises(NoSolutionError) as caught:
        plan_grasps(hand, body, obstacles=[(SOLID, np.eye(4))], steps=4000)
    assert set(caught.value.rejections) == {"blocked by an obstacle"}


def test_a_hand_that_begins_its_way_in_inside_an_obstacle_does_not_close_there():
    grasp = plan_grasps(CLAW, BALL, count=1, steps=2000, style="precision").grasps[0]
    beyond = 2 * grasp.object_from_hand - grasp.object_from_pregrasp  # Its pregrasp is `grasp`.
    options = {"starts": [(beyond, grasp.joints)], "method": "forward", "steps": 1}
    with pytest.raises(NoSolutionError, match="blocked by an obstacle"):
        plan_grasps(CLAW, BALL, obstacles=[(CUBE, grasp.object_from_hand)], **options)


def test_an_object_too_big_is_refused_with_counts():
    said = r"no grasp on ball\. It measures .* and the hand opens 28 mm\. Rejected: \d+ too wide"
    with pytest.raises(NoSolutionError, match=said):
        plan_grasps(GRIPPER, BALL)


def test_friction_comes_from_the_materials_unless_it_is_given():
    def friction(body, **options):
        grasp = plan_grasps(GRIPPER, body, count=1, steps=1000, **options).grasps[0]
        return {contact.friction for contact in grasp.contacts}

    assert friction(CUBE) == {0.5}
    assert friction(replace(CUBE, material="rubber")) == {1.0}
    assert friction(CUBE, friction=0.3) == {0.3}
    with pytest.raises(NoSolutionError, match="not in force closure"):
        friction(CUBE, friction=0.0)


def test_power_grasps_use_the_palm_and_precision_grasps_mostly_do_not():
    def with_palm(style):
        grasps = plan_grasps(CLAW, BALL, count=40, steps=10_000, style=style).grasps
        return np.mean([any(c.link == CLAW.base_link for c in g.contacts) for g in grasps])

    assert with_palm("power") > 0.5 > with_palm("precision")


def test_forward_planning_finds_grasps_too():
    grasp = plan_grasps(CLAW, load_body("bottle"), method="forward", steps=2000).grasps[0]
    assert grasp.epsilon > 0.01
    assert not any(meet(load_body("bottle").mesh, hand) for hand in way_in(CLAW, grasp))


class FromAbove:
    """An arm that comes only from within 25 degrees of +Z, and refuses hands on the -X side."""

    def attains(self, poses):
        return poses[:, 2, 2] < -0.9

    def refusal(self, grasp):
        return "on the wrong side" if grasp.object_from_hand[0, 3] < 0 else None


def test_the_search_keeps_to_what_an_arm_reaches():
    plan = plan_grasps(GRIPPER, CUBE, count=4, reach=FromAbove(), steps=8000)
    assert len(plan.grasps) == 4
    assert all(
        g.object_from_hand[2, 2] < -0.9 <= 0 <= g.object_from_hand[0, 3] for g in plan.grasps
    )
    assert plan.rejections["out of reach"] and plan.rejections["on the wrong side"]


def test_a_late_search_still_returns_all_that_it_found(monkeypatch):
    best = Shortlist.best
    monkeypatch.setattr(Shortlist, "best", lambda self, deadline: best(self, -math.inf))
    assert len(plan_grasps(GRIPPER, CUBE, steps=8000, time_limit=600).grasps) == 10


def test_limits_in_degrees_are_named():
    joints = tuple(replace(j, upper=45.0) if j.name == "spread" else j for j in CLAW.joints)
    with pytest.raises(InputError, match="'spread'.* look like degrees"):
        plan_grasps(replace(CLAW, joints=joints), BALL)


def test_a_cancelled_search_ends_with_its_best_so_far():
    cancel, reports = threading.Event(), []

    def report(grasps):
        reports.append(grasps)
        if grasps:
            cancel.set()

    plan = plan_grasps(CLAW, BALL, steps=10**10, cancel=cancel, on_progress=report)
    assert plan.grasps[0].score >= reports[-1][0].score


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"count": 0}, "count must be from 1"),
        ({"steps": -5}, "steps must be"),
        ({"seed": -1}, "seed must be"),
        ({"threads": 0}, "threads must be"),
        ({"time_limit": math.nan}, "time limit must be"),
        ({"friction": math.nan}, "friction must be"),
        ({"clearance": -1}, "clearance must be"),
        ({"obstacles": [(BALL, np.full((4, 4), np.nan))]}, r"pose of obstacles\[0\] must be"),
        ({"style": "powr"}, "Did you mean 'power'"),
    ],
)
def test_a_bad_option_is_named(option, message):
    with pytest.raises(InputError, match=message):
        plan_grasps(GRIPPER, CUBE, **option)


def test_two_hands_share_an_object_without_touching():
    rod = Body("rod", (Shape(Cylinder(0.01, 0.16)),))
    plan = plan_two_handed(CLAW, GRIPPER, rod, count=3, steps=8000)
    assert len(plan.second) == 3
    assert list(plan.joint_epsilons) == sorted(plan.joint_epsilons, reverse=True)
    for first, second, joint in zip(
        plan.first.grasps, plan.second, plan.joint_epsilons, strict=True
    ):
        holding = hand_mesh(CLAW, first.joints, first.object_from_hand)
        assert not any(meet(holding, hand) for hand in way_in(GRIPPER, second))
        assert joint >= 0.98 * max(first.epsilon, second.epsilon)


def test_evaluating_closes_the_fingers_where_the_hand_is():
    grasp = evaluate_grasp(GRIPPER, CUBE, from_position([0, 0, -0.015]))
    corners = {tuple(np.round(contact.position, 4)) for contact in grasp.contacts}
    assert corners == set(itertools.product((-0.008, 0.008), repeat=3))
    assert_allclose(grasp.joints["gripper"], 0.016, atol=1e-4)
    assert grasp.epsilon > 0.4


def test_evaluating_a_miss_and_a_collision():
    miss = evaluate_grasp(GRIPPER, CUBE, from_position([0, 0, -0.1]))
    assert (miss.epsilon, miss.contacts, miss.joints["gripper"]) == (0, (), 0)
    with pytest.raises(NoSolutionError, match="gripper_palm inside cube"):
        evaluate_grasp(GRIPPER, CUBE, np.eye(4))
    with pytest.raises(NoSolutionError, match="inside room"):
        evaluate_grasp(GRIPPER, Body("room", (Shape(Box((0.5, 0.5, 0.5))),)), np.eye(4))


@pytest.mark.parametrize(
    "pose", [np.zeros(3), from_position([0, 0, -0.1]).T, np.diag([2, 2, 2, 1])]
)
def test_evaluating_refuses_what_is_not_a_pose(pose):
    with pytest.raises(InputError, match="the hand's pose"):
        evaluate_grasp(GRIPPER, CUBE, pose)


def test_a_name_or_a_bare_shape_is_told_what_to_give():
    with pytest.raises(TypeError, match="hand must be a Robot, as from load_hand, not a str"):
        plan_grasps("cyton_gripper", CUBE)
    with pytest.raises(TypeError, match="body must be a Body, as from load_body, not a Box"):
        plan_grasps(GRIPPER, Box((0.02, 0.02, 0.02)))
