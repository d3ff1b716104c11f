"""How soon a command, and a stop, reach the serial line through the demo's four processes."""

import random
import re
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.compile import compile_missing
from cyton_grasp_planner.errors import NoSolutionError
from cyton_hw_driver.ssc32.emulator.server import Emulator
from cyton_sim_bridge.launcher import locate
from cyton_sim_bridge.launcher.description import read_launch
from cyton_sim_bridge.launcher.network import local_graph
from cyton_sim_bridge.launcher.processes import Launch
from cyton_sim_bridge.ros.latency_client import LatencyClient

_BAUD = 115200
_JOINT = "wrist_yaw"
_COMMANDS, _STOPS = 200, 30
_SMALL, _LARGE = 0.02, 0.2  # [rad] Every tenth pair of commands is large.
_QUIET = 0.05  # [s] Without a move on the line, after which the arm is at rest.
_PHASE = 0.04  # [s] Requests come at random within this, which spans every node's cycle.
_PATIENCE = 10.0  # [s]
_MOVE = re.compile(rb"#(\d+)P(\d+)")


class _Tap:
    """Notes when bytes come out of the terminal: moves that change a pulse, and stops."""

    def __init__(self, emulator: Emulator) -> None:
        self.moves: list[float] = []
        self.stops: list[float] = []
        self._pulses: dict[bytes, bytes] = {}
        self._heard = threading.Condition()
        self._send: Callable[..., None] = emulator.wire.send
        emulator.wire.send = self._note  # type: ignore[method-assign]

    def first(self, times: list[float], since: float) -> float:
        """Wait for the next of `moves` or `stops`; return how long [s] after `since` it came."""
        with self._heard:
            if not self._heard.wait_for(lambda: times and times[-1] >= since, _PATIENCE):
                raise NoSolutionError(f"the line was silent for {_PATIENCE:g} s after a request")
        return min(each for each in times if each >= since) - since

    def wait_for_rest(self) -> None:
        """Wait until the driver has stopped sending moves."""
        while self.moves and (left := self.moves[-1] + _QUIET - time.monotonic()) > 0:
            time.sleep(left)

    def _note(self, data: bytes, *rest: Any, **options: Any) -> None:
        now, pulses = time.monotonic(), dict(_MOVE.findall(data))
        with self._heard:
            if not pulses.items() <= self._pulses.items():
                self._pulses |= pulses
                self.moves.append(now)
            if b"STOP" in data:
                self.stops.append(now)
            self._heard.notify()
        self._send(data, *rest, **options)


def run() -> list[Figure]:
    """Run the nodes against an emulated board in this process, and time them at its terminal."""
    compile_missing()
    chance = random.Random(0)
    with local_graph(), Emulator(_BAUD) as emulator, LatencyClient() as client:
        tap = _Tap(emulator)
        with Launch(
            read_launch(locate.launch_file("demo"), {"port": emulator.path, "viewer": "false"})
        ) as launch:
            client.check = launch.check
            client.wait_until_ready()
            rate = client.rate(5.0)
            commands = _time_commands(client, tap, chance)
            calm = _time_stops(client, tap, chance, busy=False)
            busy = _time_stops(client, tap, chance, busy=True)

    def delay(name: str, times: list[float], percentile: int, target: float | None) -> Figure:
        value = 1e3 * float(np.percentile(times, percentile))
        return Figure(name, value, "ms", higher_is_better=False, target=target)

    return [
        Figure("mirror/state, to the nearest Hz", round(rate), "Hz", target=100),
        delay("command to first byte, median", commands, 50, None),
        delay(f"command to first byte, 99th percentile of {_COMMANDS}", commands, 99, 25),
        delay("stop to stop bytes, median", calm, 50, None),
        delay(f"stop to stop bytes, worst of {_STOPS}", calm, 100, 20),
        delay("stop to stop bytes while planning, median", busy, 50, None),
        delay(f"stop to stop bytes while planning, worst of {_STOPS}", busy, 100, 20),
    ]


def _time_commands(client: LatencyClient, tap: _Tap, chance: random.Random) -> list[float]:
    delays = []
    for number in range(_COMMANDS):
        client.wait_for_target()
        tap.wait_for_rest()
        time.sleep(chance.uniform(0, _PHASE))
        away = _LARGE if number % 20 == 18 else _SMALL
        delays.append(tap.first(tap.moves, client.command(_JOINT, 0.0 if number % 2 else away)))
    return delays


def _time_stops(
    client: LatencyClient, tap: _Tap, chance: random.Random, *, busy: bool
) -> list[float]:
    delays = []
    for number in range(_STOPS):
        tap.wait_for_rest()
        tap.first(tap.moves, client.command(_JOINT, -1.0 if number % 2 else 1.0))
        time.sleep(0.1 + chance.uniform(0, _PHASE))
        if busy:
            client.keep_planners_busy(20.0)
            time.sleep(chance.uniform(0, _PHASE / 4))
        delays.append(tap.first(tap.stops, client.stop()))
        time.sleep(0.2)  # The mirror repeats a stop, which must not be taken for the next.
        client.resume()
    return delays
