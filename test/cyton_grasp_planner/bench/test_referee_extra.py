"""The referee's hold test needs CoACD, which a plain install lacks."""

import sys

from cyton_grasp_planner.bench.data import DATA_VARIABLE
from cyton_grasp_planner.cli.main import main


def test_without_coacd_the_benchmark_names_the_extra(tmp_path, monkeypatch, capsys):
    (tmp_path / "data/objects/ycb").mkdir(parents=True)
    (tmp_path / "referee.py").write_text("import coacd\n")
    monkeypatch.setenv(DATA_VARIABLE, str(tmp_path / "data"))
    monkeypatch.delenv("CYTON_GRASP_RUN", raising=False)
    monkeypatch.setitem(sys.modules, "coacd", None)
    assert main(["bench", "referee"]) == 2
    assert "the referee's hold test needs the 'convex' extra" in capsys.readouterr().err
