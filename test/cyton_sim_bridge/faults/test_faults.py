"""A quick subset of the `faults` benchmark, and proof that its judge can fail."""

import pytest

from cyton_hw_driver.following.goal import Code, Outcome
from cyton_hw_driver.following.motion import Motion
from cyton_hw_driver.hardware.governor import Governor
from cyton_hw_driver.hardware.servo import Servo
from cyton_hw_driver.ssc32.backend import Ssc32Backend
from cyton_sim_bridge.faults.processes import run_process_trials
from cyton_sim_bridge.faults.trial import CASES, run_trial


@pytest.mark.parametrize("seed", range(4 * len(CASES)))
def test_a_seeded_fault(seed):
    verdict = run_trial(seed)
    assert not verdict.problems, verdict.name
    assert verdict.unnoticed <= 0.1001


@pytest.mark.parametrize("arm", ["cyton_alpha", "cyton_gamma_1500"])
def test_a_node_that_is_killed_and_one_that_is_unplugged(arm):
    killed, unplugged = run_process_trials(arm, range(2))
    assert not killed.problems + unplugged.problems
    assert unplugged.latched


def leap(governor, _now, _gap):
    governor.command = governor.setpoint.copy()


@pytest.mark.parametrize(
    ("owner", "name", "bug", "words"),
    [
        (Motion, "judge", lambda *_, **__: Outcome(Code.SUCCESSFUL), "never arrived"),
        (Motion, "judge", lambda *_, **__: None, "never ended"),
        (Servo, "max_speed", 5000, "was sent at"),
        (Servo, "count", lambda *_: 2450, "past a limit"),
        (Ssc32Backend, "_take_report", lambda *_: None, "no fault was latched"),
    ],
)
def test_the_judge_catches_a_broken_driver(monkeypatch, owner, name, bug, words):
    monkeypatch.setattr(owner, name, bug)
    seeds = range(4, 6 * len(CASES), 8)
    assert any(words in problem for seed in seeds for problem in run_trial(seed).problems)


def test_the_judge_catches_a_driver_without_an_acceleration_limit(monkeypatch):
    monkeypatch.setattr(Governor, "step", leap)
    problems = (problem for seed in range(8, 200, 16) for problem in run_trial(seed).problems)
    assert any("gathered speed" in problem for problem in problems)
