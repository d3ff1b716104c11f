"""Compile the inner loops now, so that no later command or node has to.

They are kept in ~/.cache/cyton-grasp, or where CYTON_GRASP_CACHE says. `./run` does this at set-up.
"""

import argparse
from importlib import import_module

from cyton_grasp_planner.cli.output import waiting

_STAGES = {
    "grasp quality": "wrench.quality",
    "the grasp planner": "grasping.warm_up",
    "inverse kinematics": "ik.solver",
    "motion planning": "motion.planner",
    "collision queries": "collision.continuous",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    """Compile what is not yet cached."""
    for number, (name, module) in enumerate(_STAGES.items(), 1):
        warm_up = import_module(f"cyton_grasp_planner.{module}").warm_up
        stage = f"[{number}/{len(_STAGES)}] Compiling or loading {name}"
        with waiting(stage, after=1.5):
            warm_up()
    return 0
