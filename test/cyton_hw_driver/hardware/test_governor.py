import numpy as np
import pytest

from cyton_hw_driver.config.arm import load_arm
from cyton_hw_driver.hardware.governor import Governor

ARM = load_arm()
LOWER, UPPER, SPEED, ACCELERATION = np.array(
    [(j.lower, j.upper, j.max_speed, j.max_acceleration) for j in ARM.joints]
).T


def test_no_setpoint_or_preview_makes_it_pass_a_limit():
    rng = np.random.default_rng(0)
    governor, now, velocity = Governor(ARM), 0.0, np.zeros(8)
    governor.aim(np.clip(ARM.rest - 0.5, LOWER, UPPER), now)
    governor.step(now, 1)
    velocity, top = (governor.command - ARM.rest) / 0.02, 0.0
    for _ in range(3000):
        if rng.random() < 0.05:
            governor.aim(np.clip(rng.uniform(2 * LOWER - 0.01, 2 * UPPER), LOWER, UPPER), now)
            governor.preview(rng.normal(size=8) * SPEED * 3, rng.normal(size=8) * SPEED)
        before, span = governor.command.copy(), rng.uniform(0.002, 0.02)
        now += span
        governor.step(now, 1)
        previous, velocity = velocity, (governor.command - before) / span
        assert np.all((governor.command >= LOWER) & (governor.command <= UPPER))
        assert np.all(np.abs(velocity) <= SPEED * 1.001)
        assert np.all(np.abs(velocity - previous) <= ACCELERATION * span + SPEED * 1e-3)
        top = max(top, np.abs(velocity / SPEED).max())
    assert top == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("period", [0.01, 0.02, 0.13])
def test_a_step_takes_about_the_least_time_and_does_not_overshoot(period):
    governor, target, now = Governor(ARM), ARM.rest, 0.0
    target[6] = 1.0
    governor.aim(target, now)
    while governor.moving.any():
        governor.step(now, 1)
        now += period
        assert governor.command[6] <= 1.0
    assert now == pytest.approx(1.1, abs=0.03 + 4 * period)  # distance / speed + speed / acc.


def test_after_a_stall_of_the_host_it_sets_off_from_rest():
    governor = Governor(ARM)
    governor.aim(UPPER, 0)
    for step in range(20):
        governor.step(step * 0.01, 0.1)
    before = governor.command[6]
    governor.step(5.0, 0.1)
    assert governor.command[6] - before == pytest.approx(10 * 0.02**2)
