"""How unlike the others a face's light is: a two-covariance model, as in speaker verification.

Features are the photo's light plus the face's own deviation. Faces that share a photo show how large the
deviation usually is, and different photos show how much light varies. No forgery is needed to learn either.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

SCORES = 3  # that a metric gives each face
FREEDOM = 8.0  # of the Student t. Shade, hats and hands give heavy tails, where a Gaussian overstates the evidence
_TAMING = np.array(3.0)  # chosen on the validation photos, as are the next three
_SCATTER_PRIOR = 2.0  # faces' worth of belief that a photo's faces scatter as usual
_NEAR_MISS = 3.0  # a well-chosen donor strays this many times as far, in variance, as a face that belongs
_STRAYING = np.array([3.0, 6.0, 0.5])  # see `Metric.straying`
_MIN_SPREAD = 0.05  # a direction in which photos differ less than this carries no evidence
_SHRINKAGE = 1e-3


@dataclass(frozen=True)
class Metric:
    """Features may come in parts, as from several networks, which are scored apart and averaged.

    `noise` is (n,), or (n, d) for a `direct` metric.
    """

    mean: np.ndarray  # (d,)
    whiten: np.ndarray  # (d, m) to features of variance 1 over all faces
    taming: np.ndarray  # () how hard their extremes are pulled in
    centre: np.ndarray  # (m,) of those, once tamed
    axes: np.ndarray  # (m, k) along which a typical face deviates from its photo's light by 1
    spread: np.ndarray  # (parts, k / parts) the variance of light between photos, along each
    # (3,) How much less alike light is among people who stand apart: for the squared log of a face's size over the
    # others' mean, for that of two faces' sizes, and for each metre between two.
    straying: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, noise: np.ndarray, photos: np.ndarray) -> Self:
        """From faces' `features` (n, d) and `noise` (n,), and the number of the photo that each is in."""
        axes, spread = _discriminants(features, noise, photos)
        mean, whiten = features.mean(0), axes / np.sqrt(spread + noise.mean())
        tamed = _tamed((features - mean) @ whiten, _TAMING)
        axes, spread = _discriminants(tamed, noise, photos)
        return cls(mean, whiten, _TAMING, tamed.mean(0), axes, spread[None], _STRAYING)

    @classmethod
    def direct(cls, spread: np.ndarray) -> Self:
        """For features that were trained to fit the model as they are."""
        zero, same = np.zeros(spread.size), np.eye(spread.size, dtype=np.int8)
        return cls(zero, same, np.array(0.0), zero, same, spread, _STRAYING)

    @property
    def _telling(self) -> np.ndarray:
        """Shares of each part, by how well each axis tells photos apart."""
        return (share := self.spread / (1 + self.spread)) / share.sum(1, keepdims=True)

    def _points(self, features: np.ndarray) -> np.ndarray:
        points = (_tamed((features - self.mean) @ self.whiten, self.taming) - self.centre) @ self.axes
        return points.reshape(-1, *self.spread.shape)

    def _by_axis(self, noise: np.ndarray) -> np.ndarray:
        each = np.broadcast_to(noise.reshape(len(noise), -1), (len(noise), self.spread.size))
        return each.reshape(-1, *self.spread.shape)

    def against_rest(
        self,
        features: np.ndarray,
        mirrored: np.ndarray,
        noise: np.ndarray,
        counts: np.ndarray | float = 1,
        closeness: np.ndarray | float = 1,
    ) -> np.ndarray:
        """For each face, natural log ratios (n, SCORES) against "lit as the others are".

        They are for "lit in its own way", "lit nearly as the others are" and "lit as they are, but flipped".
        `counts` is how much of a face each is worth, and `closeness` (n, n) how much one's light says of another's.
        """
        points, flipped = self._points(features), self._points(mirrored)
        others = 1 - np.eye(len(points))
        freedom = np.maximum((others * counts).sum(1) - 1, 0)  # the others, less one for their mean
        expected, doubt, own = self._predicted(points, self._by_axis(noise), others * closeness, freedom)
        together = _log_t(points - expected, doubt + own)
        alone = _log_t(points, self.spread + own)
        nearly = _log_t(points - expected, _NEAR_MISS * (doubt + own))
        # p(x | its mirror image belongs) = p(x) p(mirror image | the others) / p(mirror image)
        mirror_belongs = alone + _log_t(flipped - expected, doubt + own) - _log_t(flipped, self.spread + own)
        return np.column_stack([alone, nearly, mirror_belongs]) - together[:, None]

    def _predicted(
        self, points: np.ndarray, noise: np.ndarray, closeness: np.ndarray, freedom: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each face, from all the others: the photo's light, its variance, and the face's own variance about it.

        The light has the prior N(0, spread), and face j sees it with the variance `scale * noise[j] / closeness[i, j]`.
        This is the posterior of a normal mean (Gelman et al., Bayesian Data Analysis, section 2.5).
        """
        weight, total, squares = (np.tensordot(closeness, points**power / noise, 1) for power in range(3))
        # Where the others agree closely, a difference means more; where each has its own light, less.
        scatter = ((squares - total**2 / weight) * self._telling).sum(2, keepdims=True)
        scale = (_SCATTER_PRIOR + scatter) / (_SCATTER_PRIOR + freedom[:, None, None])
        precision = 1 / self.spread + weight / scale
        return total / scale / precision, 1 / precision, noise * scale

    def squared_distances(self, features: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """(n, n), in units of the faces' own variance."""
        points, noise, shares = self._points(features), self._by_axis(noise), self._telling / len(self.spread)
        return np.array(
            [((x - points) ** 2 / (own + noise) * shares).sum((1, 2)) for x, own in zip(points, noise, strict=True)]
        )


def _tamed(whitened: np.ndarray, taming: np.ndarray) -> np.ndarray:
    """Pull extremes in: under harsh light, faces in one photo differ more (Garcia-Romero and Espy-Wilson 2011)."""
    return whitened / np.sqrt(1 + taming * (whitened**2).mean(1, keepdims=True))


def _discriminants(features: np.ndarray, noise: np.ndarray, photos: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Axes that make the covariance within photos the identity and that between photos diagonal, and its diagonal."""
    _, photo, counts = np.unique(photos, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), features.shape[1]))
    np.add.at(sums, photo, features / noise[:, None])
    deviations = (features - (sums / np.bincount(photo, 1 / noise)[:, None])[photo]) / np.sqrt(noise)[:, None]
    within = deviations.T @ deviations / (len(features) - len(counts))
    within += _SHRINKAGE * np.diag(within.diagonal()) + 1e-6 * within.diagonal().mean() * np.eye(len(within))
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    total, turn = np.linalg.eigh(np.atleast_2d(np.cov((features @ whiten).T)))
    spread = total - noise.mean()
    keep = np.argsort(-spread)[: max(int((spread > _MIN_SPREAD).sum()), 1)]
    return whiten @ turn[:, keep], np.maximum(spread[keep], _MIN_SPREAD)


def _log_t(offsets: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The log density of a multivariate Student t, up to a constant, averaged over the parts."""
    squared = (offsets**2 / variances).sum(2)
    return -0.5 * (np.log(variances).sum(2) + (FREEDOM + offsets.shape[2]) * np.log1p(squared / FREEDOM)).mean(1)
