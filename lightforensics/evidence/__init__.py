"""Lighting to a verdict: the metric, the calibration, and the one function that joins them."""
