import signal
import sys

import pytest
import serial

from support.processes import CYTON_GRASP, TIMEOUT, Process


@pytest.mark.parametrize(
    "command",
    [(CYTON_GRASP, "emulate"), (sys.executable, "-m", "cyton_hw_driver.cli.emulate")],
    ids=["subcommand", "script"],
)
def test_it_serves_one_client_after_another_on_the_path_that_it_prints(command):
    with Process(*command, "ssc32") as emulator:
        emulator.wait_for_output("\n")
        path = emulator.output.splitlines()[0]
        with serial.Serial(path, 115200, timeout=TIMEOUT) as port:
            port.write(b"#3P1500\rVER\r")
            assert port.read_until(b"\r").startswith(b"SSC32")
        with serial.Serial(path, 115200, timeout=TIMEOUT) as port:
            port.write(b"QP3 QP4\r")
            assert port.read(2) == bytes([150, 0])
        emulator.popen.send_signal(signal.SIGINT)
        assert emulator.stop(signal.SIGINT) == 0


def test_it_emulates_a_gammas_servos():
    with Process(CYTON_GRASP, "emulate", "dynamixel") as emulator:
        emulator.wait_for_output("\n")
        with serial.Serial(emulator.output.splitlines()[0], 1_000_000, timeout=TIMEOUT) as port:
            port.write(bytes.fromhex("FF FF 01 04 02 2B 01 CC"))
            assert port.read(7) == bytes.fromhex("FF FF 01 03 00 20 DB")
