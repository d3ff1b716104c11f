"""Start nodes, watch them, and leave none behind."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from types import FrameType
from typing import Any, Self

from cyton_grasp_planner.errors import InputError, NoSolutionError
from cyton_sim_bridge.launcher import locate
from cyton_sim_bridge.launcher.description import NodeSpec

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE = 5.0  # [s] For a node to stop by itself before it is killed ...
_HURRIED_GRACE = 1.0  # ... and after a second signal. The driver needs a moment to halt the arm.
_POLL_PERIOD = 0.05  # [s]
_PR_SET_PDEATHSIG = 1
_STDERR = 2


def spawn(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process in a session of its own, to get SIGTERM when the calling thread dies."""
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def follow_parent() -> None:
        prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
        if os.getppid() != parent:
            os._exit(1)

    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=follow_parent,
        **options,
    )


class Launch:
    """Running nodes, as a context manager for the main thread. Their output goes to stderr.

    Inside the block, Ctrl-C, SIGTERM and SIGHUP are only noted: `check` and `wait` act on them.
    """

    def __init__(self, nodes: Sequence[NodeSpec]) -> None:
        """Find every executable, so that a missing one is refused before any node starts."""
        self._commands = [
            (node, [str(locate.executable(node.package, node.executable)), *node.command_line()])
            for node in nodes
        ]
        self._running: list[tuple[NodeSpec, subprocess.Popen[bytes]]] = []
        self._signals = 0

    def __enter__(self) -> Self:
        self._handlers = {each: signal.signal(each, self._note) for each in _STOP_SIGNALS}
        try:
            for node, command in self._commands:
                self._running.append((node, spawn(command, stdout=_STDERR)))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        processes = [process for _, process in self._running]
        for process in processes:
            process.terminate()
        start = time.monotonic()
        hurried = False
        while any(process.poll() is None for process in processes):
            if self._signals > 1 and not hurried:  # A driver that is parking stops at once.
                hurried = True
                for process in processes:
                    process.send_signal(signal.SIGINT)
                start = time.monotonic()
            if time.monotonic() - start > (_HURRIED_GRACE if self._signals > 1 else _GRACE):
                break
            time.sleep(_POLL_PERIOD)
        for process in processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # The node, and whatever it started.
            process.wait()
        for each, handler in self._handlers.items():
            signal.signal(each, handler)

    @property
    def pids(self) -> list[int]:
        """The process of each node, in the file's order."""
        return [process.pid for _, process in self._running]

    def check(self) -> None:
        """Raise if the launch should end.

        Raises:
            KeyboardInterrupt: A signal asked for it.
            InputError: A node exited with 2, refusing its input.
            NoSolutionError: A node died in any other way.
        """
        if self._signals:
            raise KeyboardInterrupt
        for node, process in self._running:
            code = process.poll()
            if code is None or (code == 0 and not node.required):
                continue
            name = node.name or node.executable
            if code == 2:
                raise InputError(f"the node {name!r} refused its input; its message is above")
            how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
            raise NoSolutionError(f"the node {name!r} {how}, so the launch was stopped")

    def wait(self) -> None:
        """Block until `check` raises, or every node has ended cleanly."""
        while any(process.poll() is None for _, process in self._running):
            self.check()
            time.sleep(_POLL_PERIOD)
        self.check()

    def _note(self, number: int, frame: FrameType | None) -> None:
        self._signals += 1
