"""Compiles the kernels for GraspIt!'s hands, energies and autograsp, or loads them."""

from contextlib import suppress

from cyton_grasp_planner.errors import NoSolutionError
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.grasping import autograsp
from cyton_grasp_planner.grasping.enveloping import Enveloper
from cyton_grasp_planner.grasping.planner import plan_grasps
from cyton_grasp_planner.grasping.setting import Setting
from cyton_grasp_planner.grasping.virtual import graspit_energy
from cyton_grasp_planner.grasping.warm_up import CUBE, tongs


def warm_up() -> None:
    """All of them. Each is otherwise compiled when it is first needed."""
    autograsp.warm_up()
    setting = Setting.prepare(tongs(), CUBE, (), None, 0.0)
    Enveloper.of(setting.hand, CUBE, setting.problem)
    with suppress(NoSolutionError):
        plan_grasps(setting.robot, CUBE, count=1, steps=600, threads=1, energy="contact")
    graspit_energy(setting.robot, CUBE, from_position([0, 0, -0.03]), [0.02])
