import pytest

from cyton_hw_driver.ssc32.emulator.board import Board
from cyton_hw_driver.ssc32.emulator.wire import Wire


@pytest.mark.parametrize("baud", [9600, 115200])
def test_bytes_take_ten_bits_each_and_replies_their_delays(baud):
    wire, byte = Wire(Board(baud)), 10 / baud
    wire.send(b"#0P1500\r", 1.0)
    wire.send(b"QP0QP1\r", 1.0)
    arrivals = []
    while (time := wire.next_arrival()) is not None:
        assert wire.receive(time - 1e-6) == b""
        arrivals += [(time, value) for value in wire.receive(time)]
    assert [c.time for c in wire.board.log] == pytest.approx([1 + 8 * byte, 1 + 15 * byte])
    first = 1 + 16 * byte + 600e-6
    assert arrivals == [(pytest.approx(first), 150), (pytest.approx(first + 70e-6 + byte), 0)]
