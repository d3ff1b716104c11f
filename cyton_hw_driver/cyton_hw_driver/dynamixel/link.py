"""Protocol 1.0 through the maker's SDK, without the SDK's busy waiting."""

from collections.abc import Mapping, Sequence

from dynamixel_sdk import COMM_SUCCESS, Protocol1PacketHandler

from cyton_hw_driver.hardware.port import Port
from cyton_hw_driver.hardware.waiting import Clock, Steps, Stopwatch

Reply = tuple[int, bytes]
"""A servo's error byte, and the data that it sent."""

_FRAMING = 6  # Bytes around a reply's data.
_RETURN_DELAY = 508e-6  # s, the longest that a servo can be set to wait before it replies.


class _SdkPort:
    """What the SDK needs of a port. It reads only what has arrived, and times out at once."""

    def __init__(self, port: Port) -> None:
        self.is_using = False
        self.received = b""
        self.starved = False
        self.written = 0
        self._port = port

    def clearPort(self) -> None:
        pass

    def writePort(self, packet: Sequence[int]) -> int:
        self._port.write(bytes(packet))
        self.written += len(packet)
        return len(packet)

    def readPort(self, length: int) -> bytes:
        length = max(length, 0)
        data, self.received = self.received[:length], self.received[length:]
        self.starved = len(data) < length
        return data

    def setPacketTimeout(self, _length: int) -> None:
        pass

    def isPacketTimeout(self) -> bool:
        return self.starved


class Link:
    """The conversation on a bus. It is half duplex: send nothing while a `read` is under way."""

    def __init__(self, port: Port, clock: Clock) -> None:
        self._port = port
        self._clock = clock
        self._sdk_port = _SdkPort(port)
        self._sdk = Protocol1PacketHandler()

    def write(self, address: int, data: Mapping[int, bytes]) -> None:
        """Write as many bytes to each servo, by ID, in one packet that has no reply."""
        if data:
            values = [byte for number, each in data.items() for byte in (number, *each)]
            size = len(values) // len(data) - 1
            self._sdk.syncWriteTxOnly(self._sdk_port, address, size, values, len(values))

    def read(
        self, ids: Sequence[int], address: int, count: int, patience: float
    ) -> Steps[dict[int, Reply]]:
        """Read one servo, or several MX servos, and return the sound replies.

        They may be late by `patience` [s], beyond their own time on the wire.
        """
        sdk_port = self._sdk_port
        self._port.read()
        sdk_port.received = b""
        if len(ids) == 1:
            self._sdk.readTx(sdk_port, ids[0], address, count)
        else:
            values = [byte for number in ids for byte in (count, number, address)]
            self._sdk.bulkReadTx(sdk_port, values, len(values))
        sdk_port.is_using = False
        busy = self._port.wire_time(sdk_port.written + len(ids) * (count + _FRAMING))
        patience += busy + len(ids) * _RETURN_DELAY
        sdk_port.written = 0

        watch = Stopwatch(self._clock)
        replies: dict[int, Reply] = {}
        while len(replies) < len(ids) and watch.waited() < patience:
            yield
            sdk_port.received += self._port.read()
            while unread := sdk_port.received:
                packet, result = self._sdk.rxPacket(sdk_port)
                if sdk_port.starved:
                    sdk_port.received = unread
                    break
                if result == COMM_SUCCESS and packet[2] in ids and packet[3] == count + 2:
                    replies[packet[2]] = (packet[4], bytes(packet[5:-1]))
        return replies
