"""From faces' scores to a likelihood ratio that means what it says, and from a false-alarm rate to a threshold."""

import math
from dataclasses import dataclass

import numpy as np

from lightforensics.core.errors import SettingsError

CONFIDENCE = 0.95  # that the true false-alarm rate is no higher than the one asked for
DIGITS = 3


@dataclass(frozen=True)
class Calibration:
    """Each kind of forger, careless to skilled, has a logistic regression on all the scores. Their ratios are averaged.

    Fitting the weights together is what keeps correlated evidence from counting twice.
    """

    kinds: tuple[str, ...]  # of evidence, in the order of the scores
    weights: np.ndarray  # (forgers, scores)
    biases: np.ndarray  # (forgers,), with the log of each forger's prior share
    authentic: np.ndarray  # sorted log10 ratios of known authentic photos
    questioned: np.ndarray  # sorted, of one face in each of those photos
    spliced: np.ndarray  # quantiles of the ratios of simulated splices
    usual_distance: np.ndarray  # () the median between two faces of an authentic photo

    def face_ratios(self, scores: np.ndarray) -> np.ndarray:
        """Natural log ratios (faces,) from the metrics' scores (faces, scores)."""
        return np.logaddexp.reduce(scores @ self.weights.T + self.biases, axis=1)

    def contributions(self, scores: np.ndarray) -> np.ndarray:
        """What each of one face's scores adds to its ratio, in log10, by the forgers that explain it best."""
        logs = self.weights @ scores + self.biases
        return np.exp(logs - np.logaddexp.reduce(logs)) @ self.weights * scores / np.log(10)

    @property
    def cap(self) -> float:
        """n authentic photos can't show that anything is rarer among them than 1 in n (Vergeer et al. 2016)."""
        return math.ceil(math.log10(len(self.authentic)) * 10**DIGITS) / 10**DIGITS

    def bounded(self, natural_log: float) -> float:
        """As the record gives it."""
        return round(min(max(float(natural_log) / math.log(10), -self.cap), self.cap), DIGITS) + 0

    def threshold(self, rate: float, *, questioned: bool = False) -> float:
        """The lowest known score that, with CONFIDENCE, no more than `rate` of authentic photos exceed."""
        known = (self.questioned if questioned else self.authentic)[::-1]

        def highest_passed(rate: float) -> float | None:
            """None if there are too few photos to tell, or if that score is at the cap, which nothing exceeds."""
            above = _tolerated(len(known), rate)
            return float(known[above]) if above >= 0 and known[above] < self.cap else None

        if (score := highest_passed(rate)) is None:
            lowest = next((rate for rate in np.arange(1, 501) / 1000 if highest_passed(rate) is not None), 0.5)
            raise SettingsError(
                f"a false-alarm rate of {rate:g} is lower than this model's {len(known)} calibration photos can "
                f"support: use {lowest:g} or more, or run `lightforensics calibrate` on more photos"
            )
        return max(score, 0.0)


def _tolerated(photos: int, rate: float) -> int:
    """The most known scores that may lie above the threshold (a binomial tolerance limit); -1 if none will do."""
    counts = np.arange(1, photos + 1)
    steps = np.log((photos - counts + 1) / counts * rate / (1 - rate))
    chances = np.exp(photos * np.log1p(-rate) + np.r_[0, np.cumsum(steps)])
    return int(np.searchsorted(np.cumsum(chances), 1 - CONFIDENCE, side="right")) - 1
