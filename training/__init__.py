"""Recipes that rebuild `models/` and `sample_images/` from a data folder; see docs/training.md."""
