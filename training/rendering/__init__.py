"""Invented heads under known lights."""
