"""The board's command language."""

import contextlib
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from cyton_hw_driver.ssc32.emulator.outputs import CHANNELS, LOG_LENGTH, Outputs

_VERSION = b"SSC32-V2.03XE\r"
_ESCAPE = b"\x1b"
_LONGEST_LINE = 1024  # Bytes; a move of all 32 channels takes half as many.
_CHANNEL = r"(3[01]|[0-2]?\d)"
_MOVE = rf"#{_CHANNEL}P(\d+)(?:S(\d+))?"
_WORD = 65535  # The most that a time or a register holds.

# Registers: feature switches, the baud rate, then an offset and a pulse for each channel.
_FEATURES, _BAUD, _OFFSETS, _PULSES = 0, 4, 32, 64
_USE_OFFSETS, _USE_PULSES, _USE_NOTHING = 1 << 2, 1 << 3, 1 << 15


@dataclass(frozen=True)
class Command:
    """A line that the board received.

    Attributes:
        time: When its carriage return arrived [s].
        text: The line in capitals, without white space.
        understood: False if the board dropped it, which it does silently.
    """

    time: float
    text: str
    understood: bool


class _BadLineError(Exception):
    """A line has the right form but a number out of range."""


class Board:
    """The original SSC-32, with nothing wired to its inputs. Callers supply the time [s].

    Attributes:
        baud: The rate that its jumpers select.
        outputs: Its pulses, and the log of its moves.
        log: The latest lines, oldest first.
    """

    def __init__(self, baud: int = 115200) -> None:
        self.baud = baud
        self.outputs = Outputs()
        self.log: deque[Command] = deque(maxlen=LOG_LENGTH)
        self._registers = self._default_registers()
        self._line = b""
        self._analog_inputs: set[str] = set()
        kinds: dict[str, Callable[[str, float], bytes]] = {
            rf"(?:{_MOVE})+(?:T\d+)?": self._move,
            rf"(?:QP{_CHANNEL})+": self._query_pulses,
            r"Q": lambda _line, now: b"+" if self.outputs.busy(now) else b".",
            rf"(?:STOP{_CHANNEL})+": self._stop,
            rf"(?:#{_CHANNEL}PO-?\d+)+": self._set_offsets,
            rf"(?:#{_CHANNEL}[LH])+": self._hold_pins,
            r"(?:#[0-3]:\d+)+": self._hold_banks,
            r"VER": lambda _line, _now: _VERSION,
            r"(?:[A-D]L?){1,8}": lambda line, _now: b"1" * len(line.replace("L", "")),
            r"(?:V[A-D])+": self._read_analog,
            r"R\d+(?:=-?\d+)?|RDFLT": self._register,
        }
        self._kinds = [(re.compile(pattern), run) for pattern, run in kinds.items()]

    def feed(self, data: bytes, now: float) -> bytes:
        """Take bytes that have arrived, run each line that they complete, and return the reply."""
        *lines, rest = (self._line + data).split(b"\r")
        self._line = rest.rpartition(_ESCAPE)[2][: _LONGEST_LINE + 1]
        return b"".join(self._run(line.rpartition(_ESCAPE)[2], now) for line in lines)

    def reset(self, now: float) -> None:
        """Power off and on: every servo goes limp, unless the registers hold start-up pulses."""
        self._line = b""
        self._analog_inputs.clear()
        self.outputs.clear()
        features = self._registers[_FEATURES]
        if features & _USE_NOTHING:
            return
        if features & _USE_OFFSETS:
            self.outputs.offsets = self._registers[_OFFSETS:_PULSES]
        if features & _USE_PULSES:
            pulses = enumerate(self._registers[_PULSES:])
            self.outputs.move({channel: (pulse, 0) for channel, pulse in pulses}, 0.0, now)

    def _run(self, raw: bytes, now: float) -> bytes:
        line = raw.translate(None, b" \t\n").upper().decode("latin-1")
        if not line:
            return b""
        reply = None
        for pattern, run in self._kinds:
            if len(raw) <= _LONGEST_LINE and pattern.fullmatch(line):
                with contextlib.suppress(_BadLineError):
                    reply = run(line, now)
                break
        self.log.append(Command(now, line, understood=reply is not None))
        return reply or b""

    def _move(self, line: str, now: float) -> bytes:
        milliseconds = _bounded(line.partition("T")[2], 0, _WORD)
        targets = {
            int(channel): (_bounded(pulse, 0, _WORD), _bounded(speed, 0, _WORD))
            for channel, pulse, speed in re.findall(_MOVE, line)
        }
        self.outputs.move(targets, milliseconds / 1000, now)
        return b""

    def _query_pulses(self, line: str, now: float) -> bytes:
        return bytes(self.outputs.pulse(channel, now) // 10 for channel in _numbers(line))

    def _stop(self, line: str, now: float) -> bytes:
        for channel in _numbers(line):
            self.outputs.stop(channel, now)
        return b""

    def _set_offsets(self, line: str, _now: float) -> bytes:
        pairs = re.findall(r"(\d+)PO(-?\d+)", line)
        for channel, offset in [(int(c), _bounded(o, -100, 100)) for c, o in pairs]:
            self.outputs.offsets[channel] = offset
        return b""

    def _hold_pins(self, line: str, _now: float) -> bytes:
        for channel in _numbers(line):
            self.outputs.release(channel)
        return b""

    def _hold_banks(self, line: str, _now: float) -> bytes:
        numbers = _numbers(line)
        if max(numbers) > 255:
            raise _BadLineError
        for bank in numbers[::2]:
            for pin in range(8):
                self.outputs.release(8 * bank + pin)
        return b""

    def _read_analog(self, line: str, _now: float) -> bytes:
        """A pin's first reading, which only makes it an analog input, is not its voltage."""
        readings = []
        for pin in line[1::2]:
            readings.append(0 if pin in self._analog_inputs else 255)
            self._analog_inputs.add(pin)
        return bytes(readings)

    def _register(self, line: str, _now: float) -> bytes:
        if line == "RDFLT":
            self._registers = self._default_registers()
            return b"OK\r"
        name, _, value = line[1:].partition("=")
        number = _bounded(name, 0, len(self._registers) - 1)
        if not value:
            return b"%d\r" % self._registers[number]
        bounds = (-100, 100) if _OFFSETS <= number < _PULSES else (0, _WORD)
        self._registers[number] = _bounded(value, *bounds)
        return b""

    def _default_registers(self) -> list[int]:
        registers = [0] * _PULSES + [1500] * CHANNELS
        registers[_BAUD] = self.baud // 10
        return registers


def _numbers(line: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", line)]


def _bounded(digits: str, lowest: int, highest: int) -> int:
    number = int(digits or 0)
    if not lowest <= number <= highest:
        raise _BadLineError
    return number
