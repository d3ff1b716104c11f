from dataclasses import replace

import numpy as np
import pytest

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.geometry.pose import from_position, to_rpy, transform_points
from cyton_grasp_planner.motion.placement import random_placement
from support.arms import box_world, with_box


def test_a_die_lands_on_the_table_in_the_ring_clear_of_the_others():
    world = box_world()
    poses = np.array([random_placement(world, "d12", seed) for seed in range(10)])
    others = [b.world_from_body[:3, 3] for b in world.bodies if b.name not in ("d12", "table")]
    for pose in poses:
        corners = transform_points(pose, world.body("d12").body.mesh.vertices)
        assert corners[:, 2].min() == pytest.approx(0.4, abs=1e-4)
        assert (np.abs(corners[:, :2] - [0.5, 0]) < [0.275, 0.325]).all()
        assert 0.3 < np.hypot(pose[0, 3] - 0.03, pose[1, 3]) < 0.39
        assert np.linalg.norm(others - pose[:3, 3], axis=1).min() > 0.04
    assert np.ptp(poses[:, 1, 3]) > 0.3
    assert np.ptp([to_rpy(pose)[2] for pose in poses]) > np.pi
    assert np.array_equal(poses[3], random_placement(world, "d12", 3))


def test_the_ring_comes_from_the_arm_and_not_from_where_the_body_was():
    world = box_world().with_body_at("d6", from_position((0.7, 0.2, 0.408)))
    x, y, _ = random_placement(world, "d6", 0)[:3, 3]
    assert 0.3 < np.hypot(x - 0.03, y) < 0.39


def test_what_cannot_be_placed_says_why():
    world = box_world()
    with pytest.raises(InputError, match="fixed"):
        random_placement(world, "table", 0)
    with pytest.raises(InputError, match="rests on nothing"):
        random_placement(world.with_body_at("d6", from_position((0.3, 0, 0.6))), "d6", 0)
    alone = replace(world, bodies=(world.body("d6"),))
    distant = with_box(alone, "stool", (0.2, 0.2, 0.4), (1, 0, 0.2))
    with pytest.raises(NoSolutionError, match="off the support"):
        random_placement(distant.with_body_at("d6", from_position((1, 0, 0.408))), "d6", 0)
