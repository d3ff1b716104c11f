"""A missing extra is named, or installed by `./run`."""

import importlib
import sys

import pytest

from cyton_grasp_planner import extras


@pytest.fixture(autouse=True)
def _an_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(extras.EXTRAS, "heavy", ("heavy_library",))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("CYTON_GRASP_RUN", raising=False)


def test_the_error_names_the_work_and_the_extra():
    with pytest.raises(extras.MissingExtraError, match=r"lifting needs .*install heavy_library"):
        extras.require("heavy", "lifting")


def test_importing_the_database_without_its_libraries_names_the_extra(monkeypatch):
    for name in ("database", "dataset.database.query"):
        monkeypatch.delitem(sys.modules, f"cyton_grasp_planner.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(ModuleNotFoundError, match="run install db"):
        importlib.import_module("cyton_grasp_planner.database")


def test_under_run_it_is_installed_once_and_stdout_stays_clean(tmp_path, monkeypatch, capfd):
    run = tmp_path / "run"
    run.write_text(f'#!/bin/sh\necho "$@" | tee -a "{tmp_path}/heavy_library.py"\n')
    run.chmod(0o755)
    monkeypatch.setenv("CYTON_GRASP_RUN", str(run))
    for _ in range(2):
        extras.require("heavy", "lifting")
    assert (tmp_path / "heavy_library.py").read_text() == "install heavy\n"
    assert capfd.readouterr().out == ""
