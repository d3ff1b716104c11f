import contextlib

import numpy as np
import pytest

from cyton_hw_driver.config.arm import load_arm
from cyton_hw_driver.following.backend import ArmState, Mode, Status
from cyton_hw_driver.following.follower import Follower
from cyton_hw_driver.following.goal import Code, Goal, GoalError, Outcome, Tolerance, Waypoint

ARM = load_arm()
LOWER, UPPER, SPEED = np.array([(j.lower, j.upper, j.max_speed) for j in ARM.joints]).T
PITCH, YAW, GRIPPER = 5, 6, 7
SUCCESS = Outcome(Code.SUCCESSFUL)


class ToyArm:
    """Joints that chase their setpoints at `speed`, between obstacles at `floor` and `ceiling`."""

    def __init__(self):
        self.time, self.mode, self.measured = 100.0, Mode.ENABLED, True
        self.position, self.setpoint, self.velocity = ARM.rest, ARM.rest, np.zeros(8)
        self.speed, self.floor, self.ceiling = 10 * SPEED, LOWER.copy(), UPPER.copy()
        self.follower = Follower(ARM, self)

    def now(self):
        return self.time

    def read(self):
        return ArmState(self.position.copy(), self.setpoint.copy(), self.velocity)

    def write(self, setpoint):
        self.setpoint = setpoint

    def halt(self, joints):
        self.setpoint[joints] = self.position[joints]

    def set_enabled(self, enabled):
        self.mode = Mode.ENABLED if enabled else Mode.DISABLED

    def status(self):
        return Status(self.mode, self.measured, "toy", "smoke" if self.mode is Mode.FAULT else "")

    def step(self, dt=0.01):
        self.time += dt
        self.follower.update()
        step = np.clip(self.setpoint - self.position, -self.speed * dt, self.speed * dt)
        position = np.clip(self.position + step, self.floor, self.ceiling)
        self.position, self.velocity = position, (position - self.position) / dt

    def run(self, seconds):
        for _ in range(round(seconds / 0.01)):
            self.step()

    def go(self, seconds, options=None, **positions):
        point = Waypoint(seconds, list(positions.values()))
        return self.follower.submit(Goal(list(positions), [point], **(options or {})))


@pytest.fixture
def toy():
    return ToyArm()


def test_joints_are_matched_by_name_and_the_rest_stay(toy):
    motion = toy.go(1, wrist_yaw=0.5, shoulder_roll=0.0)
    toy.run(0.5)
    assert toy.setpoint[[YAW, 0]] == pytest.approx([0.25, ARM.rest[0] / 2])
    assert motion.outcome is None
    toy.run(0.52)
    assert motion.outcome == SUCCESS
    assert toy.setpoint.tolist() == [0.0, *ARM.rest[1:6], 0.5, 0.0284]
    assert not toy.follower.moving


@pytest.mark.parametrize(
    ("zeros", "blend"),
    [
        (1, lambda s: 3 * s**2 - 2 * s**3),
        (2, lambda s: 10 * s**3 - 15 * s**4 + 6 * s**5),
    ],
)
def test_derivatives_raise_the_order_of_the_curve(toy, zeros, blend):
    toy.follower.submit(Goal(["wrist_yaw"], [Waypoint(1, [0.5], *[[0]] * zeros)]))
    toy.run(0.3)
    assert toy.setpoint[YAW] == pytest.approx(0.5 * blend(0.3))


def test_a_first_point_that_comes_too_soon_is_refused_with_the_time_needed(toy):
    with pytest.raises(GoalError, match=r"wrist_yaw cannot go from 0 to 0.8 .* at least 0.80 s"):
        toy.go(0, wrist_yaw=0.8)


def test_a_small_jump_at_time_zero_is_spread_out(toy):
    motion = toy.go(0, wrist_yaw=0.08)
    toy.run(0.04)
    assert (toy.setpoint[YAW], motion.outcome) == (pytest.approx(0.04), None)
    toy.run(0.06)
    assert (toy.setpoint[YAW], motion.outcome) == (0.08, SUCCESS)


def test_a_stamp_in_the_future_waits(toy):
    toy.go(1, {"delay": 2}, wrist_yaw=0.5)
    toy.run(1.9)
    assert toy.setpoint[YAW] == 0
    toy.run(0.6)
    assert toy.setpoint[YAW] == pytest.approx(0.25)


def test_a_goal_waits_while_the_back_end_is_paused(toy):
    motion = toy.go(1, wrist_yaw=0.5)
    toy.run(0.5)
    for _ in range(1000):
        toy.follower.update()
    assert (toy.setpoint[YAW], motion.outcome) == (pytest.approx(0.25), None)


def test_a_joint_at_half_speed_succeeds_only_once_it_is_there(toy):
    toy.speed = SPEED / 2
    motion = toy.go(1, wrist_yaw=1.0)
    toy.run(1.95)
    assert motion.outcome is None
    toy.run(0.1)
    assert motion.outcome == SUCCESS


@pytest.mark.parametrize(
    ("options", "ends", "code"),
    [
        ({}, 4.0, Code.GOAL_TOLERANCE_VIOLATED),
        ({"goal_time_tolerance": 0.5}, 1.5, Code.GOAL_TOLERANCE_VIOLATED),
        ({"path_tolerance": {"wrist_yaw": Tolerance(0.1)}}, 0.6, Code.PATH_TOLERANCE_VIOLATED),
        ({"goal_tolerance": {"wrist_yaw": Tolerance(0.4)}}, 1.0, Code.SUCCESSFUL),
        ({"goal_tolerance": {"wrist_yaw": Tolerance(-1)}}, 1.0, Code.SUCCESSFUL),
    ],
)
def test_a_blocked_joint_is_judged_by_the_tolerances(toy, options, ends, code):
    toy.floor[YAW] = -0.2
    motion = toy.go(1, options, wrist_yaw=-0.5)
    toy.run(ends - 0.03)
    assert motion.outcome is None
    toy.run(0.06)
    assert motion.outcome.code is code
    if code is not Code.SUCCESSFUL:
        assert "wrist_yaw is at -0.2 rad instead of" in motion.outcome.message
        assert toy.setpoint[YAW] == -0.2


def test_a_velocity_tolerance_waits_for_the_joint_to_stop(toy):
    toy.speed = SPEED / 2
    motion = toy.go(0.5, {"goal_tolerance": {"wrist_yaw": Tolerance(1, 0.01)}}, wrist_yaw=0.5)
    toy.run(0.9)
    assert motion.outcome is None
    toy.run(0.2)
    assert motion.outcome == SUCCESS


def test_a_gripper_that_closes_on_something_succeeds_and_keeps_squeezing(toy):
    toy.floor[GRIPPER], toy.speed = 0.016, SPEED / 4
    motion = toy.go(0.6, {"path_tolerance": {"gripper": Tolerance(0.001)}}, gripper=0.006)
    toy.run(1.2)
    assert motion.outcome is None  # Late, but still closing.
    toy.run(0.3)
    assert motion.outcome == Outcome(Code.SUCCESSFUL, "gripper stalled at 0.016 m")
    toy.go(1, wrist_yaw=0.5, gripper=0.006)
    toy.run(0.2)
    toy.follower.set_enabled(False)
    assert toy.setpoint[GRIPPER] == 0.006


def test_opening_may_be_timed_from_where_the_gripper_stalled(toy):
    toy.floor[GRIPPER] = 0.02
    toy.go(1, gripper=0.0)
    toy.run(1.5)
    points = [Waypoint(0, [0.02]), Waypoint(0.25, [0.0284])]
    motion = toy.follower.submit(Goal(["gripper"], points))
    toy.run(0.75)
    assert motion.outcome == SUCCESS


def test_a_gripper_that_cannot_open_fails(toy):
    toy.position[GRIPPER] = toy.setpoint[GRIPPER] = toy.ceiling[GRIPPER] = 0.01
    motion = toy.go(1, gripper=0.02)
    toy.run(4.1)
    assert motion.outcome.code is Code.GOAL_TOLERANCE_VIOLATED


def test_a_position_that_is_not_measured_cannot_show_a_stall(toy):
    toy.floor[GRIPPER], toy.measured = 0.016, False
    motion = toy.go(1, gripper=0.0)
    toy.run(4.1)
    assert motion.outcome.code is Code.GOAL_TOLERANCE_VIOLATED


def test_only_a_valid_goal_that_shares_a_joint_preempts(toy):
    first = toy.go(2, wrist_yaw=1.0, wrist_pitch=0.0)
    beside = toy.go(2, gripper=0.01)
    toy.run(1)
    with pytest.raises(GoalError):
        toy.go(1, wrist_yaw=90)
    assert first.outcome is None
    second = toy.go(1, wrist_yaw=0.0)
    assert first.outcome == Outcome(Code.INVALID_GOAL, "preempted by a newer goal")
    toy.run(1.05)
    assert second.outcome == beside.outcome == SUCCESS
    assert toy.setpoint[PITCH] == pytest.approx(ARM.rest[PITCH] / 2)


@pytest.mark.parametrize(("seconds", "first_step"), [(0.5, 0.01), (20, 0.00025)])
def test_a_preempting_curve_keeps_the_speed_but_never_swings_far_out(toy, seconds, first_step):
    toy.go(1, wrist_yaw=1.0)
    toy.run(0.3)
    toy.follower.submit(Goal(["wrist_yaw"], [Waypoint(seconds, [0.3], [0])]))
    toy.step()
    assert toy.setpoint[YAW] - 0.3 == pytest.approx(first_step, rel=0.05)
    toy.run(seconds / 3)  # Where such a cubic peaks.
    assert toy.setpoint[YAW] < 0.38


def test_cancel_holds_a_lagging_joint_where_it_is(toy):
    toy.speed = SPEED / 2
    motion = toy.go(1, wrist_yaw=1.0)
    toy.run(0.5)
    toy.follower.cancel(motion)
    toy.follower.cancel(motion)
    toy.run(1)
    assert motion.outcome.message == "cancelled"
    assert toy.position[YAW] == pytest.approx(0.25)


def test_stop_halts_a_joint_whose_goal_has_already_ended(toy):
    toy.speed = SPEED / 2
    motion = toy.go(1, {"goal_tolerance": {"wrist_yaw": Tolerance(-1)}}, wrist_yaw=1.0)
    toy.run(1.1)
    assert motion.outcome == SUCCESS
    toy.follower.stop()
    toy.run(1)
    assert toy.position[YAW] == pytest.approx(0.55)


def test_a_fault_ends_goals_and_refuses_new_ones(toy):
    motion = toy.go(1, wrist_yaw=0.5)
    toy.mode = Mode.FAULT
    toy.step()
    assert motion.outcome == Outcome(Code.INVALID_GOAL, "the arm has a fault: smoke")
    with pytest.raises(GoalError, match="smoke"):
        toy.go(1, wrist_yaw=0.5)


def test_random_goals_at_random_moments_never_pass_a_limit(toy):
    rng = np.random.default_rng(0)
    taken = 0
    for _ in range(300):
        joints = rng.permutation(8)[: rng.integers(1, 4)]
        times = np.cumsum(rng.uniform(0, 3, rng.integers(1, 4)))
        order = rng.integers(1, 4)
        points = []
        for time in times:
            position = toy.position + rng.normal(size=8) * SPEED
            velocity = rng.uniform(-1, 1, 8) * SPEED * (time < times[-1])
            values = np.clip(position, LOWER, UPPER), velocity, rng.normal(size=8) * SPEED
            points.append(Waypoint(time, *(value[joints] for value in values[:order])))
        with contextlib.suppress(GoalError):
            toy.follower.submit(Goal([ARM.names[joint] for joint in joints], points))
            taken += 1
        for dt in rng.uniform(0.001, 0.1, rng.integers(1, 20)):
            before = toy.setpoint.copy()
            toy.step(dt)
            assert np.all((toy.setpoint >= LOWER) & (toy.setpoint <= UPPER))
            assert np.all(np.abs(toy.setpoint - before) <= SPEED * dt * (1 + 1e-9))
    assert taken > 60
