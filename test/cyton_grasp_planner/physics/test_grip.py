"""The Cyton's gripper on a lift, pinching dice that lie on the floor."""

import mujoco
import numpy as np
import pytest

from cyton_grasp_planner.formats.load import load_body, load_robot
from cyton_grasp_planner.geometry import pose
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from cyton_grasp_planner.model.world import PlacedBody, PlacedRobot, World
from cyton_grasp_planner.physics.engine import Physics

LIFT = 0.08
GRIP_FORCE = 10.0


def pinch(die, seed, friction=None):
    """Close on the die's most upright pair of faces, with the hand a little off its mark."""
    rng, body = np.random.default_rng(seed), load_body(die)
    world_from_die = pose.from_rpy((0, 0, -body.mesh.bounds[0, 2]), (0, 0, rng.uniform(0, 7)))
    normals = body.mesh.normals @ world_from_die[:3, :3].T
    across = normals[np.abs(normals[:, 2]).argmin()]
    approach = across * across[2] - (0, 0, 1)
    approach /= np.linalg.norm(approach)
    rotation = np.column_stack([across, np.cross(approach, across), approach])
    world_from_palm = pose.from_rotation(world_from_die[:3, 3] - 0.029 * approach, rotation)
    world_from_palm = world_from_palm @ pose.from_rpy(
        rng.uniform(-5e-4, 5e-4, 3), rng.uniform(-0.01, 0.01, 3)
    )
    gap = np.ptp(body.mesh.vertices @ (across @ world_from_die[:3, :3])) + 0.003
    return close_on(die, world_from_die, world_from_palm, gap, friction), gap - 0.003


def close_on(die, world_from_die, world_from_palm, gap, friction):
    body, hand = load_body(die), load_robot("cyton_gripper")
    slide = Joint("slide", "prismatic", "post", "carriage", axis=(0, 0, 1))
    lift = Robot("lift", (Link("post"), Link("carriage")), (slide,))
    robots = (
        PlacedRobot("lift", lift),
        PlacedRobot("hand", hand, world_from_palm, ("lift", "carriage"), {"gripper": gap}),
    )
    physics = Physics(World(robots, (PlacedBody(die, body, world_from_die),)), friction=friction)
    physics.step(200)
    assert not [c for c in physics.contacts() if "hand" in c.first + c.second]
    physics.step(100, {physics.servos("hand"): np.array([gap - 0.008])})
    physics.step(100)
    return physics


def in_hand(physics, die):
    return pose.invert(physics.link_pose("hand", "tool")) @ physics.body_pose(die)


@pytest.mark.parametrize("die", ["d6", "d8", "d10", "d12", "d20"])
@pytest.mark.parametrize("seed", range(2))
def test_a_die_rises_by_friction_stays_put_and_is_let_go(die, seed):
    physics, width = pinch(die, seed)
    hand, lift = physics.servos("hand"), physics.servos("lift")
    resting = physics.body_pose(die)[2, 3]
    physics.step(200, {lift: np.array([LIFT])})
    physics.step(100)
    held = in_hand(physics, die)
    physics.step(2500)
    shift, turn = pose.difference(held, in_hand(physics, die))
    assert shift < 2e-5 and turn < 0.005
    assert physics.body_pose(die)[2, 3] == pytest.approx(resting + LIFT, abs=1e-3)
    assert hand.position[0] == pytest.approx(width, abs=3e-4)
    assert hand.effort[0] == pytest.approx(-GRIP_FORCE, abs=1e-3)
    for finger in ("hand/left_finger", "hand/right_finger"):
        forces = [c.force @ c.normal for c in physics.contacts() if finger in (c.first, c.second)]
        assert sum(forces) == pytest.approx(GRIP_FORCE, rel=0.02)

    physics.step(50, {hand: np.array([width + 0.004])})
    physics.step(500)
    assert physics.body_pose(die)[2, 3] < 0.02


def test_a_d20_that_is_pinched_by_two_edges_does_not_rattle(monkeypatch):
    """MuJoCo meets a slanted edge at one end, and too quick a contact throws it on the other."""
    spins, step = [], mujoco.mj_step

    def watched(model, data):
        step(model, data)
        spins.append(np.abs(data.qvel[-3:]).max())

    monkeypatch.setattr(mujoco, "mj_step", watched)
    rng, mesh = np.random.default_rng(0), load_body("d20").mesh
    corners = mesh.vertices[mesh.faces]
    middles = (corners + np.roll(corners, 1, axis=1)).reshape(-1, 3) / 2
    middle, down = middles[np.abs(middles[:, 2]).argmin()], np.array([0, 0, -1.0])
    across = middle / np.linalg.norm(middle)
    rotation = np.column_stack([across, np.cross(down, across), down])
    world_from_die = pose.from_position((0, 0, -mesh.bounds[0, 2]))
    world_from_palm = pose.from_rotation(world_from_die[:3, 3] - 0.025 * down, rotation)
    for _ in range(20):
        error = pose.from_rpy(rng.uniform(-1e-4, 1e-4, 3), rng.uniform(-0.02, 0.02, 3))
        gap = 2 * np.linalg.norm(middle) + rng.uniform(0.002, 0.004)
        close_on("d20", world_from_die, world_from_palm @ error, gap, None)
    assert 0.1 < max(spins) < 40  # [rad/s] Rattling reaches 100.


@pytest.mark.parametrize(("margin", "rises"), [(0.7, False), (1.5, True)])
def test_a_die_is_left_behind_when_friction_cannot_bear_its_weight(margin, rises):
    needed = load_body("d6").mass * 9.81 / (2 * GRIP_FORCE)
    physics, _ = pinch("d6", 0, friction=margin * needed)
    physics.step(1000, {physics.servos("lift"): np.array([LIFT])})
    assert (physics.body_pose("d6")[2, 3] > LIFT) == rises


@pytest.mark.parametrize(("friction", "stays"), [(0.5, False), (1.0, True)])
def test_a_wedge_does_not_creep_out_of_a_grip_that_friction_should_hold(friction, stays):
    """A d4's face and the edge opposite need a friction of 0.518, however hard the squeeze."""
    mesh = load_body("d4").mesh
    across = mesh.normals[mesh.normals[:, 2].argmax()] * (1, 1, 0)
    across, down = across / np.linalg.norm(across), np.array([0, 0, -1.0])
    rotation = np.column_stack([across, np.cross(down, across), down])
    world_from_palm = pose.from_rotation((0, 0, 0.034) - 0.0027 * across, rotation)
    physics = close_on(
        "d4", pose.from_rpy((0, 0, 0.005), (0, 0, 0)), world_from_palm, 0.018, friction
    )
    physics.step(300, {physics.servos("lift"): np.array([LIFT])})
    held = in_hand(physics, "d4")
    physics.step(2500)
    assert (physics.body_pose("d4")[2, 3] > LIFT) == stays
    assert not stays or pose.difference(held, in_hand(physics, "d4"))[0] < 3e-4
