"""Directions, and light as nine spherical harmonics (Ramamoorthi and Hanrahan 2001).

Directions are unit vectors in the camera's frame: x to the image's right, y up, z to the viewer.
"""

from functools import cache

import numpy as np

# What a matt surface keeps of each harmonic of the light (their equation 8).
LAMBERT = np.pi * np.array([1, 2 / 3, 2 / 3, 2 / 3, 1 / 4, 1 / 4, 1 / 4, 1 / 4, 1 / 4])


def harmonics(directions: np.ndarray) -> np.ndarray:
    """The real harmonics (..., 9) in the order 00, 1-1, 10, 11, 2-2, 2-1, 20, 21, 22 (their equation 3)."""
    x, y, z = np.moveaxis(directions, -1, 0)
    terms = [np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y]
    return np.stack(terms, -1) * np.sqrt(np.array([1, 3, 3, 3, 15, 15, 5 / 4, 15, 15 / 4]) / (4 * np.pi))


def irradiance(coefficients: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """The light that falls on an unshadowed surface."""
    return harmonics(normals) @ (LAMBERT * coefficients)


def direction(azimuth: float, elevation: float) -> np.ndarray:
    """From degrees. Positive azimuth is the image's right, positive elevation is above; (0, 0) is the camera.

    >>> direction(90, 0).round(3)
    array([1., 0., 0.])
    """
    across, up = np.radians([azimuth, elevation])
    return np.array([np.sin(across) * np.cos(up), np.sin(up), np.cos(across) * np.cos(up)])


def azimuth_elevation(vector: np.ndarray) -> tuple[float, float]:
    x, y, z = vector
    return float(np.degrees(np.arctan2(x, z))), float(np.degrees(np.arctan2(y, np.hypot(x, z))))


def angles_between(vectors: np.ndarray) -> np.ndarray:
    """Degrees (n, n) between every two of the unit `vectors` (n, 3)."""
    return np.degrees(np.arccos(np.clip(vectors @ vectors.T, -1, 1)))


@cache
def _hemisphere_covariance() -> np.ndarray:
    """Of the nine shadings over the visible hemisphere, by solid angle (which is uniform in z)."""
    z, turn = np.meshgrid((np.arange(64) + 0.5) / 64, np.arange(8) * np.pi / 4)
    radius = np.sqrt(1 - z**2)
    normals = np.stack([radius * np.cos(turn), radius * np.sin(turn), z], -1).reshape(-1, 3)
    return np.cov((harmonics(normals) * LAMBERT).T)


def shading_distances(coefficients: np.ndarray) -> np.ndarray:
    """D = (1 - correlation of two shaded hemispheres) / 2 for every two lights (n, 9) (Kee and Farid 2010).

    >>> lights = harmonics(np.array([direction(0, 0), direction(30, 0)]))
    >>> float(shading_distances(lights)[0, 1].round(3))
    0.171
    """
    covariance = coefficients @ _hemisphere_covariance() @ coefficients.T
    spread = np.sqrt(covariance.diagonal() + 1e-12)
    return np.maximum(1 - covariance / np.outer(spread, spread), 0) / 2
