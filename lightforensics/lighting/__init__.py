"""Faces to lighting: one module for each kind of evidence, all with the interface in `estimate`."""
