"""Bags: reading, recording, replaying and evaluating them."""
