"""The emulator against the maker's examples, and against the maker's SDK on a pty."""

import math

import dynamixel_sdk
import pytest

from cyton_hw_driver.dynamixel.emulator.bus import Bus
from cyton_hw_driver.dynamixel.emulator.server import Emulator
from cyton_hw_driver.dynamixel.emulator.servo import AX_12, MX_64, Servo


class Host:
    def __init__(self, *servos):
        self.bus, self.time = Bus(servos), 0.0

    def say(self, text, wait=0.01):
        self.bus.send(bytes.fromhex(text), self.time)
        self.time += wait
        return self.bus.receive(self.time).hex(" ").upper()

    def ask(self, *body, wait=0.01):
        """Send an ID, an instruction and its parameters. Return the error and the data's value."""
        body = bytes([body[0], len(body), *body[1:]])
        reply = bytes.fromhex(self.say(f"ffff{body.hex()}{~sum(body) & 255:02x}", wait))
        return (reply[4], int.from_bytes(reply[5:-1], "little")) if reply else None


def test_the_manuals_packets():
    zero, one = Servo(0), Servo(1)
    host = Host(zero, one)
    assert host.say("FF FF 01 02 01 FB") == "FF FF 01 02 00 FC"
    assert host.say("FF FF 01 04 02 2B 01 CC") == "FF FF 01 03 00 20 DB"
    assert host.say("FF FF 01 05 04 1E F4 01 E2") == "FF FF 01 02 00 FC"
    assert one[30] == 2048
    assert host.say("FF FF FE 02 05 FA") == ""
    assert one[30] == 500
    assert host.say("FF FF FE 0E 83 1E 04 00 10 00 50 01 01 20 02 60 03 67") == ""
    assert (zero[30], zero[32], one[30], one[32]) == (0x10, 0x150, 0x220, 0x360)
    alone = Host(Servo(9))
    assert alone.say("FF FF FE 04 03 03 01 F6") == ""
    assert alone.say("FF FF 01 02 01 FB") == "FF FF 01 02 00 FC"


def test_a_bulk_read_is_answered_in_order_until_a_servo_cannot():
    request = "FF FF FE 09 92 00 02 01 1E 02 02 24 1D"
    replies = Host(Servo(2, position=0x100), Servo(1)).say(request)
    assert replies == "FF FF 01 04 00 00 08 F2 FF FF 02 04 00 00 01 F8"
    assert Host(Servo(1, AX_12), Servo(2)).say(request) == ""


def test_each_mistake_sets_its_bit():
    host = Host(servo := Servo(1, AX_12))
    assert host.say("FF FF 01 02 01 00") == "FF FF 01 02 10 EC"
    assert host.ask(1, 0x55) == host.ask(1, 5) == (64, 0)
    assert host.ask(1, 3, 30, 0, 4) == (2, 0)
    assert host.ask(1, 3, 32, 0, 4) == host.ask(1, 3, 36, 0, 0) == host.ask(1, 2, 49, 2) == (8, 0)
    servo.volts = 5
    assert host.ask(1, 1) == (1, 0)
    assert servo[30] == 512


@pytest.mark.parametrize(("speed", "rpm"), [(100, 11.4), (0, 55), (1023, 55)])
def test_the_shaft_turns_at_the_set_speed_and_zero_is_flat_out(speed, rpm):
    host = Host(Servo(1))
    host.ask(1, 3, 30, 0, 0, *speed.to_bytes(2, "little"), wait=0.25)
    assert host.ask(1, 2, 36, 2)[1] == pytest.approx(2048 - rpm / 60 * 4096 * 0.25, abs=1)
    assert host.ask(1, 2, 38, 2)[1] == 1024 + round(rpm / 0.114)


def test_heat_and_overload_cut_the_torque_until_its_limit_is_written():
    host = Host(servo := Servo(1))
    servo.stops = (-math.inf, 2048)
    host.ask(1, 3, 30, 0, 12, wait=1.1)
    servo.temperature = 81
    host.ask(1, 1)
    assert host.say("FF FF 01 02 01 FB") == "FF FF 01 02 04 F8"
    assert host.ask(1, 2, 34, 2) == (4, 0)
    servo.temperature = 40
    host.ask(1, 3, 34, 255, 3, wait=1.1)
    host.ask(1, 1)
    assert host.ask(1, 2, 34, 2) == (32, 0)


def test_the_return_level_silences_writes_and_then_reads():
    host = Host(Servo(1))
    assert host.ask(1, 3, 16, 1) is None
    assert host.ask(1, 2, 16, 1) == (0, 1)
    host.ask(1, 3, 16, 0)
    assert (host.ask(1, 2, 16, 1), host.ask(1, 1)) == (None, (0, 0))


def test_the_bus_is_half_duplex_and_forgets_a_broken_packet():
    host = Host(Servo(1))
    assert host.say("FF FF 01 02 01 FB", wait=0.0003) == ""  # The reply waits 500 µs.
    assert host.say("FF FF 01 02 01 FB") == ""
    assert host.bus.collisions == 1
    host.say("FF FF 01 40 03")
    assert host.say("FF FF 01 02 01 FB", wait=0.11) == ""
    assert host.say("FF FF 01 02 01 FB") == "FF FF 01 02 00 FC"


def test_the_makers_sdk_drives_it_but_only_at_the_right_baud_rate(monkeypatch):
    sdk = dynamixel_sdk.PacketHandler(1.0)
    with Emulator([Servo(3, MX_64)]) as emulator:
        port = dynamixel_sdk.PortHandler(emulator.path)
        port.openPort()
        with monkeypatch.context() as patient:
            patient.setattr(dynamixel_sdk.port_handler, "LATENCY_TIMER", 5000)
            assert sdk.ping(port, 3) == (310, dynamixel_sdk.COMM_SUCCESS, 0)
            assert sdk.write2ByteTxRx(port, 3, 30, 2100) == (dynamixel_sdk.COMM_SUCCESS, 0)
            assert sdk.read2ByteTxRx(port, 3, 30)[0] == 2100
        port.setBaudRate(57600)
        assert sdk.ping(port, 3)[1] != dynamixel_sdk.COMM_SUCCESS
        port.closePort()
