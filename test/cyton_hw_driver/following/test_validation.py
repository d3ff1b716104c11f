import math

import pytest

from cyton_hw_driver.config.arm import load_arm
from cyton_hw_driver.following.goal import Code, Goal, GoalError, Tolerance, Waypoint
from cyton_hw_driver.following.validation import check_goal

ARM = load_arm()


def yaw(*points, **fields):
    return Goal(["wrist_yaw"], [Waypoint(*point) for point in points], **fields)


REFUSALS = [
    (yaw(), "no points"),
    (yaw((1, [])), "point 0: 0 positions for 1 joints"),
    (yaw((1, [0], [0, 0])), "2 velocities for 1 joints"),
    (yaw((1, [0]), (2, [math.nan]), (3, [0])), "point 1: wrist_yaw is nan"),
    (yaw((1, [-math.inf])), "wrist_yaw is -inf"),
    (yaw((1, [0], [math.nan]), (2, [0])), "velocities has nan for wrist_yaw"),
    (yaw((1, [0], [], [math.inf])), "accelerations has inf for wrist_yaw"),
    (yaw((9, [1.18])), "wrist_yaw is 1.18 rad, outside its limits [-1.1781, 1.1781] rad"),
    (yaw((99, [-30])), "Is it in degrees? -30 degrees is -0.5236 rad"),
    (Goal(["gripper"], [Waypoint(1, [16])]), "Is it in millimetres?"),
    (yaw((-1, [0])), "time_from_start is -1 s"),
    (yaw((math.nan, [0])), "time_from_start is nan"),
    (yaw((1, [0]), (1, [0])), "point 1: time_from_start is 1 s, which is not after"),
    (yaw((1, [0], [0.2])), "the last point's velocity must be 0"),
    (yaw((0, [0]), (0.5, [1])), "wrist_yaw would move at 2 rad/s, over its speed limit of 1"),
    (yaw((0, [0], [0]), (1, [1], [0])), "1.5 rad/s"),  # A cubic peaks at 3/2 of its mean speed,
    (yaw((0, [0], [0], [0]), (1, [1], [0], [0])), "1.875 rad/s"),  # and a quintic at 15/8.
    (yaw((0, [0], [3]), (9, [0], [0])), "point 0: wrist_yaw would move at 3 rad/s"),
    (yaw((9, [0], [0], [1e308])), "accelerations has 1e+308 for wrist_yaw"),
    (yaw((0, [1.1], [0.9]), (2, [1.1], [0])), "after point 0 the curve overshoots: wrist_yaw"),
    (yaw((1, [0]), goal_tolerance={"wrist_yaw": Tolerance(math.nan)}), "wrist_yaw is nan"),
]
BAD_NAMES = [
    (Goal([], [Waypoint(1, [])]), "no joint is named"),
    (Goal(["griper"], [Waypoint(1, [0])]), "unknown joint 'griper'. Did you mean 'gripper'?"),
    (Goal(["gripper"] * 2, [Waypoint(1, [0, 0])]), "gripper is named twice"),
    (yaw((1, [0]), path_tolerance={"knee": Tolerance(1)}), "path_tolerance: unknown joint 'knee'"),
]


@pytest.mark.parametrize(
    ("goal", "words", "code"),
    [(*case, Code.INVALID_GOAL) for case in REFUSALS]
    + [(*case, Code.INVALID_JOINTS) for case in BAD_NAMES]
    + [(yaw((60, [0]), delay=-5), "5.0 s old", Code.OLD_HEADER_TIMESTAMP)],
)
def test_a_refusal_names_its_cause(goal, words, code):
    with pytest.raises(GoalError) as refusal:
        check_goal(ARM, goal)
    assert words in str(refusal.value)
    assert refusal.value.code is code


def test_a_rounded_limit_full_speed_and_a_fresh_stamp_pass():
    points = [Waypoint(0, [0.0284, 0]), Waypoint(1.5708, [0, 1.5708])]
    trajectory = check_goal(ARM, Goal(["gripper", "elbow_roll"], points, delay=-0.05))
    assert trajectory.indices == [7, 2]


def test_derivatives_count_only_if_every_point_has_them():
    assert check_goal(ARM, yaw((1, [0], [0], [0]), (2, [0], [0]))).knots.shape == (2, 2, 1)
    assert check_goal(ARM, yaw((1, [0], [], [0]), (2, [0], [0], [0]))).knots.shape == (2, 1, 1)
