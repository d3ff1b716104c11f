"""The half-duplex bus: packets, instructions and their timing."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

from cyton_hw_driver.dynamixel.emulator.servo import DELAY, ID, RETURN_LEVEL, Error, Servo

_PING, _READ, _WRITE, _DEFER, _ACTION, _RESET, _SYNC_WRITE, _BULK_READ = *range(1, 7), 0x83, 0x92
_BROADCAST = 254
_HEADER = b"\xff\xff"
_BITS_PER_BYTE = 10  # 8N1
_DELAY_UNIT = 2e-6  # s
_LONGEST_PAUSE = 0.1  # s within a packet, after which servos wait for a new header.

_Reply = tuple[Servo, Error, bytes]


class Bus:
    """Servos on one wire, as the host sees them. It has no clock: callers supply the time [s].

    Attributes:
        servos: Those that are plugged in.
        baud: Their rate.
        bytes_sent: How many bytes the host has sent, ever.
        collisions: How often it spoke while a servo did, which destroys both their packets.
    """

    def __init__(self, servos: Iterable[Servo], baud: int = 1_000_000) -> None:
        self.servos = list(servos)
        self.baud = baud
        self.bytes_sent = self.collisions = 0
        self._byte_time = _BITS_PER_BYTE / baud
        self._heard = b""
        self._to_host: deque[tuple[float, bytes]] = deque()
        self._host_done = self._servos_done = -math.inf

    def send(self, data: bytes, now: float) -> None:
        """Put bytes from the host on the wire, behind those that are still on their way."""
        self.bytes_sent += len(data)
        if now - self._host_done > _LONGEST_PAUSE:
            self._heard = b""
        start = max(self._host_done, now)
        self._host_done = start + len(data) * self._byte_time
        if start < self._servos_done:
            self.collisions += 1
            self._to_host = deque(reply for reply in self._to_host if reply[0] <= start)
            self._servos_done = start
            return
        self._heard += data
        for packet in self._packets():
            arrival = self._host_done - len(self._heard) * self._byte_time
            for servo, error, values in self._run(packet, arrival):
                body = bytes([servo[ID], len(values) + 2, error | servo.alarms]) + values
                reply = _HEADER + body + bytes([_checksum(body)])
                begins = max(self._servos_done, arrival) + servo[DELAY] * _DELAY_UNIT
                self._servos_done = begins + len(reply) * self._byte_time
                self._to_host.append((self._servos_done, reply))

    def receive(self, now: float) -> bytes:
        """Return the replies that are complete by `now`."""
        arrived = b""
        while self._to_host and self._to_host[0][0] <= now:
            arrived += self._to_host.popleft()[1]
        return arrived

    def next_arrival(self) -> float | None:
        """Return when the replies under way will have ended, or None if there are none."""
        return self._to_host[-1][0] if self._to_host else None

    def backlog(self, now: float) -> float:
        """Return how long the bytes now queued, in either direction, will take."""
        return max(self._host_done - now, self._servos_done - now, 0.0)

    def _packets(self) -> Iterator[bytes]:
        """Take each whole packet, from its ID to its checksum, out of what has been heard."""
        while (start := self._heard.find(_HEADER)) >= 0 and len(self._heard) >= start + 4:
            number, length = self._heard[start + 2 : start + 4]
            end = start + 4 + length
            if number == 0xFF or length < 2:
                self._heard = self._heard[start + 1 :]
            elif len(self._heard) < end:
                return
            else:
                packet, self._heard = self._heard[start + 2 : end], self._heard[end:]
                yield packet
        self._heard = self._heard[-3:]

    def _run(self, packet: bytes, now: float) -> Iterator[_Reply]:
        number, instruction, values = packet[0], packet[2], packet[3:-1]
        addressed = [servo for servo in self.servos if number in (servo[ID], _BROADCAST)]
        for servo in addressed:
            servo.advance(now)
        intact = packet[-1] == _checksum(packet[:-1])
        if intact and number == _BROADCAST and instruction == _BULK_READ:
            yield from self._bulk_read(values)
            return
        for servo in addressed:
            error, data = _obey(servo, instruction, values, now) if intact else _CORRUPT
            level = {_PING: 0, _READ: 1}.get(instruction, 2)
            if number != _BROADCAST and servo[RETURN_LEVEL] >= level:
                yield servo, error, data

    def _bulk_read(self, values: bytes) -> Iterator[_Reply]:
        """Each servo waits for the one before it, so one that is missing silences the rest."""
        able = {s[ID]: s for s in self.servos if s.model.is_mx and s[RETURN_LEVEL] >= 1}
        for count, number, address in zip(values[1::3], values[2::3], values[3::3], strict=False):
            if (servo := able.pop(number, None)) is None:
                return
            yield servo, *_read(servo, address, count)


_CORRUPT = (Error.CHECKSUM, b"")


def _obey(servo: Servo, instruction: int, values: bytes, now: float) -> tuple[Error, bytes]:
    error = Error(0)
    if instruction == _READ and len(values) == 2:
        return _read(servo, *values)
    if instruction == _WRITE and len(values) >= 2:
        error = servo.write(values[0], values[1:], now)
    elif instruction == _DEFER and len(values) >= 2:
        servo.deferred = (values[0], values[1:])
    elif instruction == _ACTION and servo.deferred:
        error, servo.deferred = servo.write(*servo.deferred, now), None
    elif instruction == _RESET:
        servo.factory_reset()
    elif instruction == _SYNC_WRITE and len(values) >= 2:
        size, number = values[1] + 1, servo[ID]
        for start in range(2, len(values) - size + 1, size):
            if values[start] == number:
                error = servo.write(values[0], values[start + 1 : start + size], now)
    elif instruction != _PING:
        error = Error.INSTRUCTION
    return error, b""


def _read(servo: Servo, address: int, count: int) -> tuple[Error, bytes]:
    data = servo.read(address, count)
    return (Error.RANGE, b"") if data is None else (Error(0), data)


def _checksum(body: bytes) -> int:
    return ~sum(body) & 0xFF
