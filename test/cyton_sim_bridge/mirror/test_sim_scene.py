"""How the scene takes the simulator's robots. Its bodies are in test_simulator_controls.py."""

from dataclasses import replace

import pytest

from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.geometry import pose
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.scene import Held
from cyton_sim_bridge.mirror.scene import Scene
from cyton_sim_bridge.mirror.sim_scene import SimScene

WORLD, THEIRS = load_world("box_world"), load_world("box_world")
BASE, ARM = THEIRS.robots
HAND = PlacedRobot("hand", load_robot("three_finger_hand"))
AWAY = pose.from_position((-1, 0, 0))


def followed(robots, bases=None, tracked=(), scene=Scene(WORLD), bodies=THEIRS.bodies):  # noqa: B008
    sim = SimScene(WORLD)
    scene = sim.hear_world(scene, World(robots, bodies))
    sim.hear_motion(bases or {}, {})
    return sim.with_robots(scene, tracked, simulated=True)


def test_the_same_world_or_a_tracked_base_changes_nothing():
    scene = Scene(WORLD)
    assert followed((BASE, ARM), {"base": pose.from_position((1e-5, 0, 0))}, scene=scene) is scene
    assert followed((BASE, ARM), {"base": AWAY}, ["base"], scene) is scene


@pytest.mark.parametrize(
    ("robots", "in_scene", "marked"),
    [
        ((replace(BASE, parent_from_base=AWAY), ARM), ["base", "arm"], ("arm", "base")),
        ((BASE, replace(ARM, mount=None)), ["base", "arm"], ("arm",)),
        ((BASE, ARM, HAND), ["base", "arm", "hand"], ("hand",)),
        ((BASE, ARM, replace(HAND, mount=("arm", "link7"))), ["base", "arm"], ("hand",)),
    ],
)
def test_what_differs_from_the_file_is_marked(robots, in_scene, marked):
    scene = followed(robots)
    assert [placed.name for placed in scene.world.robots] == in_scene
    assert scene.simulated_only == marked and scene.world.arm.robot is WORLD.arm.robot


def test_a_held_body_that_is_removed_leaves_the_hand():
    scene = followed((BASE, ARM), scene=Scene(WORLD, Held("d20", AWAY)), bodies=THEIRS.bodies[:-1])
    assert scene.held is None and len(scene.world.bodies) == 6
