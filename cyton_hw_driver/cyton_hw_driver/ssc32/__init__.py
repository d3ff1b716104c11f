"""The Lynxmotion SSC-32 servo board: its back end and its emulator."""
