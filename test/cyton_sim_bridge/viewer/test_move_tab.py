"""The motion preview and the reachability map, without ROS."""

import numpy as np
import pytest

from cyton_grasp_planner.formats.load import load_world
from cyton_sim_bridge.viewer.offline import Offline
from cyton_sim_bridge.viewer.workbench import Workbench
from support.workbench import User

COMPILING = 600  # [s] A first run may have to compile the kernels.


@pytest.fixture(scope="module")
def served():
    with Workbench(Offline(load_world("box_world"))) as bench, User(bench.address) as user:
        yield user, bench.page


def test_the_brightest_dots_lie_in_the_ring_where_the_dice_are(served):
    user, page = served
    user.set("Body", "d6")
    user.read(r"d6: \d+ ×")
    user.press("Show reach")
    user.read("share of the orientations", COMPILING)
    user.wait(lambda: page.canvas.layers.get("reach"))
    x, y, z = page.canvas.layers["reach"][-1].shapes[0].mesh.vertices.T
    assert 0.32 < np.median(np.hypot(x - 0.03, y)) < 0.38 and np.ptp(z) < 0.02
    user.press("Hide reach")
    user.wait(lambda: not user.drawn("reach"))


def test_a_ghost_plays_the_move_to_the_sliders(served):
    user, page = served
    user.press("Preview")
    user.read("the goal is the start")
    user.set("shoulder_roll", 0.0)
    user.wait(lambda: page.now.world.arm.joints.get("shoulder_roll") == 0)
    user.press("Preview")
    user.read(r"s, proved clear", COMPILING)
    user.wait(lambda: user.drawn("preview") and page.canvas.layers.get("preview"))

    def apart():
        ghost, arm = (page.canvas.layers[name][-1].world_from_part for name in ("preview", "arm"))
        return np.abs(ghost - arm).max()

    user.wait(lambda: apart() > 0.1)
    user.wait(lambda: apart() < 1e-3)
