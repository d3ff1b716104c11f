"""Dynamixel servos on protocol 1.0: their back end and their emulator."""
