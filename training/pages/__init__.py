"""Invented screenshots, collages and scenes with screens in them, in which the separate photos are known."""
