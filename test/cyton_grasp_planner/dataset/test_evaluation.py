"""Verdicts, marks, statistics and outputs, on our own recording and on another lab's."""

import csv
import json
import shutil
import sqlite3

import pytest
from scipy import stats

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.dataset import evaluation
from cyton_grasp_planner.dataset.bag import Bag
from cyton_grasp_planner.dataset.channels import Channel
from cyton_grasp_planner.dataset.decoding import known_types
from cyton_grasp_planner.dataset.statistics import compare, wilson
from cyton_grasp_planner.dataset.writing import BagWriter
from support.bags import (
    CREEP,
    EPOCH,
    LIFT,
    SAMPLE,
    SAMPLE_VERDICTS,
    bag_json,
    copy_sample,
    digest,
    gantry_flags,
    track_sample,
    write_gantry_bag,
)
from support.browser import chromium, needs_chromium

QUICK = "--no-replan"
OUTCOMES = ["held", "missed", "creeps", "falls", "hidden"]


def verdicts(result):
    return [(attempt["held"], attempt["source"]) for attempt in result["attempts"]]


BY_PHYSICS = [(held, "physics") for held in SAMPLE_VERDICTS]


def test_the_sample_is_judged_as_it_was_staged_and_the_same_each_time(capsys):
    before = digest(SAMPLE.parent)
    result = bag_json(capsys, "evaluate", SAMPLE)
    assert verdicts(result) == BY_PHYSICS
    held, taken, opened = result["attempts"]
    assert held["lift"] > 0.06 and held["slip"] < 0.005 and held["hold_test"]["held"]
    assert {contact["link"] for contact in held["contacts"]} == {"left_finger", "right_finger"}
    assert held["epsilon"] == pytest.approx(held["planned_epsilon"], rel=0.3)
    assert min(held["forces"]["left_finger"], held["forces"]["right_finger"]) > 0.1
    assert 0 < held["errors"]["real_sim"]["at_grasp"] < 0.02
    assert held["real_arm"]["measured"] is False and held["real_arm"]["calibration"]
    assert held["replanned"][0]["hold_test"]["held"]
    assert taken["epsilon"] == 0 and "closed on nothing" in taken["reason"]
    assert opened["epsilon"] > 0 and "fell after rising" in opened["reason"]
    assert bag_json(capsys, "evaluate", SAMPLE, "--fresh") == result
    assert digest(SAMPLE.parent) == before


def test_a_bag_with_no_definitions_or_no_announced_attempts_still_works(tmp_path, capsys):
    (file,) = Bag(copy_sample(tmp_path / "a", storage="sqlite3")).files
    with sqlite3.connect(file) as database:
        database.execute("DROP TABLE message_definitions")
    assert not any(channel.definition for channel in Bag(file).channels)
    copy_sample(tmp_path / "b", lambda channel: channel.topic != "/grasp_attempt")
    result = bag_json(capsys, "evaluate", tmp_path, QUICK, "--jobs", 1)
    # Nothing was near the fingers in the second, and in the third they let go on purpose.
    assert verdicts(result)[:4] == [*BY_PHYSICS, (True, "physics")]
    assert [attempt["body"] for attempt in result["attempts"][3:]] == ["d20", "d10"]


def test_without_evidence_the_verdict_is_unknown_until_the_operator_marks_it(tmp_path, capsys):
    path = copy_sample(tmp_path / "real", lambda channel: not channel.topic.startswith("/sim/"))
    result = bag_json(capsys, "evaluate", path, QUICK)
    assert verdicts(result) == [(None, None)] * 3
    assert [attempt["status"] for attempt in result["attempts"]] == ["ok"] * 3
    assert result["summary"]["all"][0]["rate"] is None

    before = digest(path)
    bag_json(capsys, "mark", path, "--attempt", 1, "--held")
    bag_json(capsys, "mark", path, "--dropped", "--note", "it rolled off")
    result = bag_json(capsys, "evaluate", path, QUICK)
    assert verdicts(result) == [(True, "operator"), (None, None), (False, "operator")]
    assert result["attempts"][2]["reason"] == "it rolled off"
    assert result["summary"]["all"][0]["rate"] == 0.5
    bag_json(capsys, "mark", path, "--clear")
    assert verdicts(bag_json(capsys, "evaluate", path, QUICK))[2] == (None, None)
    assert digest(path) == before

    assert main(["bag", "mark", str(path), "--attempt", "4", "--held"]) == 2
    marks = tmp_path / "real.marks.json"
    marks.write_text(json.dumps(json.loads(marks.read_text()) | {"version": 2}))
    assert main(["bag", "evaluate", str(path)]) == 2
    assert "real.marks.json: version 2 is unknown" in capsys.readouterr().err


def test_a_recorded_mark_outranks_physics_and_a_later_one_outranks_that(tmp_path, capsys):
    store, kind, marked = known_types(), "cyton_grasp_msgs/msg/GraspMark", False
    dropped = store.types[kind](store.types["builtin_interfaces/msg/Time"](0, 0), 2, "")
    with BagWriter(path := tmp_path / "b") as writer:
        for channel, time, data in Bag(SAMPLE).messages():
            writer.write(channel, time, data)
            if channel.topic == "/grasp_attempt" and not marked:
                marked, data = True, bytes(store.serialize_cdr(dropped, kind))
                writer.write(Channel("/grasp_mark", kind), time, data)
    result = bag_json(capsys, "evaluate", path, QUICK)
    assert verdicts(result) == [(False, "operator"), *BY_PHYSICS[1:]]
    assert "but by physics it stayed" in result["attempts"][0]["reason"]
    bag_json(capsys, "mark", path, "--attempt", 1, "--held")
    assert verdicts(bag_json(capsys, "evaluate", path, QUICK))[0] == (True, "operator")


@pytest.mark.parametrize("kind", ["scene", "pose", "tf"])
def test_a_tracker_gives_the_verdict_where_no_simulator_ran(tmp_path, capsys, kind):
    result = bag_json(capsys, "evaluate", track_sample(tmp_path / "b", kind), QUICK)
    assert verdicts(result) == [(held, "tracker") for held in SAMPLE_VERDICTS]
    held = result["attempts"][0]
    assert held["lift"] == pytest.approx(held["asked_lift"], abs=0.003) and held["epsilon"] > 0.1
    assert result["bags"][0]["problems"] == []


def test_an_idle_simulator_is_no_evidence(tmp_path, capsys):
    first = {}

    def freeze(topic, message):
        for name, field in (("/sim/joint_states", "position"), ("/sim/scene", "poses")):
            if topic == name:
                setattr(message, field, first.setdefault(name, getattr(message, field)))

    result = bag_json(capsys, "evaluate", copy_sample(tmp_path / "b", edit=freeze), QUICK)
    assert verdicts(result) == [(None, None)] * 3
    assert list(result["attempts"][0]["errors"]) == ["real_target"]


@pytest.mark.parametrize(
    "quirks",
    [
        {"split": True, "noise": 3e-4},
        {"stamp": lambda time: 0},
        {"stamp": lambda time: 7},
        {"stamp": lambda time: time - EPOCH + 5, "delay": 0.4},
        {"ros1": True},
    ],
    ids=["split", "unstamped", "stuck", "own clock, late", "ros1"],
)
def test_another_labs_bag_is_judged_from_joint_states_and_tf(tmp_path, capsys, quirks):
    path = write_gantry_bag(tmp_path / "lab.bag", OUTCOMES, **quirks)
    result = bag_json(capsys, "evaluate", path, *gantry_flags(tmp_path), QUICK)
    assert result["bags"][0]["problems"] == []
    tracked = [(held, "tracker") for held in (True, False, True, False)]
    assert verdicts(result) == [*tracked, (None, None)]
    held, missed, creeps, _, hidden = result["attempts"]
    within = 2e-4 + 4 * quirks.get("noise", 0)
    assert held["asked_lift"] == pytest.approx(LIFT)
    assert held["slip"] == pytest.approx(0, abs=within)
    assert creeps["slip"] == pytest.approx(CREEP, abs=within)
    assert missed["slip"] == pytest.approx(LIFT, abs=within)
    assert {contact["link"] for contact in held["contacts"]} == {"left", "right"}
    assert all(abs(c["position"][0]) == pytest.approx(0.015, abs=1e-3) for c in held["contacts"])
    assert held["epsilon"] > 0.05 and held["hold_test"]["held"]
    assert "lost from sight" in hidden["reason"]


def test_a_frame_that_is_absent_or_never_moves_is_no_evidence(tmp_path, capsys):
    path = write_gantry_bag(tmp_path / "lab", ["held"])
    for frame in ("", "nonesuch", "camera"):
        result = bag_json(capsys, "evaluate", path, *gantry_flags(tmp_path, frame), QUICK)
        assert verdicts(result) == [(None, None)]
        assert len(result["bags"][0]["problems"]) == bool(frame)


def test_a_stopped_run_goes_on_from_where_it_was(tmp_path, capsys, monkeypatch):
    shutil.copytree(SAMPLE, path := tmp_path / "b")
    measure, calls = evaluation.measure, []

    def interrupted(*arguments):
        calls.append(arguments[0].attempt.body)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return measure(*arguments)

    monkeypatch.setattr(evaluation, "measure", interrupted)
    assert main(["bag", "evaluate", str(path), QUICK]) == 130
    resumed = bag_json(capsys, "evaluate", path, QUICK)
    assert bag_json(capsys, "evaluate", path, QUICK) == resumed
    assert calls == ["d20", "d6", "d10", "d10"]
    assert bag_json(capsys, "evaluate", path, QUICK, "--fresh") == resumed

    (file,) = Bag(path).files
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    cut = bag_json(capsys, "evaluate", path, QUICK)
    assert len(cut["attempts"]) < 3 and "cut short" in cut["bags"][0]["problems"][0]


def test_a_folder_is_evaluated_in_parallel_by_day_and_past_a_bad_bag(tmp_path, capsys):
    shutil.copytree(SAMPLE, tmp_path / "week/a")
    with BagWriter(tmp_path / "week/later/b") as writer:
        for channel, time, data in Bag(SAMPLE).messages():
            writer.write(channel, time + 2 * 86400 * 10**9, data)
    (tmp_path / "week/c.mcap").write_text("not a bag")
    result = bag_json(capsys, "evaluate", tmp_path / "week", QUICK, "--jobs", 2)
    assert verdicts(result) == BY_PHYSICS * 2
    assert sum(bool(bag["error"]) for bag in result["bags"]) == 1
    assert [(day["held"], day["dropped"]) for day in result["summary"]["by_day"]] == [(1, 2)] * 2
    rates = {group["name"]: group["rate"] for group in result["summary"]["by_object"]}
    assert rates == {"d20": 1, "d6": 0, "d10": 0}
    assert bag_json(capsys, "evaluate", tmp_path / "week", QUICK, "--jobs", 1, "--fresh") == result


def test_two_planner_settings_are_compared_on_the_same_attempts(capsys):
    settings = ["--planner", "friction=0,steps=3000", "--compare", "default", "--trials", 2]
    comparison = bag_json(capsys, "evaluate", SAMPLE, *settings)["comparison"]
    assert [side["found"] for side in comparison["planners"]] == [0, 3]
    assert comparison["difference"] > 0.5 and comparison["p_value"] == 0.25


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--compare", "step=5"], "--compare: unknown setting 'step'. Did you mean 'steps'?"),
        (["--planner", "steps=1.5"], "steps must be a whole number"),
        (["--jobs", "0"], "--jobs must be from 1"),
        (["-o", "report.pdf"], "must end in .html, .csv or .json"),
        (["--robot", "cyton_alpha"], "need --world"),
        (["--world", "box_world", "--object-frame", "tag"], "as BODY=tag"),
    ],
)
def test_bad_options_are_named(capsys, words, cause):
    assert main(["bag", "evaluate", str(SAMPLE), *words]) == 2
    assert cause in capsys.readouterr().err


def test_the_statistics_agree_with_scipys():
    for held, count in [(0, 5), (1, 3), (19, 20), (20, 20)]:
        expected = stats.binomtest(held, count).proportion_ci(method="wilson")
        assert wilson(held, count) == pytest.approx(tuple(expected), abs=1e-6)
    first, second = [0.2, 0.5, 0.9, 1.0, 0.4, 0.1], [0.6, 0.7, 0.8, 1.0, 0.9, 0.5]
    plan = {"settings": "", "found": True, "epsilon": 0.1}
    pairs = zip(first, second, strict=True)
    found = compare(
        [{"replanned": [plan | {"hold_test": {"hold_rate": r}} for r in p]} for p in pairs]
    )
    interval = stats.ttest_rel(second, first).confidence_interval()
    assert found["interval"] == pytest.approx(tuple(interval), abs=1e-6)
    assert found["p_value"] == pytest.approx(stats.binomtest(4, 5).pvalue)


@needs_chromium
def test_names_stay_text_in_the_csv_and_in_a_browser(tmp_path, capsys):
    names = {"d20": '=1+1,"<b>x</b>"', "d6": "<script>document.title=1</script>", "d10": "$\\oops$"}

    def rename(topic, message):
        if topic == "/grasp_attempt":
            message.body = names[message.body]
        elif topic == "/sim/scene":
            message.names = [names.get(name, name) for name in message.names]
        elif topic == "/scene":
            for body in message.bodies:
                body.name = names.get(body.name, body.name)

    path = copy_sample(tmp_path / "<i>bag", edit=rename)
    outputs = ["-o", tmp_path / "r.html", "-o", tmp_path / "r.csv"]
    assert verdicts(bag_json(capsys, "evaluate", path, QUICK, *outputs)) == BY_PHYSICS
    with open(tmp_path / "r.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["body"] for row in rows] == ["'" + names["d20"], names["d6"], names["d10"]]
    assert [row["held"] for row in rows] == ["true", "false", "false"]

    with chromium() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert set(names.values()) <= set(page.locator("td").all_inner_texts())
        assert page.locator("script, b, i").count() == 0 and page.title() == "Grasp evaluation"
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 4 and all(widths)
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
