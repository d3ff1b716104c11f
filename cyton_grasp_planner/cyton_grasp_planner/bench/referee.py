"""The top ten grasps of four hands on each outside object, judged by an independent referee.

It takes about half an hour. CYTON_GRASP_BENCH_ONLY, a regular expression, keeps the pairs whose
"hand object" it matches.
"""

import functools
import importlib.util
import io
import json
import os
import re
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from cyton_grasp_planner import extras
from cyton_grasp_planner.bench.data import (
    HANDS,
    HOLD_TARGETS,
    data_dir,
    outside_hand,
    outside_objects,
)
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.output import progress
from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.grasping.grasp_file import plan_to_json
from cyton_grasp_planner.grasping.planner import plan_grasps
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.robot import Robot


def run() -> list[Figure]:
    """For each pair, how many hold, with the best epsilon; for each hand, the totals."""
    referee = load_referee(data_dir().parent / "referee.py")
    only = re.compile(os.environ.get("CYTON_GRASP_BENCH_ONLY", ""))
    figures = []
    for name in HANDS:
        hand, totals = outside_hand(name), {"judged": 0, "valid": 0, "held": 0}
        for label, units in outside_objects():
            if not only.search(f"{name} {label}"):
                continue
            path = data_dir() / "objects" / label
            verdict = _judge(referee, hand, path, load_body(path, units))
            about = "{valid} of {judged} valid, best epsilon {best_epsilon:.3f}".format(**verdict)
            figures.append(Figure(f"{name}, {label}: {about}", verdict["held"], "hold"))
            totals = {key: total + int(verdict[key]) for key, total in totals.items()}
        if totals["judged"]:
            valid, held = (100 * totals[key] / totals["judged"] for key in ("valid", "held"))
            figures.append(Figure(f"{name}: valid, of {totals['judged']}", valid, "%", target=100))
            figures.append(Figure(f"{name}: hold", held, "%", target=HOLD_TARGETS[name]))
    return figures


def load_referee(path: Path) -> Any:
    """The referee's script as a module, so that it reads each hand only once."""
    spec = importlib.util.spec_from_file_location("referee", path)
    if not (spec and spec.loader and path.is_file()):
        raise InputError(f"{path}: no such file")
    extras.require("convex", "the referee's hold test")
    module: Any = importlib.util.module_from_spec(spec)
    sys.modules["referee"] = module
    spec.loader.exec_module(module)
    module.Hand = functools.cache(module.Hand)
    return module


def _judge(referee: Any, hand: Robot, path: Path, body: Body) -> dict[str, float]:
    try:
        plan = plan_grasps(hand, body, friction=0.6, threads=1)
    except NoSolutionError:
        return {"judged": 0, "valid": 0, "held": 0, "best_epsilon": 0}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as grasps:
        json.dump(plan_to_json(plan, str(hand.source), hand.base_link, str(path), body), grasps)
        grasps.flush()
        words = [
            "referee",
            grasps.name,
            "--hand",
            str(hand.source),
            "--object",
            str(path),
            "--hold",
        ]
        with patch.object(sys, "argv", words), redirect_stdout(io.StringIO()) as output:
            referee.main()
    *verdicts, summary = output.getvalue().splitlines()
    faults = [line for line in verdicts if not line.endswith(("ok", "drops the object"))]
    progress(" ".join([hand.name, str(path.name), summary, *faults]))
    return dict(json.loads(summary))
