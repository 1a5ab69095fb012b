"""Faces to lighting: a module for each kind of evidence, with the interface in `estimate` and a line in `registry`."""
