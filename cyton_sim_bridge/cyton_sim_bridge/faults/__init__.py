"""Seeded faults on the line to an emulated arm, and what the driver does about them."""
