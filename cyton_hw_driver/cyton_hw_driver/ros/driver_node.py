"""The driver node: an arm on a serial port, or on the emulator, under `real/`."""

import contextlib
import sys
import time
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from cyton_hw_driver.config.arm import DEFAULT_ARM_FILE
from cyton_hw_driver.errors import PortError
from cyton_hw_driver.following.backend import Mode
from cyton_hw_driver.ros.arm_server import ArmServer
from cyton_hw_driver.ros.runtime import run_node
from cyton_hw_driver.ssc32.backend import Ssc32Backend
from cyton_hw_driver.ssc32.calibration import load_calibration
from cyton_hw_driver.ssc32.emulator.server import Emulator

_EMULATOR = "emulator"


class DriverNode(Node):
    """Offers the arm interface for an SSC-32."""

    def __init__(self) -> None:
        super().__init__("driver")
        port = self._setting("port", _EMULATOR, "A serial device, or 'emulator'")
        path = self._setting("calibration", "", "An arm file; empty for the Cyton Alpha's")
        rate = self._setting("rate", 100.0, "Of setpoints and joint states [Hz]")
        calibration = load_calibration(path or DEFAULT_ARM_FILE)

        with contextlib.ExitStack() as stack:
            emulated = port == _EMULATOR
            device = stack.enter_context(Emulator(calibration.baud)).path if emulated else port
            backend = Ssc32Backend(calibration, device, device=port)
            stack.callback(backend.close)
            if emulated:
                _enable_now(backend)
            server = ArmServer(self, "real", calibration.arm, backend, rate=rate)
            stack.callback(server.follower.stop, "the driver is shutting down")
            self._resources = stack.pop_all()

        if emulated:
            self.get_logger().info(f"Driving an emulated SSC-32 on {device}")
        else:
            self.get_logger().warning(
                f"{port} stays silent until real/enable is called. Stand clear then: the first "
                "pulse throws a limp arm to its rest pose at full speed."
                + ("" if path else " No calibration was given, and zeros differ between arms.")
            )

    def destroy_node(self) -> None:
        """Stop the arm, leave it holding, and release the port."""
        self._resources.close()
        super().destroy_node()

    def _setting(self, name: str, default: object, description: str) -> Any:
        descriptor = ParameterDescriptor(
            description=description,
            read_only=True,
            dynamic_typing=isinstance(default, float),  # ROS would refuse `50` for `50.0`.
        )
        return self.declare_parameter(name, default, descriptor).value


def _enable_now(backend: Ssc32Backend) -> None:
    """Finish the handshake before anyone can send a goal."""
    backend.set_enabled(True)
    while backend.status().mode is Mode.STARTING:
        time.sleep(0.005)
        backend.read()
    if backend.status().mode is Mode.FAULT:
        raise PortError(backend.status().message)


def main() -> int:
    """Run the node."""
    return run_node(DriverNode)


if __name__ == "__main__":
    sys.exit(main())
