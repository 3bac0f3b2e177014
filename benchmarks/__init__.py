"""Measurements. Their results are in docs/measurements.md."""
