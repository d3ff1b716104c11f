"""The follower's back end for an arm on an SSC-32."""

import math
from collections.abc import Sequence

import numpy as np

from cyton_hw_driver.config.arm import Joint
from cyton_hw_driver.config.fields import Fields
from cyton_hw_driver.errors import PortError
from cyton_hw_driver.following.backend import ArmState, Mode
from cyton_hw_driver.hardware.backend import SerialBackend
from cyton_hw_driver.hardware.servo import Servo
from cyton_hw_driver.hardware.waiting import Steps
from cyton_hw_driver.ssc32 import protocol
from cyton_hw_driver.ssc32.channel import Channel
from cyton_hw_driver.ssc32.link import Link
from cyton_hw_driver.ssc32.protocol import FRAME, PULSE_STEP

_MOVE_GAP = 0.75 * FRAME  # s. One move a frame, though the caller's timer jitters.
_IDLE_GAP = 1.25 * FRAME  # s between queries while nothing moves.
_DASH_COUNT = 60  # After a reset every channel reports 0, or at most this if it has just dashed.
_FIRST_REPORTS = 10  # How often to ask whether the first pulses have started.
_BYTES_PER_CHANNEL = 16  # In a move, its query and the reply.
_HOST_JITTER = 0.1  # s by which a step may be late and still continue a motion.


class Ssc32Backend(SerialBackend):
    """Drives the board in lock step: a move, a query of every pulse, and then the reply.

    No move goes out while a reply is due. So a slow line gets only the newest setpoint, and a board
    that has been reset is noticed before it is sent a timed move, which would make it dash.
    """

    MEASURED = False
    BAUD_RATES = protocol.BAUD_RATES
    ADDRESS_KEY = "channel"
    TIMEOUT = 0.045
    WARNING = "the first pulse moves a limp arm to its rest pose at full speed"

    @staticmethod
    def read_servo(joint: Joint, fields: Fields) -> Servo:
        """Read `channel`, `zero` [µs], `slope` [µs/unit] and `pulses`, the servo's range [µs]."""
        fields.allow_only("channel", "zero", "slope", "pulses")
        if (channel := fields.integer("channel")) not in protocol.CHANNELS:
            fields.fail("channel", f"the board has channels 0 to 31, not {channel}")
        low, high = fields.interval("pulses")
        if low < protocol.SHORTEST_PULSE or high > protocol.LONGEST_PULSE:
            fields.fail("pulses", f"[{low:g}, {high:g}] is beyond the board's 500 to 2500 µs")
        servo = Servo(joint, channel, fields.number("zero"), fields.number("slope"), (low, high))
        servo.check(fields, "pulses", "µs")
        return servo

    def _connect(self) -> Steps[None]:
        """Keep servos that are holding where they are, and send limp ones to the rest pose."""
        self._link = Link(self._port, self._clock, self._timeout)
        self._addresses = [servo.address for servo in self._servos]
        self._query = protocol.pulse_query(self._addresses)
        self._moved = self._asked = -math.inf
        self._stuck_since = math.inf
        self._counts = b""
        self._stops: set[int] = set()  # Joints stopped since the last query.
        yield from self._link.greet(self._baud)
        # A driver that died may have left a ramp running.
        counts = yield from self._ask(protocol.stop(self._addresses))
        self._channels = [Channel(*pair) for pair in zip(self._servos, counts, strict=True)]
        limp = [c for c, count in zip(self._channels, counts, strict=True) if not count]
        command = protocol.jump((c.servo.address, c.sent) for c in limp)
        for _ in range(_FIRST_REPORTS):
            counts, command = (yield from self._ask(command)), b""
            if all(counts):
                break
        self._take_report(counts, set())
        # A servo found past a limit is thereby sent back to it, within its speed limit.
        self._hold(range(len(self._channels)))

    def _cycle(self) -> Steps[None]:
        while not (moves := self._next_moves()) and self.now() - self._asked < _IDLE_GAP:
            yield
        # Each ramp should last until the next can arrive.
        bytes_due = _BYTES_PER_CHANNEL * len(moves) + len(self._query)
        least_time = max(FRAME, self._port.wire_time(bytes_due))
        targets = [(c.servo.address, c.sent, c.speed) for c in moves]
        stops, self._stops = self._stops, set()
        counts = yield from self._ask(protocol.move(targets, least_time) if moves else b"")
        self._take_report(counts, stops - self._stops)
        if moves:  # The reply proves that the board has them, however late the line is.
            ramp = max(least_time, *((c.gap + PULSE_STEP) / c.speed for c in moves))
            for channel in moves:
                channel.due = self.now() + ramp + FRAME

    def _next_moves(self) -> list[Channel]:
        """Return the channels that have a new pulse to send, if it is time to."""
        now = self.now()
        if self._mode is not Mode.ENABLED or self._stops or now - self._moved < _MOVE_GAP:
            return []
        moving = self._governor.moving.tolist()
        longest_cycle = self._port.wire_time(2 * _BYTES_PER_CHANNEL * len(self._channels))
        self._governor.step(now, longest_cycle + _HOST_JITTER)
        moves = []
        for index, position in enumerate(self._governor.command.tolist()):
            channel = self._channels[index]
            if channel.needs(pulse := channel.servo.count(position), moving=moving[index]):
                channel.note_move(pulse)
                moves.append(channel)
        if moves:
            self._moved = now
        return moves

    def _ask(self, command: bytes) -> Steps[bytes]:
        self._asked = self.now()
        return (yield from self._link.ask(command + self._query, len(self._addresses)))

    def _take_report(self, counts: bytes, stops: set[int]) -> None:
        try:
            for index, (channel, count) in enumerate(zip(self._channels, counts, strict=True)):
                channel.note_report(count, self._asked, after_stop=index in stops)
        except PortError as error:
            if max(counts) > _DASH_COUNT:
                raise
            # A move that crossed with the reset has set its servos off for 500 µs.
            self._link.tell(protocol.release(self._addresses))
            raise PortError(
                "the board was reset, perhaps by a dip in its supply, and the arm is limp"
            ) from error
        self._hold([index for index in stops if not self._governor.moving[index]])
        self._check_progress(counts)

    def _check_progress(self, counts: bytes) -> None:
        """Notice a stream of moves that the board does not carry out."""
        behind = [c for c in self._channels if c.gap > 2 * PULSE_STEP and not c.stopped]
        if counts != self._counts or not behind:
            self._counts, self._stuck_since = counts, math.inf
        if behind:
            self._stuck_since = min(self._stuck_since, self.now())
            # The channel that sets the pace of a move runs at its speed limit.
            patience = 2 * FRAME + PULSE_STEP / min(c.speed for c in self._channels)
            if self._asked - self._stuck_since > patience:
                name = behind[0].servo.joint.name
                raise PortError(f"the board ignores the moves of {name}: the line is noisy")

    def _hold(self, joints: Sequence[int]) -> None:
        if joints:
            positions = [self._servos[i].position(self._channels[i].reported) for i in joints]
            self._governor.hold(joints, positions)

    def _state(self) -> ArmState:
        return ArmState(
            position=np.array([c.servo.position(c.reported) for c in self._channels]),
            setpoint=self._governor.setpoint.copy(),
            pending=self._governor.moving | [c.stopped or c.gap > 0 for c in self._channels],
        )

    def _halt(self, joints: Sequence[int]) -> None:
        """Freeze the pulses without waiting for a reply that is due. The next says where."""
        self._link.tell(protocol.stop(self._addresses[index] for index in joints))
        self._stops.update(joints)
        self.freeze(joints)
        for index in joints:
            self._channels[index].stopped = True

    def _hold_after_fault(self) -> None:
        self._link.tell(protocol.ESCAPE + protocol.stop(self._addresses))
