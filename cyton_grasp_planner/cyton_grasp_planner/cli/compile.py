"""Compile the inner loops now, so that no later command or node has to.

They are kept in ~/.cache/cyton-grasp, or where CYTON_GRASP_CACHE says. `./run` does this at set-up.

Example:
  cyton-grasp compile
"""

import argparse
import contextlib
import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cyton_grasp_planner.cli.output import waiting
from cyton_grasp_planner.errors import CytonGraspError

# Each module has a `warm_up`. The slowest come first, and last those that they partly compile.
_STAGES = {
    "the grasp planner": "grasping.warm_up",
    "motion planning": "motion.move",
    "the stack of tasks": "ik.stack",
    "GraspIt!'s hands": "grasping.warm_up_graspit",
    "contact forces": "wrench.efficiency",
    "collision queries": "collision.continuous",
    "signed distances": "collision.signed",
    "the simulator": "physics.warm_up",
    "inverse kinematics": "ik.solver",
    "loads on the arm": "motion.load",
    "grasp quality": "wrench.quality",
}
_CAMERA_STAGES = {
    "the tracker": "perception.tracking.warm_up",
    "the simulated cameras": "perception.rendering",
}
_MOST_AT_ONCE = 4  # Each takes about 600 MB.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    """Compile everything."""
    compile_missing(cameras=True)
    return 0


def compile_missing(*, cameras: bool = False) -> None:
    """Compile what is not yet cached, on several cores; tracking too if there are `cameras`."""
    stages = _STAGES | _CAMERA_STAGES if cameras else _STAGES
    missing = {name: module for name, module in stages.items() if not _receipt(module).exists()}
    pool = ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), _MOST_AT_ONCE))
    try:
        jobs = {name: pool.submit(_compile, module) for name, module in missing.items()}
        for number, (name, job) in enumerate(jobs.items(), 1):
            with waiting(f"[{number}/{len(jobs)}] Compiling {name}", after=1.5):
                job.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _receipt(module: str) -> Path:
    """The file that says a stage is cached, for these sources and this processor."""
    from llvmlite import binding

    from cyton_grasp_planner import jit

    source = Path(jit.__file__).parent.joinpath(*module.split(".")).with_suffix(".py")
    machine = sys.version + binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    digest = hashlib.sha256((jit.source_key(source) + machine).encode()).hexdigest()[:20]
    return jit.cache_dir() / "kernels" / f"{module}-{digest}.done"


def _compile(module: str) -> None:
    program = f"from cyton_grasp_planner.{module} import warm_up; warm_up()"
    ended = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True)
    if ended.returncode:
        raise CytonGraspError(f"compiling {module} failed:\n{ended.stderr[-2000:]}")
    with contextlib.suppress(OSError):
        _receipt(module).touch()
