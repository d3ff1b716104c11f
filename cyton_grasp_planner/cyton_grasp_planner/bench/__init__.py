"""Benchmarks, each measured beside its peer."""
