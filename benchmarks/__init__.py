"""Measurements of the installed tool; docs/accuracy.md and docs/speed.md hold their results."""
