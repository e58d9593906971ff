"""Benchmarks, statistics and timings."""
