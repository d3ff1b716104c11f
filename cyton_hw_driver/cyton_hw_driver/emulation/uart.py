"""What a serial receiver makes of bytes that were sent at another rate."""

_TOLERANCE = 0.03  # A mismatch of rates that ten bits can absorb.


def misread(data: bytes, sent_baud: float, read_baud: float) -> bytes:
    """Return what an 8N1 receiver reads from a burst of bytes sent back to back.

    It waits for a falling edge and samples the middle of each bit. As most receivers do, it passes
    a byte on even if its stop bit is wrong.
    """
    ratio = sent_baud / read_baud  # Sent bits per read bit.
    if abs(ratio - 1) <= _TOLERANCE:
        return data
    levels = [level for byte in data for level in (0, *(byte >> i & 1 for i in range(8)), 1)]

    def level_at(time: float) -> int:
        return levels[int(time)] if time < len(levels) else 1

    read, free = bytearray(), 0.0
    for edge, level in enumerate(levels):
        falls = level == 0 and (edge == 0 or levels[edge - 1] == 1)
        if falls and edge >= free and level_at(edge + ratio / 2) == 0:
            read.append(sum(level_at(edge + (i + 1.5) * ratio) << i for i in range(8)))
            free = edge + 9.5 * ratio
    return bytes(read)
