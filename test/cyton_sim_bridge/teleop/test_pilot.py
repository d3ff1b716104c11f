import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.geometry.pose import difference, from_position, from_rpy
from cyton_grasp_planner.ik.solver import IkSolver
from cyton_sim_bridge.teleop.controls import from_gamepad, from_key
from cyton_sim_bridge.teleop.pilot import Jog, Pilot
from cyton_sim_bridge.teleop.settings import Settings
from support.arms import Oracle

PERIOD = 0.02
BENT = [0.1, 0.4, 0.1, 0.7, 0.1, 0.6, 0.1, 0.02]


class Rig:
    """A pilot with an arm that is always where it was told to be."""

    def __init__(self, world="box_world", posture=BENT, **settings):
        self.world = load_world(world, visuals=False)
        self.pilot = Pilot(self.world, Settings(**settings))
        self.model = self.pilot.model
        self.posture, self.now, self.commands = np.array(posture, float), 0.0, []

    @property
    def tool(self):
        return self.model.tool_pose(self.posture)

    def run(self, seconds, jog=None, tracker=None):
        """Return the postures passed. `tracker` gives a pose for each share of the time."""
        path, steps = [self.posture], round(seconds / PERIOD)
        for step in range(steps):
            self.now += PERIOD
            if jog:
                self.pilot.jog("test", jog, self.now)
            if tracker:
                self.pilot.track(tracker(step / (steps - 1)), "room", self.now)
            self.commands.append(self.pilot.step(self.posture, [self.posture], self.now))
            self.posture = self.model.robot.posture(self.commands[-1], self.posture)
            path.append(self.posture)
        return np.array(path)


def twist(*values, frame="world"):
    return Jog(twist=np.array(values, float), frame=frame)


def test_a_joint_moves_at_its_rate_and_stops_with_its_input():
    rig = Rig()
    rig.run(1.0, Jog({"wrist_yaw": 0.2}))
    assert_allclose(rig.posture - BENT, [0, 0, 0, 0, 0, 0, 0.2, 0], atol=0.01)
    assert not any("gripper" in command for command in rig.commands)
    rig.run(1.0)
    assert not any(rig.commands[50 + 13 :])


def test_a_joint_keeps_to_its_speed_and_rests_at_its_limit():
    rig = Rig()
    path = rig.run(3.0, Jog({"wrist_pitch": 5.0, "gripper": -0.1}))
    assert np.diff(path[1:, 5]).max() == pytest.approx(0.5 * PERIOD)
    assert (path[-1, 5], path[-1, 7]) == (rig.model.robot.limits[1, 5], 0)
    assert not rig.commands[-1]


@pytest.mark.parametrize("frame", ["world", "tool"])
def test_the_tool_follows_a_twist(frame):
    rig = Rig()
    start = rig.tool
    rig.run(1.0, twist(0, 0, -0.02, 0, 0, 0, frame=frame))
    shift = from_position((0, 0, -0.02))
    distance, angle = difference(rig.tool, shift @ start if frame == "world" else start @ shift)
    assert distance < 0.004 and angle < 0.01


def test_the_tool_turns_about_its_own_origin():
    rig = Rig()
    start = rig.tool
    rig.run(1.0, twist(0, 0, 0, 0, -0.1, 0))
    assert difference(rig.tool, from_rpy((0, 0, 0), (0, -0.1, 0)) @ start)[1] < 0.01
    assert difference(rig.tool, start)[0] < 0.001


@pytest.mark.parametrize("world", ["box_world", "gamma_1500_world"])
@pytest.mark.parametrize("seed", range(3))
def test_pushing_out_of_reach_ends_in_stillness(world, seed):
    rig = Rig(world, linear_speed=0.2)
    direction = np.random.default_rng(seed).normal(size=3)
    path = rig.run(8.0, twist(*(0.2 * direction / np.linalg.norm(direction)), 0, 0, 0))
    assert np.abs(np.diff(path[1:], axis=0)).max() <= 0.5 * PERIOD + 1e-9
    assert (np.diff([rig.model.tool_pose(q)[:3, 3] @ direction for q in path]) >= 0).all()
    assert not any(rig.commands[-20:])
    assert "no further" in rig.pilot.obstacle


def test_a_straight_arm_that_is_pulled_longer_stays_still():
    rig = Rig("gamma_300_world", [0] * 8)
    rig.run(0.5, twist(0, 0, 0.05, 0, 0, 0))
    assert not any(rig.commands)


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 0), (1, 1, -1)])
def test_an_almost_straight_arm_does_not_shake(direction):
    rig = Rig("gamma_300_world", [0, 0.01, 0, -0.02, 0, 0.01, 0, 0])
    path = rig.run(2.0, twist(*(0.03 * np.array(direction)), 0, 0, 0))
    steps = np.diff(path, axis=0)
    assert not (steps[1:] * steps[:-1] < -((0.05 * PERIOD) ** 2)).any()


def test_the_tool_stops_just_above_the_table_and_can_leave_it():
    rig = Rig("gamma_300_world")
    rig.posture = IkSolver(rig.model.robot, None, rig.model.world_from_base).nearest(
        from_rpy((0.33, 0.0, 0.44), (0, 2.6, 0)), BENT
    )
    path, oracle = rig.run(3.0, twist(0, 0, -0.05, 0, 0, 0)), Oracle(rig.world)
    assert "next to table" in rig.pilot.obstacle
    assert not any(rig.commands[-20:])
    assert 0.0025 <= oracle.distance(path[-1:], [p for p in oracle.pairs if "table" in p]) < 0.0035
    low = rig.tool[2, 3]
    rig.run(0.5, twist(0, 0, 0.05, 0, 0, 0))
    assert rig.tool[2, 3] > low + 0.015


def test_a_hand_that_a_tracker_drives_hard_into_the_table_stands_still():
    tilted = [-0.308, 1.13, 0.796, 1.177, 0.557, 0.606, 0.302, 0.02]
    rig = Rig(posture=tilted, linear_speed=0.3, joint_speed=1.0)
    rig.pilot.clutch(True)
    path = rig.run(1.6, tracker=lambda share: from_position((0, 0, -share)))
    assert "next to table" in rig.pilot.obstacle
    assert not np.ptp(path[-30:], axis=0).any()


def test_commands_wait_for_an_arm_that_lags():
    rig = Rig()
    target = stuck = rig.posture
    for step in range(100):
        rig.pilot.jog("test", Jog({"wrist_yaw": 0.5}), step * PERIOD)
        target = rig.model.robot.posture(rig.pilot.step(target, [stuck], step * PERIOD), target)
    assert 0.2 < target[6] - stuck[6] < 0.27


def test_input_resumes_from_a_target_that_someone_else_moved():
    rig = Rig()
    rig.run(0.2, Jog({"wrist_yaw": 0.5}))
    rig.run(1.0, Jog())
    rig.posture = rig.posture - [0.2, 0, 0, 0, 0, 0, 0, 0]
    assert np.ptp(rig.run(0.2, Jog({"wrist_yaw": 0.5}))[:, 0]) == 0
    assert rig.commands[-1]


@pytest.mark.parametrize(
    "jog",
    [
        Jog({"wrist_yaw": math.nan}),
        Jog({"wrist_yaw": 30.0}),
        Jog({"wrist": 0.1}),
        twist(math.nan, 0, 0, 0, 0, 0),
        twist(50, 0, 0, 0, 0, 0),
        twist(0, 0, 0, 0, -math.inf, 0),
    ],
)
def test_bad_input_stops_its_source(jog):
    rig = Rig()
    rig.run(0.1, Jog({"wrist_yaw": 0.2}))
    with pytest.raises(InputError):
        rig.pilot.jog("test", jog, rig.now)
    assert not np.ptp(rig.run(0.1), axis=0).any()


def test_the_tracker_counts_only_while_clutched_and_never_jumps():
    rig = Rig(tracker_scale=0.25, tracker_rpy=(0, 0, math.pi / 2))
    start = rig.tool

    def hand(x, y=0.0):
        return from_rpy((3 + x, y, 1), (1, 0.5, 2))

    rig.run(0.5, tracker=hand)
    rig.pilot.clutch(True)
    rig.run(0.5, tracker=lambda _: hand(1))
    rig.run(0.5)
    rig.run(0.5, tracker=lambda _: hand(1.05))  # Seen again, somewhere else.
    with pytest.raises(InputError, match="leapt"):
        rig.run(0.5, tracker=lambda _: hand(2))
    assert not any(rig.commands)
    rig.run(2.0, tracker=lambda t: hand(2, min(0.08, 0.16 * t)))
    distance, angle = difference(rig.tool, from_position((-0.02, 0, 0)) @ start)
    assert distance < 0.001 and angle < 0.005
    rig.run(0.2, tracker=lambda t: hand(2, 0.08 + 0.3 * t))
    rig.pilot.clutch(False)
    assert not np.ptp(rig.run(0.2, tracker=hand), axis=0).any()


def test_the_gamepad_needs_a_mode_button():
    rig = Rig()

    def read(axes, *held):
        return from_gamepad(axes, [i in held for i in range(8)], rig.model, Settings())

    forward = [0.05, 1, 1, 0, 0, 1, 0, 0]  # Triggers rest at 1.
    for idle in (read(forward, 0), read(forward, 4, 5)):
        assert not idle.rates and not idle.twist.any()
    assert_allclose(read(forward, 4).twist, [0.05, 0, 0, 0, 0, 0])
    moving = {name: rate for name, rate in read(forward, 5, 0, 3).rates.items() if rate}
    assert moving == {"shoulder_roll": 0.5, "wrist_yaw": 0.5, "gripper": -0.02}
    for axes in ([0, 1], [math.nan] * 8, [32767] * 8):
        with pytest.raises(InputError, match="axes"):
            read(axes, 4)


def test_keys_mean_joints_or_the_tool():
    model = Rig().model
    assert from_key("w", False, model, Settings()).rates["shoulder_pitch"] == -0.5
    assert_allclose(from_key("w", True, model, Settings()).twist, [0.05, 0, 0, 0, 0, 0])
    assert not any(from_key("?", False, model, Settings()).rates.values())


@pytest.mark.parametrize("bad", [{"timeout": 60}, {"joint_speed": math.nan}, {"joy_axes": [1]}])
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Settings(**bad)
