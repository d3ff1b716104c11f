"""How preparing, planning and memory grow with ten times the faces."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import trimesh

from cyton_grasp_planner.bench.data import HANDS, data_dir
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.bench.planner import measure_command
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.geometry.mesh import Mesh


def run() -> list[Figure]:
    """Plan on a scan and on the same scan subdivided, each as a whole command."""
    mesh = load_body(data_dir() / "objects/ycb/mustard_bottle.obj").mesh
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "small.stl"), Path(folder, "large.stl")
        trimesh.Trimesh(mesh.vertices, mesh.faces).export(paths[0])
        _tenfold(mesh).export(paths[1])
        for hand in ("Barrett", "Panda"):
            small, large = (_measure(hand, path) for path in paths)
            name = f"{hand}, 160,000 faces against 16,000"
            figures += [
                Figure(f"{name}: preparing", large[0] / small[0], "x", False, target=12),
                Figure(f"{name}: planning", large[1] / small[1], "x", False, target=2),
                Figure(f"{hand}, 160,000 faces: peak memory", large[2], "MB", False, target=1500),
            ]
    return figures


def _tenfold(mesh: Mesh) -> trimesh.Trimesh:
    """Split every face in four, and then half of those in four again."""
    vertices, faces = trimesh.remesh.subdivide(np.array(mesh.vertices), np.array(mesh.faces))
    chosen = np.argsort(-Mesh(vertices, faces).areas)[: len(faces) // 2]
    return trimesh.Trimesh(*trimesh.remesh.subdivide(vertices, faces, chosen), process=False)


def _measure(hand: str, path: Path) -> tuple[float, float, float]:
    """CPU seconds of preparing and of planning, and peak megabytes."""
    model, base_link = HANDS[hand]
    command = [sys.executable, "-m", "cyton_grasp_planner.cli.main", "plan", str(path), "--json"]
    command += ["--hand", str(data_dir() / "robots" / model), "--threads", "1"]
    command += ["--base-link", base_link] if base_link else []
    with tempfile.TemporaryFile() as output:
        megabytes = measure_command(command, output)[1]
        output.seek(0)
        seconds = json.load(output)["cpu_seconds"]
    return seconds["prepare"], seconds["plan"], megabytes
