"""Builds give the same rows however they are run, stopped and resumed."""

import os
import signal
from dataclasses import replace

import psutil
import pytest
from distributed import Client

from cyton_grasp_planner.bench.database_workers import loopback_cluster
from cyton_grasp_planner.dataset.database.build import build
from cyton_grasp_planner.dataset.database.models import Named
from cyton_grasp_planner.dataset.database.store import Database
from cyton_grasp_planner.dataset.database.workers import dask_workers, local_workers
from cyton_grasp_planner.errors import NoSolutionError
from support.database import QUICK, build_here, json_of, refusal, rows_of, write_box
from support.processes import CYTON_GRASP, Process, assert_all_end, descendants

OBJECTS, SEEDS = ("d6", "d8"), 6


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    build_here(folder := tmp_path_factory.mktemp("db"), OBJECTS, seeds=SEEDS)
    assert len(rows := rows_of(folder)) == len(OBJECTS) * SEEDS * QUICK.count
    return rows


def test_a_killed_build_goes_on_and_a_second_writer_is_refused(tmp_path, capsys, expected):
    words = ["db", "build", tmp_path, "--hands", "cyton_gripper", "--objects", *OBJECTS]
    words += ["--steps", QUICK.steps, "--count", QUICK.count, "--seeds", SEEDS, "--workers", 1]
    with Process(CYTON_GRASP, *words) as builder:
        builder.wait_for_output("[2/12")
        builder.popen.send_signal(signal.SIGSTOP)
        assert "another process is writing" in refusal(capsys, *words)
        workers = descendants(builder)
        builder.stop(signal.SIGKILL)
    assert_all_end(workers)
    tally = build_here(tmp_path, OBJECTS, seeds=SEEDS)
    assert tally.earlier >= 2 and tally.earlier + tally.stored == 12
    assert rows_of(tmp_path) == expected
    again = json_of(capsys, *words)
    assert (again["earlier"], again["grasps"], again["total_grasps"]) == (12, 0, len(expected))


def test_a_dask_cluster_gives_the_same_rows_though_a_worker_is_killed(tmp_path, expected):
    with loopback_cluster(2) as cluster, Client(cluster) as client:
        pids = list(client.run(os.getpid).values())
        for pid in (os.getpid(), *pids):
            ports = [c for c in psutil.Process(pid).net_connections() if c.status == "LISTEN"]
            assert {each.laddr.ip for each in ports} == {"127.0.0.1"}

        def kill_one(line):
            if line.startswith("[1/"):
                os.kill(pids[0], signal.SIGKILL)

        with dask_workers(cluster.scheduler_address) as workers:
            models = [Named("cyton_gripper")], [Named(name) for name in OBJECTS]
            build(tmp_path, *models, workers, seeds=SEEDS, settings=QUICK, tell=kill_one)
        assert pids[0] not in client.run(os.getpid).values()
    assert rows_of(tmp_path) == expected


def test_a_local_worker_that_dies_is_replaced():
    with local_workers(1) as workers:
        with pytest.raises(NoSolutionError, match="its worker died 3 times"):
            workers.submit(signal.raise_signal, signal.SIGKILL).result()
        assert workers.submit(abs, -2).result() == 2


def test_bad_objects_are_recorded_and_tried_again(tmp_path):
    (broken := tmp_path / "broken.obj").write_text("v 0 0 0\nf 1 2 3\n")
    objects = [broken, write_box(tmp_path / "crate.obj", 0.3, 0.3, 0.3), "d6", "d6"]
    tally = build_here(tmp_path / "db", objects)
    assert (tally.jobs, tally.stored, tally.skipped) == (3, 1, 2)
    causes = {p["object"]: p["cause"] for p in Database(tmp_path / "db").problems()}
    assert "broken.obj" in causes["broken.obj"] and "too wide" in causes["crate.obj"]
    write_box(broken, 0.01, 0.01, 0.01)
    tally = build_here(tmp_path / "db", objects)
    assert (tally.earlier, tally.stored, tally.skipped) == (2, 1, 0)
    assert [p["object"] for p in Database(tmp_path / "db").problems()] == ["crate.obj"]


def test_other_settings_add_no_grasp_twice(tmp_path):
    for count in (2, 3):
        build_here(tmp_path, ["d6"], settings=replace(QUICK, count=count))
    assert len({row["id"] for row in rows_of(tmp_path)}) == len(rows_of(tmp_path)) == 3


def test_files_of_one_name_stay_apart(tmp_path, capsys):
    first = write_box(tmp_path / "a/scan.obj", 0.01, 0.01, 0.01)
    second = write_box(tmp_path / "b/scan.obj", 12, 12, 12)
    build_here(tmp_path / "db", [first, f"{second}@mm"])

    def found(name):
        rows = json_of(capsys, "db", "query", tmp_path / "db", "--object", name)["grasps"]
        return {row["object"] for row in rows}

    assert found(second) == {"b/scan.obj"} and found("scan") == {"a/scan.obj", "b/scan.obj"}


@pytest.mark.parametrize("action", ["query", "train"])
def test_an_output_replaces_no_part_of_the_database_and_no_model(tmp_path, capsys, action):
    bar, folder = write_box(tmp_path / "bar.obj", 0.012, 0.012, 0.1), tmp_path / "db"
    build_here(folder, [bar])
    (link := tmp_path / "link").symlink_to(folder)
    for file in (bar, link / "database.json", *folder.glob("*s/**/*.*")):
        before = file.read_bytes()
        assert "name another file" in refusal(capsys, "db", action, folder, "-o", file)
        assert file.read_bytes() == before


def test_shake_repeats_the_labels_of_an_export(tmp_path, capsys):
    bar, folder = write_box(tmp_path / "bar.obj", 0.012, 0.012, 0.1), tmp_path / "db"
    build_here(folder, [bar, "d6"], settings=replace(QUICK, count=8, friction=0.1))
    output = ["-o", tmp_path / "bar.json"]
    assert "--export" in refusal(capsys, "db", "query", folder, *output)
    assert "nothing" in refusal(capsys, "db", "query", folder, "--min-epsilon", 9, *output, code=1)
    json_of(capsys, "db", "query", folder, "--object", "bar", *output)
    rows = [row for row in rows_of(folder) if row["object"] == "bar.obj"]
    assert {row["held"] for row in rows} == {True, False}
    shaken = json_of(capsys, "shake", output[1])["grasps"]
    assert [(g["held"], g["drift"]) for g in shaken] == [(r["held"], r["drift"]) for r in rows]

    bar.unlink()  # The database has its own copy.
    files = json_of(capsys, "db", "query", folder, "--export", tmp_path / "out")["files"]
    assert [file["object"] for file in files] == ["bar.obj", "d6"]
    assert json_of(capsys, "shake", files[0]["file"], "--top", 1)["grasps"][0]["held"]


def test_exported_files_keep_the_letters_of_any_script(tmp_path, capsys):
    names = ["café 1", "Café_1", "コップ", "𠮷" * 50]
    boxes = [write_box(tmp_path / f"{name}.obj", 0.02, 0.02, 0.02) for name in names]
    build_here(tmp_path / "db", boxes)
    json_of(capsys, "db", "query", tmp_path / "db", "--export", tmp_path / "out")
    *stems, longest = sorted(path.stem for path in (tmp_path / "out").iterdir())
    endings = ["Café_1_obj", "café_1_obj_2", "コップ_obj"]
    assert stems == [f"cyton_gripper--{ending}" for ending in endings]
    assert longest == f"cyton_gripper--{'𠮷' * 36}_obj"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--hands", "no_such_hand"], "unknown robot"),
        (["--seeds", 0], "seeds must be"),
        (["--steps", 0], "steps must be"),
        (["--friction", "nan"], "friction must be"),
        (["--workers", 0], "workers must be"),
    ],
)
def test_bad_arguments_make_nothing(tmp_path, capsys, flags, cause):
    words = ["db", "build", tmp_path / "db", "--hands", "cyton_gripper", "--objects", "d6"]
    assert cause in refusal(capsys, *words, *flags)
    assert not (tmp_path / "db").exists()
