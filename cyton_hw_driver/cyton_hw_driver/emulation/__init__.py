"""What every emulator shares: a pseudo-terminal that behaves as a serial line."""
