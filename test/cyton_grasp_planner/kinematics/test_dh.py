from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.geometry.pose import from_rpy
from cyton_grasp_planner.kinematics.dh import DhRow, DhTable, from_dh, to_dh
from cyton_grasp_planner.kinematics.forward import link_pose
from cyton_grasp_planner.model.robot import Joint, Link, Robot

ALPHA = np.column_stack(
    [
        np.radians([0, 0, 0, 0, 0, -90, 0]),
        [0.115, 0, 0.1533, 0.0005, -0.1556, -0.0072, 0],
        [0, 0, 0, 0, 0, 0.0671, 0],
        np.radians([-90, 90, -90, -90, 90, -90, 0]),
    ]
)


def textbook_pose(table, values):
    pose = table.base_from_first
    for row, value in zip(table.rows, values, strict=True):
        theta, d = (row.theta, row.d + value) if row.prismatic else (row.theta + value, row.d)
        ct, st, ca, sa = np.cos(theta), np.sin(theta), np.cos(row.alpha), np.sin(row.alpha)
        pose = pose @ [
            [ct, -st * ca, st * sa, row.a * ct],
            [st, ct * ca, -ct * sa, row.a * st],
            [0, sa, ca, d],
            [0, 0, 0, 1],
        ]
    return pose @ table.last_from_tip


def random_chain(rng, style):
    """With square angles, neighbouring axes are often parallel, opposed, meeting or coincident."""
    joints = []
    for i in range(7):
        position, rpy, axis = rng.normal(size=(3, 3))
        if style != "skew":
            position *= rng.random(3) < 0.4
            rpy = rng.integers(-2, 3, 3) * (np.pi / 2 if style == "square" else style)
            axis = np.eye(3)[rng.integers(3)] * rng.choice([-1, 1])
        kind = rng.choice(["revolute", "revolute", "prismatic", "fixed"]) if i != 3 else "revolute"
        axis = tuple(axis / np.linalg.norm(axis))
        joints.append(Joint(f"j{i}", kind, str(i), str(i + 1), from_rpy(position, rpy), axis))
    return Robot("chain", tuple(Link(str(i)) for i in range(8)), tuple(joints))


@pytest.mark.parametrize("style", ["skew", "square", 1.5708, 1.5707963, 1.570796327])
def test_any_chain_moves_as_its_table_does(style):
    rng = np.random.default_rng(0)
    for _ in range(60):
        robot = random_chain(rng, style)
        table, values = to_dh(robot, "7"), rng.uniform(-2, 2, len(robot.driven))
        expected = link_pose(robot, values, "7")
        tolerance = 1e-10 if isinstance(style, str) else 1e-6
        assert_allclose(textbook_pose(table, values), expected, atol=tolerance)
        assert_allclose(link_pose(from_dh(table), values, "tip"), expected, atol=tolerance)


def test_the_alpha_has_its_published_table():
    table = to_dh(arm := load_robot("cyton_alpha"), "link7")
    assert_allclose([astuple(row)[1:5] for row in table.rows], ALPHA, atol=1e-12)
    assert_allclose(table.base_from_first, np.eye(4))
    assert_allclose(table.last_from_tip[:3, :3], [[0, 0, 1], [0, -1, 0], [1, 0, 0]], atol=1e-12)
    assert_allclose(from_dh(table).limits, arm.limits[:, :7])


def test_a_table_survives_the_trip_through_a_robot():
    rows = tuple(DhRow(f"j{i}", *row, prismatic=i == 2) for i, row in enumerate(ALPHA))
    again = to_dh(from_dh(DhTable(rows)), "tip").rows
    assert_allclose([astuple(r)[1:] for r in again], [astuple(r)[1:] for r in rows], atol=1e-12)


def test_a_link_that_nothing_moves_has_no_table():
    with pytest.raises(InputError, match="no joint moves link 'laser_top'"):
        to_dh(load_robot("pioneer"), "laser_top")
