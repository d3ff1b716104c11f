import pytest

from cyton_grasp_planner.dataset import saved


@pytest.fixture(autouse=True)
def _own_saved_results(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("saved")
    monkeypatch.setattr(saved, "cache_dir", lambda: folder)
