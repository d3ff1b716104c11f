"""An arm's condition on `/diagnostics`."""

import math
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from cyton_hw_driver.following.backend import Mode, Status
from cyton_hw_driver.hardware.backend import SerialBackend

_PERIOD = 1.0  # s
_LEVELS = {Mode.ENABLED: DiagnosticStatus.OK, Mode.FAULT: DiagnosticStatus.ERROR}


class Diagnostics:
    """Publishes one status for the arm, and one for each servo that measures anything."""

    def __init__(self, node: Node, backend: SerialBackend, facts: Mapping[str, str]) -> None:
        """Report on `backend`, adding `facts` to the arm's status."""
        self._node = node
        self._backend = backend
        self._facts = facts
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._status: Status | None = None
        self._published = -math.inf

    def update(self) -> None:
        """Publish if the arm's status has changed, or a second has passed."""
        status, now = self._backend.status(), self._backend.now()
        if status == self._status and now - self._published < _PERIOD:
            return
        self._status, self._published = status, now
        positions = "measured" if status.measured else "commanded, not measured"
        facts = {**self._facts, "mode": status.mode.value, "positions": positions}
        level = _LEVELS.get(status.mode, DiagnosticStatus.WARN)
        entries = [("arm", level, status.message or status.mode.value, facts)]
        for health in self._backend.health():
            if health.error:
                level, text = DiagnosticStatus.ERROR, health.error
            elif status.mode is Mode.FAULT:
                level, text = DiagnosticStatus.STALE, "not read since the fault"
            elif health.warning:
                level, text = DiagnosticStatus.WARN, health.warning
            else:
                level, text = DiagnosticStatus.OK, "ok"
            entries.append((health.joint, level, text, dict(health.readings)))

        message = DiagnosticArray()
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.status = [
            DiagnosticStatus(
                level=level,
                name=f"{self._node.get_fully_qualified_name().lstrip('/')}: {name}",
                message=text,
                hardware_id=status.device,
                values=[KeyValue(key=key, value=value) for key, value in values.items()],
            )
            for name, level, text, values in entries
        ]
        self._publisher.publish(message)
