"""Compiles the planner's kernels, or loads them from the cache, ahead of the first real call."""

from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.grasping.evaluate import evaluate_grasp
from cyton_grasp_planner.grasping.planner import plan_grasps
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Joint, Link, Mimic, Robot
from cyton_grasp_planner.model.shapes import Box, Shape

CUBE = Body("cube", (Shape(Box((0.02, 0.02, 0.02))),))


def tongs() -> Robot:
    """The least of grippers."""
    finger = Box((0.005, 0.02, 0.04))
    return Robot(
        "tongs",
        (
            Link("palm", (Shape(Box((0.06, 0.02, 0.01))),)),
            Link("left", (Shape(finger, from_position([0.003, 0, 0.026])),)),
            Link("right", (Shape(finger, from_position([-0.003, 0, 0.026])),)),
        ),
        (
            Joint("left", "prismatic", "palm", "left", lower=0.0, upper=0.02),
            Joint("right", "prismatic", "palm", "right", mimic=Mimic("left", -1.0)),
        ),
    )


def warm_up_planning() -> None:
    """Those that `plan_grasps` needs."""
    plan_grasps(tongs(), CUBE, count=1, steps=600, threads=1)


def warm_up() -> None:
    """All of them: planning and evaluation."""
    warm_up_planning()
    evaluate_grasp(tongs(), CUBE, from_position([0, 0, -0.03]))
