"""Visual servoing in one process, judged by the simulator's true poses."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.geometry.pose import difference, from_position, from_rpy
from cyton_grasp_planner.motion.pick import plan_pick
from cyton_grasp_planner.perception.servoing.cameras import SHIPPED
from cyton_grasp_planner.perception.servoing.image_based import Progress, servo_body
from cyton_grasp_planner.perception.servoing.picking import guided_pick
from cyton_grasp_planner.perception.tracking import seeking
from cyton_sim_bridge.bench.servoing import try_pick
from cyton_sim_bridge.simulation.arm import with_servo_error
from cyton_sim_bridge.tasks.sighted import SightedRig

FULL = load_world("box_world")
WORLD = replace(FULL, bodies=(FULL.body("table"), FULL.body("d6")))
TRUE = WORLD.with_body_at("d6", from_rpy((0.378, 0.02, 0.408), (0, 0, 0.4)))


def pick(rig):
    def plan(now, **options):
        return plan_pick(now.world, "d6", now.posture, **options)

    asyncio.run(guided_pick(rig, "d6", plan))


def truth(rig):
    return rig.rig.simulator.poses()["d6"]


def servo(rig, goal, *, position_only=False):
    progress = Progress()
    asyncio.run(servo_body(rig, goal, progress, position_only=position_only, tolerance=1.0))
    return progress


@pytest.fixture(scope="module")
def holding():
    rig = SightedRig(WORLD, with_servo_error(TRUE, 3, 1), list(SHIPPED.values()))
    pick(rig)
    assert truth(rig)[2, 3] > 0.408 + 0.05
    return rig


def test_an_arm_that_misses_by_itself_picks_with_the_camera():
    assert try_pick(WORLD, "d6", 7, camera=False)  # The tool is over 2 cm too high.
    assert not try_pick(WORLD, "d6", 7, camera=True)


def test_the_held_body_is_servoed_to_a_pose(holding):
    goal = from_position((-0.015, 0.02, -0.02)) @ truth(holding) @ from_rpy((0, 0, 0), (0, 0, 0.2))
    progress = servo(holding, goal)
    shift, turn = difference(truth(holding), goal)
    assert progress.steps > 0
    assert shift < 1.5e-3
    assert turn < 0.1


@pytest.fixture(scope="module")
def hiding():
    believed = WORLD.with_body_at("d6", from_position((0.38, 0, 0.408)))
    true = WORLD.with_body_at("d6", from_rpy((0.37557, 0.05843, 0.408), (0, 0, 0.3587)))
    rig = SightedRig(believed, with_servo_error(true, 3, 1), seed=2)
    pick(rig)
    return rig


def start_anew(rig):
    rig.watcher.update([], None, rig.rig.simulator.now(), still=False)


def sight_rightly(rig):
    sight = asyncio.run(rig.sight("d6"))
    assert sight.world_from_body[:3, 3] == pytest.approx(truth(rig)[:3, 3], abs=3e-3)
    return sight


def test_a_die_that_the_fingers_mostly_hide_is_neither_lost_nor_misplaced(hiding):
    states = set()
    for _ in range(12):
        start_anew(hiding)
        states.add(sight_rightly(hiding).hidden)
    assert True in states


def test_a_hidden_die_is_not_sought_among_the_parts_of_the_hand_that_holds_it(hiding, monkeypatch):
    sight_rightly(hiding)
    monkeypatch.setattr(seeking, "best_fit", lambda *_: pytest.fail("it was sought"))
    assert True in {sight_rightly(hiding).hidden for _ in range(6)}


@pytest.mark.parametrize("shift", [*np.eye(3) * 0.015, *np.eye(3) * -0.015])
def test_a_held_die_is_not_lost_for_good_by_one_picture_that_is_out_of_step(
    hiding, monkeypatch, shift
):
    simulator = hiding.rig.simulator
    late = {name: from_position(shift) @ pose for name, pose in simulator.poses().items()}
    pictures, poses = iter([late]), simulator.poses
    monkeypatch.setattr(simulator, "poses", lambda: next(pictures, None) or poses())
    start_anew(hiding)
    for _ in range(3):
        sight_rightly(hiding)


@pytest.mark.parametrize(
    ("spot", "error", "cause"),
    [
        ((0.35, 2.0, 0.5), InputError, "outside the camera's view"),
        ((0.55, -0.2, 0.42), NoSolutionError, "out of reach"),
        ((0.37, 0.02, 0.39), NoSolutionError, "would touch"),
    ],
)
def test_a_hopeless_goal_moves_nothing(holding, spot, error, cause):
    before = holding.rig.simulator.read().setpoint.copy()
    with pytest.raises(error, match=cause):
        servo(holding, from_position(spot), position_only=True)
    assert np.array_equal(holding.rig.simulator.read().setpoint, before)


def test_the_arm_does_not_go_for_a_body_that_is_only_in_the_world_file():
    rig = SightedRig(WORLD, replace(WORLD, bodies=WORLD.bodies[:1]))
    before = rig.rig.simulator.read().setpoint.copy()
    with pytest.raises(NoSolutionError, match="'d6' is unseen"):
        pick(rig)
    assert np.array_equal(rig.rig.simulator.read().setpoint, before)
