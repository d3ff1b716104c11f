import pytest

from cyton_hw_driver.emulation.uart import misread


@pytest.mark.parametrize(
    ("data", "sent", "read", "heard"),
    [
        (b"VER\r", 115200, 117000, b"VER\r"),
        (b"\xff", 9600, 19200, b"\xfe"),  # The start bit lasts for the first data bit too.
        (b"\xff", 9600, 38400, b"\xf8"),
        (b"\x00", 38400, 9600, b"\xfe"),  # Nine low bits cover the start bit and one more.
        (b"\xff", 115200, 9600, b""),  # Too short to be a start bit.
    ],
)
def test_bytes_are_sampled_as_a_receiver_would(data, sent, read, heard):
    assert misread(data, sent, read) == heard
