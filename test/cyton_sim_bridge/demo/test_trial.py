import numpy as np
import pytest

from cyton_sim_bridge.demo.trial import Reading, judge


def hold(*heights, at_target=True):
    return [Reading(height, np.array([[0.001], [-height / 100]]), at_target) for height in heights]


def test_the_worst_moment_of_the_hold_is_reported():
    trial = judge("d6", 0.4, hold(0.48, 0.46, 0.47))
    assert (trial.picked, trial.failure) == (True, "")
    assert (trial.lift, trial.max_mirror_error) == pytest.approx((0.06, 0.0048))


def test_a_body_that_slips_is_not_picked_whatever_the_planner_says():
    trial = judge("d6", 0.4, hold(0.48, 0.449, 0.48))
    assert not trial.picked
    assert "49 mm" in trial.failure


def test_a_failed_motion_is_not_a_pick():
    trial = judge("d6", 0.4, hold(0.48), "stopped")
    assert (trial.picked, trial.failure) == (False, "stopped")


def test_an_arm_that_ends_off_target_fails_the_trial():
    trial = judge("d6", 0.4, hold(0.48) + hold(0.48, at_target=False))
    assert (trial.picked, trial.within_tolerance) == (True, False)
    assert "tolerance" in trial.failure
