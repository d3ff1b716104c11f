"""The follower's back end for an arm of Dynamixel servos."""

import math
import time
from collections.abc import Sequence

import numpy as np

from cyton_hw_driver.config.arm import Joint
from cyton_hw_driver.config.fields import Fields
from cyton_hw_driver.dynamixel import motor as table
from cyton_hw_driver.dynamixel.link import Link
from cyton_hw_driver.dynamixel.motor import Motor
from cyton_hw_driver.errors import PortError
from cyton_hw_driver.following.backend import ArmState, Mode
from cyton_hw_driver.hardware.backend import Health, SerialBackend
from cyton_hw_driver.hardware.servo import Servo
from cyton_hw_driver.hardware.waiting import Steps, Stopwatch

_IDS = range(254)
_TICKS = (0.0, 4095.0)
_MOVE_GAP = 0.005  # s between goals, at least.
_IDLE_GAP = 0.015  # s between readings while nothing moves.
_BYTES_PER_SERVO = 40  # In a goal, a query and the reply.
_HOST_JITTER = 0.1  # s by which a step may be late and still continue a motion.
_PATIENCE = 0.025  # s before asking again. A USB adapter may hold a reply for 16 ms.
_QUIET = 0.11  # s of silence after which servos forget a packet that was cut short.
_TRIES = 3


class DynamixelBackend(SerialBackend):
    """Drives the bus in lock step: goals for the servos that need one, then a reading of all.

    A lost or damaged packet is simply sent again. No goal goes out while a reading is missing.
    """

    MEASURED = True
    BAUD_RATES = (1_000_000, 500_000, 115_200, 57_600)
    ADDRESS_KEY = "id"
    TIMEOUT = 0.1
    WARNING = "the servos stiffen where they are, and any beyond a limit moves back inside it"

    _motors: Sequence[Motor] = ()

    @staticmethod
    def read_servo(joint: Joint, fields: Fields) -> Servo:
        """Read `id`, `zero` [ticks], `slope` [ticks/unit], and any `ticks` and `torque`."""
        fields.allow_only("id", "zero", "slope", "ticks", "torque")
        if (number := fields.integer("id")) not in _IDS:
            fields.fail("id", f"a bus has IDs 0 to 253, not {number}")
        span = fields.interval("ticks") if "ticks" in fields else _TICKS
        if span[0] < _TICKS[0] or span[1] > _TICKS[1]:
            fields.fail("ticks", f"[{span[0]:g}, {span[1]:g}] is beyond a servo's 0 to 4095")
        if (torque := fields.positive("torque", default=1.0)) > 1:
            fields.fail("torque", f"it is a share of the full torque, at most 1, not {torque:g}")
        servo = Servo(joint, number, fields.number("zero"), fields.number("slope"), span, torque)
        servo.check(fields, "ticks", "ticks")
        return servo

    def health(self) -> list[Health]:
        """Return each servo's last known condition."""
        return [motor.health() for motor in self._motors]

    def _connect(self) -> Steps[None]:
        """Make each servo hold where it is. A gripper that is squeezing goes on doing so."""
        self._link = Link(self._port, self._clock)
        self._moved = self._asked = -math.inf
        self._halted = self._fresh = False
        motors: list[Motor] = []
        for servo in self._servos:
            settings = yield from self._read_settings(servo, first=not motors)
            motors.append(Motor(servo, settings))
        self._motors = motors
        yield from self._read_states()
        for motor in motors:
            motor.aim(motor.heard_goal if motor.powered else motor.position)
            if not motor.servo.joint.allow_stalling:
                motor.stop()
        for _ in range(_TRIES):
            self._link.write(table.GOAL_ADDRESS, {_id(m): m.start_packet() for m in motors})
            yield from self._read_states()
            # Torque comes second, so that no servo sets off for an old goal.
            ready = [m for m in motors if m.heard_goal == m.goal]
            self._link.write(table.TORQUE_ON_ADDRESS, {_id(m): b"\1" for m in ready})
            yield from self._read_states()
            if all(motor.is_set_up for motor in motors):
                break
        for motor in motors:
            motor.check(self.now())
        self._hold(range(len(motors)))

    def _read_settings(self, servo: Servo, *, first: bool) -> Steps[bytes]:
        question = [servo.address], table.SETTINGS_ADDRESS, table.SETTINGS.size
        for _ in range(_TRIES):
            if replies := (yield from self._link.read(*question, max(self._timeout, _QUIET))):
                return replies[servo.address][1]
        name = f"{servo.joint.name} (servo {servo.address})"
        for baud in self.BAUD_RATES * _TRIES * first:
            self._port.try_baud(baud)
            if baud != self._baud and (yield from self._link.read(*question, _QUIET)):
                raise PortError(
                    f"{name} answers at {baud} baud, not {self._baud}. Set `board: baud` to {baud} "
                    "in the arm file"
                )
        raise PortError(
            f"no reply from {name} on {self._port}. Check the arm's power, the cables, the servo's "
            "ID, and that it speaks protocol 1.0"
        )

    def _cycle(self) -> Steps[None]:
        while not self._send_goals() and self.now() - self._asked < _IDLE_GAP:
            yield
        yield from self._read_states()
        for motor in self._motors:
            motor.check(self.now())

    def _send_goals(self) -> bool:
        """Send every goal that its servo does not have, and return whether there was one."""
        now = self.now()
        if now - self._moved < _MOVE_GAP and not self._halted:
            return False
        if self._mode is Mode.ENABLED:
            longest_cycle = self._port.wire_time(2 * _BYTES_PER_SERVO * len(self._motors))
            self._governor.step(now, longest_cycle + _HOST_JITTER)
            for motor, position in zip(self._motors, self._governor.command.tolist(), strict=True):
                motor.aim(motor.servo.count(position))
        goals = {
            _id(m): m.move_packet() for m in self._motors if m.goal != m.heard_goal or self._halted
        }
        self._link.write(table.GOAL_ADDRESS, goals)
        if goals:
            self._moved, self._halted = now, False
        return bool(goals)

    def _read_states(self) -> Steps[None]:
        """Read every servo, asking again until the timeout for those that do not answer."""
        missing = {_id(motor): motor for motor in self._motors}
        watch = Stopwatch(self._clock)
        self._asked = self.now()
        while missing:
            ids = [number for number, motor in missing.items() if motor.is_mx] or [min(missing)]
            # Each try waits longer, or a line that is merely slow would never be heard out.
            waited = watch.waited()
            patience = max(min(waited, self._timeout - waited), _PATIENCE)
            question = self._link.read(ids, table.STATE_ADDRESS, table.STATE.size, patience)
            replies = yield from watch.during(question)
            for number, reply in replies.items():
                missing.pop(number).note_state(*reply)
            if len(replies) < len(ids):
                self._fresh = False
                self._governor.note_pause()
                if watch.waited() > self._timeout:
                    raise PortError(
                        f"no reply from {next(iter(missing.values())).label} on {self._port}. "
                        "Check the arm's power and the cables"
                    )
        self._fresh = True

    def _hold(self, joints: Sequence[int]) -> None:
        positions = [self._servos[index].position(self._motors[index].goal) for index in joints]
        self._governor.hold(joints, positions)

    def _state(self) -> ArmState:
        position, velocity, effort = np.array([motor.joint_state for motor in self._motors]).T
        unheard = [motor.goal != motor.heard_goal or not self._fresh for motor in self._motors]
        setpoint = self._governor.setpoint.copy()
        return ArmState(position, setpoint, velocity, effort, self._governor.moving | unheard)

    def _halt(self, joints: Sequence[int]) -> None:
        """The new goals go out as soon as the bus is free."""
        for index in joints:
            self._motors[index].stop()
        self._hold(joints)
        self._halted = True

    def _send_last_words(self) -> None:
        if self._halted:
            time.sleep(_IDLE_GAP)  # For the replies under way.
            self._send_goals()

    def _hold_after_fault(self) -> None:
        """Leave alone a gripper, and any servo that may be limp: a goal would switch it on."""
        if self._fresh:
            firm = [m for m in self._motors if m.is_set_up and not m.servo.joint.allow_stalling]
            for motor in firm:
                motor.stop()
            self._link.write(table.GOAL_ADDRESS, {_id(m): m.move_packet() for m in firm})


def _id(motor: Motor) -> int:
    return motor.servo.address
