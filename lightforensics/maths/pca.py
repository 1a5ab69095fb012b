"""Principal component analysis, for faces and for spectra."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Basis:
    """A mean and orthonormal components, the strongest first.

    >>> basis = Basis.fit(np.array([[0.0, 1], [2, 1], [4, 1]]), 1)
    >>> basis.project(np.array([5.0, 1])), basis.explained
    (array([3.]), array([1.]))
    """

    mean: np.ndarray  # (d,)
    components: np.ndarray  # (k, d)
    variances: np.ndarray  # (at least k,): every eigenvalue, those of dropped components too

    @classmethod
    def fit(cls, samples: np.ndarray, count: int, *, centred: bool = True) -> Self:
        """The first `count` components of `samples` (n, d), or as many as the samples span."""
        mean = samples.mean(0, dtype=float) if centred else np.zeros(samples.shape[1])
        offsets = samples - mean
        if len(samples) < samples.shape[1]:
            _, singular, components = np.linalg.svd(offsets, full_matrices=False)
            variances = singular**2 / len(samples)
        else:  # the covariance is the smaller matrix
            variances, vectors = np.linalg.eigh(offsets.T @ offsets / len(samples))
            variances, components = variances[::-1].clip(0), vectors.T[::-1]
        components = components[: min(count, int((variances > 1e-12 * variances[0]).sum()))]
        largest = components[np.arange(len(components)), abs(components).argmax(1)]
        return cls(mean, components * np.sign(largest)[:, None], variances)

    def project(self, samples: np.ndarray) -> np.ndarray:
        """The weights (..., k) of `samples` (..., d)."""
        return (samples - self.mean) @ self.components.T

    def reconstruct(self, weights: np.ndarray) -> np.ndarray:
        """The samples (..., d) that the leading `weights` (..., up to k) stand for."""
        return self.mean + weights @ self.components[: weights.shape[-1]]

    @property
    def explained(self) -> np.ndarray:
        """The share of the variance in the first 1, 2, ... k components."""
        return np.cumsum(self.variances[: len(self.components)]) / self.variances.sum()

    def truncation_error(self, count: int) -> float:
        """The mean squared distance of a sample from its reconstruction by `count` components."""
        return float(self.variances[count:].sum())
