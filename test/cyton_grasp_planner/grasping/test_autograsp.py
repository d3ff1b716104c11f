"""Approach, close, contacts, quality and energies, against GraspIt!'s records and against FCL."""

import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from cyton_grasp_planner.bench.graspit import pose_of
from cyton_grasp_planner.collision.reference import ReferenceMesh
from cyton_grasp_planner.collision.rig import new_front
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.formats.load import load_body, load_hand
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.grasping.autograsp import Grasper
from cyton_grasp_planner.grasping.near_contacts import contacts_between
from cyton_grasp_planner.grasping.virtual import graspit_energy
from cyton_grasp_planner.grasping.warm_up import CUBE, tongs
from cyton_grasp_planner.kinematics.forward import link_poses
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.contact import Contact
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.wrench.forces_only import force_epsilon
from cyton_grasp_planner.wrench.quality import grasp_quality

hand_at, body_at = cache(load_hand), cache(load_body)


@pytest.fixture(scope="module")
def root(shared):
    return shared / "graspit"


def recorded(root, name):
    return json.loads((root / "reference" / f"{name}.json").read_text())


def scene(root, case):
    return Grasper(hand_at(root / case["robot"]), body_at(root / case["object"]))


def by_name(grasper, values):
    return dict(zip(grasper.hand.traits.joints, values, strict=True))


@pytest.mark.parametrize(("key", "least"), [("grasps", 27), ("other_hands", 15)])
def test_hands_end_where_graspit_left_them(root, key, least):
    agreed = 0
    for case in recorded(root, "autograsp")[key]:
        grasper = scene(root, case)
        arrived = grasper.approach(
            grasper.state(pose_of(case["start_pose"]), case["start_dofs"]), 0.4
        )
        assert arrived.touched
        assert arrived.object_from_hand == pytest.approx(pose_of(case["pose"]), abs=2e-4)
        end = grasper.close(arrived)
        if grasper.joints(end) == pytest.approx(by_name(grasper, case["joints"]), abs=0.02):
            agreed += 1
            assert grasper.dofs(end) == pytest.approx(case["dofs"], abs=0.06)
    assert agreed >= least


def test_contacts_at_its_final_states_are_where_graspits_are(root):
    """Which of several candidates within 3 mm it keeps is not reproduced."""
    for case in recorded(root, "autograsp")["grasps"]:
        grasper = scene(root, case)
        contacts = grasper.contacts(
            grasper.state(pose_of(case["pose"]), by_name(grasper, case["joints"]))
        )
        ours, theirs = [c.position for c in contacts], [c["point"] for c in case["contacts"]]
        distances = cdist(ours, np.divide(theirs, 1e3))
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.006
        assert abs(len(ours) - len(theirs)) <= 1
        assert {c.friction for c in contacts} == {c["mu"] for c in case["contacts"]}


def test_quality_with_eight_edges_is_graspits(root):
    cases = recorded(root, "quality")["grasps"]
    assert any(case["soft"] and case["epsilon"] > 0 for case in cases)
    for case in cases:
        contacts = [
            Contact(
                np.divide(c["point"], 1e3),
                c["normal"],
                c["mu"],
                c["mu"] * c.get("torsion_mm", 0) / 1e3,
            )
            for c in case["contacts"]
        ]
        center, radius = np.divide(case["cog"], 1e3), case["max_radius"] / 1e3
        quality = grasp_quality(contacts, center, radius, cone_edges=8, volume=True)
        assert quality.epsilon == pytest.approx(max(case["epsilon"], 0), abs=1e-4)
        volume = case["recomputed_volume" if case["soft"] else "volume"]
        assert quality.volume == pytest.approx(volume, rel=1e-3, abs=1e-12)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("CONTACT_ENERGY", "contact"), ("GUIDED_POTENTIAL_QUALITY_ENERGY", "guided")],
)
def test_energies_are_graspits(root, theirs, ours):
    errors = []
    for run in recorded(root, "planner")["runs"]:
        for result in run["results"][:3] if run["energy"] == theirs else ():
            models = hand_at(root / run["robot"]), body_at(root / run["object"])
            value = graspit_energy(
                *models, pose_of(result["pregrasp_pose"]), result["pregrasp_dofs"], ours
            )
            errors.append(abs(value / result["energy"] - 1))
    assert len(errors) > 30
    assert max(errors) < 1e-3


def test_the_epsilon_of_forces_is_qhulls_nearest_face():
    rng, closed = np.random.default_rng(0), 0
    for _ in range(100):
        forces = rng.normal(size=(rng.integers(6, 120), 3)) + rng.normal(0, 0.7, 3)
        radius = max(-ConvexHull(forces).equations[:, 3].max(), 0)
        assert force_epsilon(forces, 0.0) == pytest.approx(radius)
        closed += radius > 0
    assert 30 < closed < 100


def test_random_closings_end_clear_of_the_object_and_touching_it():
    hand, body, rng = load_hand("three_finger_hand"), load_body("cup"), np.random.default_rng(1)
    grasper, solid = Grasper(hand, body), ReferenceMesh(body.mesh)
    links = {
        index: ReferenceMesh(Mesh.join([shape.mesh for shape in link.collisions]))
        for index, link in enumerate(hand.links)
        if link.collisions
    }
    for rotation in Rotation.random(20, rng).as_matrix():
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = rotation, body.center_of_mass
        far = grasper.close(grasper.state(pose @ from_position([9, 9, 9])), -1)
        there = replace(far, object_from_hand=pose)
        heading = grasper.approach(far, 1).object_from_hand[:3, 3] - far.object_from_hand[:3, 3]
        there.object_from_hand[:3, 3] -= 0.4 * heading
        end = grasper.close(grasper.approach(there, 0.5))
        poses = link_poses(hand, end.posture, end.object_from_hand)
        assert not any(solid.crosses(mesh, poses[index]) for index, mesh in links.items())
        assert grasper.contacts(end)


def test_a_foil_stops_a_finger_even_when_the_queue_must_grow():
    foil = Body("foil", (Shape(Box((1e-6, 0.01, 0.01)), from_position([0.0123, 0, 0.03])),))
    grasper = Grasper(tongs(), foil)
    grasper._front = new_front(grasper._rig, 2)
    end = grasper.close(grasper.state(np.eye(4), [0.02]))
    assert end.touched
    assert 0 < end.posture[0] + 0.0005 - 0.0123 < 1e-4


def test_an_obstacle_stops_the_approach_and_a_start_inside_is_refused():
    wall = Body("wall", (Shape(Box((1, 1, 0.01))),))
    grasper = Grasper(tongs(), CUBE, [(wall, from_position([0, 0, -0.1]))])
    arrived = grasper.approach(grasper.state(from_position([0, 0, -0.3]), [0.02]), 1)
    assert arrived.object_from_hand[2, 3] == pytest.approx(-0.105 - 0.046, abs=1e-4)
    assert not grasper.approach(arrived, -0.1).touched
    with pytest.raises(NoSolutionError, match="in an obstacle"):
        grasper.check_free(grasper.state(from_position([0, 0, -0.12])))
    with pytest.raises(InputError, match="finite"):
        grasper.approach(arrived, math.nan)


def test_youngs_modulus_makes_a_contact_soft():
    pose = from_position([0, 0, 0.0201])
    hard = contacts_between(CUBE, pose, CUBE)
    assert len(hard) == 4
    assert {c.torsion for c in hard} == {0}
    assert np.array([c.normal for c in hard]) == pytest.approx(np.tile([0, 0, -1], (4, 1)))
    soft = contacts_between(replace(CUBE, youngs=1.5e6), pose, CUBE)
    assert [c.torsion / c.friction for c in soft] == pytest.approx([2.13051e-3] * 4, rel=1e-4)


def test_a_soft_ball_twists_as_its_radius_says():
    radius, youngs = 0.01, 1.5e6
    grid = np.stack(np.meshgrid(*[np.linspace(-0.005, 0.005, 21)] * 2), axis=-1).reshape(-1, 2)
    cap = np.column_stack([grid, (grid**2).sum(axis=1) / (2 * radius)])
    ball = replace(Body.from_mesh(Mesh(cap, np.empty((0, 3), dtype=int)).hull), youngs=youngs)
    (contact,) = contacts_between(ball, from_position([0, 0, 0.0101]), CUBE, friction=1.0)
    depth = math.sqrt(5 * 0.003 / (math.pi * youngs * radius))
    assert contact.torsion == pytest.approx(8 / 15 * math.sqrt(2 * depth * radius), rel=0.02)
