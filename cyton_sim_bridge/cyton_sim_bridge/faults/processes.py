"""Faults in real time: the driver node as a process, killed or unplugged in mid-goal."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from cyton_hw_driver.emulation.terminal import Terminal
from cyton_sim_bridge.faults.arms import EmulatedArm, emulated_arm
from cyton_sim_bridge.faults.verdict import Verdict, arrived, random_goal, shipped
from cyton_sim_bridge.launcher import locate
from cyton_sim_bridge.launcher.description import NodeSpec
from cyton_sim_bridge.launcher.processes import spawn
from cyton_sim_bridge.ros.driver_client import DriverClient

_SETTLING = 0.2  # s for the last command to be carried out.


class _Witnessed:
    """An arm's line, with every byte copied to its witness."""

    def __init__(self, arm: EmulatedArm) -> None:
        self._line, self._witness = arm.line, arm.witness
        self.baud = arm.line.baud
        self.next_arrival, self.backlog = arm.line.next_arrival, arm.line.backlog

    def send(self, data: bytes, now: float) -> None:
        self._witness.send(data, now)
        self._line.send(data, now)

    def receive(self, now: float) -> bytes:
        self._witness.receive(now)
        return self._line.receive(now)


class _Lab:
    """An emulated arm, a driver process and its client."""

    def __init__(self, name: str, folder: Path) -> None:
        self.arm = emulated_arm(shipped(name))
        self._name, self._port, self._starts = name, folder / "ttyUSB0", 0
        self.plug()
        self.start()

    def plug(self) -> None:
        self._terminal = Terminal(_Witnessed(self.arm))
        self._port.symlink_to(self._terminal.path)

    def unplug(self) -> None:
        self._port.unlink(missing_ok=True)
        self._terminal.close()

    def start(self) -> None:
        self._starts += 1  # A new name, since DDS takes seconds to forget a dead server.
        namespace = f"{self._name}_{self._starts}"
        parameters = {"arm": self._name, "port": str(self._port)}
        node = NodeSpec("cyton_hw_driver", "driver", namespace=namespace, parameters=parameters)
        command = [str(locate.executable(node.package, node.executable)), *node.command_line()]
        self._process = spawn(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.client = DriverClient(namespace)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self.client.close()
        self.unplug()


def run_process_trials(name: str, seeds: range) -> list[Verdict]:
    """Kill the driver for even seeds and unplug it for odd ones, all on one arm."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(_Lab(name, Path(folder))) as lab,
    ):
        verdicts = []
        for seed in seeds:
            kind = "unplug" if seed % 2 else "killed"
            verdicts.append(verdict := Verdict(f"seed {seed}: {name}, {kind}, as a process"))
            try:
                _run(lab, kind, np.random.default_rng(seed), verdict)
            except TimeoutError as error:
                verdict.hangs.append(str(error))
        return verdicts


def _run(lab: _Lab, kind: str, rng: np.random.Generator, verdict: Verdict) -> None:
    arm, calibration = lab.arm, lab.arm.calibration
    if not lab.client.enable():
        raise TimeoutError(f"it did not start: {lab.client.wait_for_fault()}")
    seconds = rng.uniform(0.6, 1.0)
    goal = random_goal(calibration, lab.client.positions(), seconds, rng)
    result = lab.client.send(goal)
    time.sleep(rng.uniform(0, seconds))
    if kind == "killed":
        lab.kill()
        succeeded = lab.client.succeeded(result, patience=_SETTLING)
    else:
        lab.unplug()
        if (succeeded := lab.client.succeeded(result)) is None:
            verdict.hangs.append("a goal never ended")
        verdict.latched = bool(lab.client.wait_for_fault())
    time.sleep(_SETTLING)
    if succeeded and arrived(calibration, goal, arm.positions(time.monotonic())) != {*goal.joints}:
        verdict.false_successes.append("the arm never arrived")

    if kind == "killed":
        lab.client.close()
        lab.start()
    else:
        lab.plug()
    before = arm.positions(time.monotonic())
    if not lab.client.enable():
        raise TimeoutError(f"it did not restart: {lab.client.wait_for_fault()}")
    start = lab.client.positions()
    tolerances = np.array([joint.goal_tolerance for joint in calibration.arm.joints])
    if (np.abs(start - before) > 5 * tolerances).any():
        verdict.breaches.append("the arm jumped when it was enabled again")
    goal = random_goal(calibration, start, 0.2, rng)
    if not lab.client.succeeded(lab.client.send(goal)):
        verdict.hangs.append("the next goal failed")
    verdict.breaches += arm.breaches([])  # Arrival times are too uneven to show acceleration.
