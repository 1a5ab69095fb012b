"""Layers, losses and gradient descent."""
