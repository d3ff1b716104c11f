"""A mirror and two arms on one made-up clock. The arms run the driver's own follower."""

from concurrent.futures import Future
from dataclasses import replace
from functools import cache

import numpy as np

from cyton_grasp_planner.formats.load import load_world
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Shape
from cyton_grasp_planner.model.world import PlacedBody
from cyton_hw_driver.config.arm import load_arm
from cyton_hw_driver.following.backend import ArmState, Mode, Status
from cyton_hw_driver.following.follower import Follower
from cyton_hw_driver.following.goal import GoalError, Outcome
from cyton_sim_bridge.mirror.link import Condition
from cyton_sim_bridge.mirror.mirror import Mirror
from cyton_sim_bridge.mirror.settings import Settings

STEP = 0.01
ARM = load_arm()
GRIPPER = ARM.names.index("gripper")


@cache
def box_world():
    return load_world("box_world")


def posture(**joints):
    return np.array([joints.get(joint.name, joint.rest) for joint in ARM.joints])


def tool(values):
    world = box_world()
    return link_pose(world.arm.robot, values, "tool", base_pose(world, "arm"))


def block_at(position, side=0.04, fixed=False):
    body = Body("block", (Shape(Box((side,) * 3)),))
    return PlacedBody("block", body, from_position(position), fixed)


def with_block_at(position, **options):
    return replace(box_world(), bodies=(*box_world().bodies, block_at(position, **options)))


def speeds(arm):
    """(steps, joints) How fast an arm has moved."""
    return np.diff(arm.trace, axis=0) / STEP


class _Errand:
    def __init__(self, arm, goal):
        self._arm, self._motion, self._refusal = arm, None, None
        try:
            self._motion = arm.follower.submit(goal)
        except GoalError as error:
            self._refusal = Outcome(error.code, str(error))

    @property
    def outcome(self):
        return self._refusal or self._motion.outcome

    def cancel(self):
        if self._motion:
            self._arm.follower.cancel(self._motion)


class ServoArm:
    """A follower's back end and a mirror's port. `pace` scales each joint's top speed."""

    def __init__(self, posture):
        self.position, self.setpoint = np.array(posture), np.array(posture)
        self.pace = np.ones(len(ARM.names))
        self.narrowest = 0.0  # The width of whatever is between the fingers.
        self.alive, self.condition, self.time = True, Condition(measured=True), 0.0
        self.goals, self.posts, self.trace = [], [], [self.position]
        self.follower = Follower(ARM, self)

    def now(self):
        return self.time

    def read(self):
        return ArmState(self.position, self.setpoint)

    def write(self, setpoint):
        self.setpoint = setpoint

    def halt(self, joints):
        self.setpoint = self.setpoint.copy()
        self.setpoint[list(joints)] = self.position[list(joints)]

    def status(self):
        return Status(Mode.ENABLED, True, "test")

    def ready(self):
        return self.alive

    def send(self, goal):
        self.goals.append(goal)
        return _Errand(self, goal)

    def post(self, goal):
        self.posts.append(goal)
        errand = _Errand(self, goal)
        assert errand.outcome is None or not self.alive, errand.outcome

    def stop(self):
        self.follower.stop()

    def step(self):
        if self.alive and not self.condition.paused:
            self.time += STEP
            self.follower.update()
            reach = STEP * self.pace * [joint.max_speed for joint in ARM.joints]
            self.position = self.position + np.clip(self.setpoint - self.position, -reach, reach)
            self.position[GRIPPER] = max(self.position[GRIPPER], self.narrowest)
            self.trace.append(self.position)


class Rig:
    """Planning is done at once, and handed over `planning_time` later."""

    def __init__(self, world=None, real=ARM.rest, sim=ARM.rest, absent=(), **settings):
        self.real, self.sim = ServoArm(real), ServoArm(sim)
        self.arms = {"real": self.real, "sim": self.sim}
        for name in absent:
            self.arms[name].alive = False
        self.time, self.planning_time, self._plans = 0.0, 0.0, []
        self.mirror = Mirror(world or box_world(), self.arms, self._compute, Settings(**settings))
        self.state = self.mirror.state
        self.run(STEP)

    def _compute(self, work):
        future = Future()
        future.set_running_or_notify_cancel()
        self._plans.append((self.time + self.planning_time, future, work))
        return future

    def set(self, **settings):
        self.state.settings = replace(self.state.settings, **settings)

    def run(self, seconds):
        for _ in range(round(seconds / STEP)):
            self.time += STEP
            for link in (self.state.real, self.state.sim):
                arm = self.arms[link.name]
                arm.step()
                if arm.alive:
                    link.condition = arm.condition
                    link.hear(ARM.names, arm.position, self.time)
            while self._plans and self._plans[0][0] <= self.time:
                _, future, work = self._plans.pop(0)
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
            self.mirror.update(self.time)

    def finish(self, move, within=90.0):
        """Run until the move ends, and return its result."""
        deadline = self.time + within
        while move.result is None:
            assert self.time < deadline, "the move never ended"
            self.run(STEP)
        return move.result

    def go(self, **joints):
        return self.finish(self.mirror.go_to_target(list(joints), list(joints.values())))
