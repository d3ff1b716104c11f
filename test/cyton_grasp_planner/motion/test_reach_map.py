import json
import math

import numpy as np
import pytest

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.robot import Joint, Link, Robot
from cyton_grasp_planner.model.shapes import Shape, Sphere
from cyton_grasp_planner.model.world import PlacedRobot, World
from cyton_grasp_planner.motion.reach_map import Deftness, reach_map
from support.arms import with_box

TILT = 1.2


def gantry():
    """Three slides of +-0.2 m, and a ball whose Z axis stays within TILT of up."""
    x, y, z = map(tuple, np.eye(3))
    moves = [("prismatic", axis, 0.2) for axis in (x, y, z)]
    moves += [("revolute", z, math.inf), ("revolute", y, TILT), ("revolute", z, math.inf)]
    joints = tuple(
        Joint(f"j{i}", kind, f"l{i}", f"l{i + 1}", axis=axis, lower=-limit, upper=limit)
        for i, (kind, axis, limit) in enumerate(moves)
    )
    links = (*(Link(f"l{i}") for i in range(6)), Link("l6", (Shape(Sphere(0.02)),)))
    return World((PlacedRobot("arm", Robot("gantry", links, joints), from_position((1, 0, 0))),))


def test_the_share_is_the_solid_angle_that_the_wrist_allows():
    shares = Deftness(gantry(), 400, downward=False).at([(1.1, 0.1, -0.15), (1.21, 0, 0)])
    assert shares == pytest.approx([(1 - math.cos(TILT)) / 2, 0], abs=0.02)
    assert not Deftness(gantry(), 50, downward=True).at([(1, 0, 0)]).any()


def test_the_map_fills_the_workspace_but_for_what_is_fixed_in_it():
    world = with_box(gantry(), "wall", (0.1, 1, 1), (1.09, 0, 0))
    world = with_box(world, "loose", (0.05,) * 3, (0.91, 0, 0), fixed=False)
    found = reach_map(world, spacing=0.09, orientations=12)
    steps = 0.09 * np.arange(-2, 3)
    wanted = {(1 + x, y, z) for x in np.delete(steps, 3) for y in steps for z in steps}
    assert {*map(tuple, found.points.round(9))} == {*map(tuple, np.round(list(wanted), 9))}
    level = reach_map(world, height=0.1, spacing=0.09, orientations=12, collisions=False)
    assert len(level.points) == 25 and (level.points[:, 2] == 0.1).all()


@pytest.mark.parametrize(
    "options",
    [{"spacing": 1e-4}, {"spacing": math.nan}, {"height": math.inf}, {"orientations": 0}],
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        reach_map(gantry(), **options)


def test_the_command_finds_the_alphas_ring(tmp_path, capsys):
    words = ["reach", "box_world", "--height", "0.42", "--downward", "--spacing", "0.07"]
    assert main([*words, "--json", "-o", str(tmp_path / "map.csv")]) == 0
    result = json.loads(capsys.readouterr().out)
    x, y, _ = result["points"][np.argmax(result["shares"])]
    assert 0.3 < math.hypot(x - 0.03, y) < 0.4
    table = np.loadtxt(tmp_path / "map.csv", delimiter=",", skiprows=1)
    assert table[:, :3].tolist() == result["points"] and table[:, 3].tolist() == result["shares"]
    assert main(words) == 0 and "#" in capsys.readouterr().out
    assert main(["reach", "box_world", "--at=2,0,0"]) == 1
    assert main(["reach", "box_world", "--at=2,0"]) == main(["reach", "d6"]) == 2
