"""Nodes and commands as child processes, which never outlive the test run."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from cyton_sim_bridge.launcher import locate
from cyton_sim_bridge.launcher.description import NodeSpec
from cyton_sim_bridge.launcher.processes import spawn

TIMEOUT = 60.0  # [s] Only a failing test waits this long, so it can suit a loaded machine.
CYTON_GRASP = str(Path(sys.executable).with_name("cyton-grasp"))


class Process:
    """A child process, as a context manager. Its output is shown if the test fails."""

    def __init__(self, *command, env=None):
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.popen = spawn(
            [str(word) for word in command],
            env=os.environ | (env or {}),
            stdout=self._log,
            stderr=self._log,
        )
        self.pid = self.popen.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.stop(signal.SIGTERM, timeout=10)
        self.popen.kill()
        self.popen.wait()
        print(self.output)
        self._log.close()

    @property
    def output(self) -> str:
        """Standard output and error so far."""
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), size, 0).decode(errors="replace")

    def wait(self, timeout=TIMEOUT) -> int:
        """Wait for the exit code."""
        return self.popen.wait(timeout)

    def stop(self, number=signal.SIGINT, timeout=TIMEOUT) -> int:
        """Send a signal, and wait for the exit code."""
        self.popen.send_signal(number)
        return self.wait(timeout)

    def wait_for_output(self, text, timeout=TIMEOUT):
        deadline = time.monotonic() + timeout
        while True:
            over = self.popen.poll() is not None or time.monotonic() > deadline
            if text in self.output:
                return
            assert not over, f"no {text!r} in:\n{self.output}"
            time.sleep(0.05)


def start_node(package, executable, *, namespace="", **parameters) -> Process:
    """Start a node with these ROS parameters. Use the result in a `with` block."""
    values = {k: str(v) if isinstance(v, Path) else v for k, v in parameters.items()}
    node = NodeSpec(package, executable, namespace=namespace, parameters=values)
    return Process(locate.executable(package, executable), *node.command_line())


def cyton_grasp(*arguments, timeout=300, **options) -> subprocess.CompletedProcess:
    """Run a `cyton-grasp` command to its end, capturing its text."""
    command = [CYTON_GRASP, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def descendants(process: Process) -> list[psutil.Process]:
    return psutil.Process(process.pid).children(recursive=True)


def assert_all_end(processes: list[psutil.Process]):
    """Wait until none of the processes runs. A zombie is only waiting for init to notice it."""

    def runs(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    assert processes
    deadline = time.monotonic() + TIMEOUT
    while left := list(filter(runs, processes)):
        assert time.monotonic() < deadline, f"left behind: {left}"
        time.sleep(0.05)
