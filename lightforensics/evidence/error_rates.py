"""How well the tool does on labelled photos."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from lightforensics.core.result import Result, Terms

_Z = 1.96  # 95% intervals


@dataclass(frozen=True)
class Label:
    path: str
    spliced: bool
    group: str


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of_share(cls, hits: np.ndarray) -> Self | None:
        """Wilson's interval."""
        if not (count := len(hits)):
            return None
        share, pull = float(hits.mean()), _Z**2 / count
        centre, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return cls(share, max((centre - reach) / (1 + pull), 0), min((centre + reach) / (1 + pull), 1))

    @classmethod
    def of_auc(cls, spliced: np.ndarray, authentic: np.ndarray) -> Self | None:
        """Newcombe's score interval (2006), which stays honest for few photos and for an AUC of 1."""
        if not len(spliced) or not len(authentic):
            return None
        ranked = np.sort(authentic)
        auc = float(
            (np.searchsorted(ranked, spliced) + np.searchsorted(ranked, spliced, "right")).mean() / (2 * len(ranked))
        )
        true, size = np.linspace(0, 1, 2001), (len(spliced) + len(authentic)) / 2
        variance = true * (1 - true) * (1 + (size - 1) * ((1 - true) / (2 - true) + true / (1 + true)))
        fitting = np.r_[true[(true - auc) ** 2 <= _Z**2 * variance / (len(spliced) * len(authentic))], auc]
        return cls(auc, float(fitting.min()), float(fitting.max()))


def cllr(spliced: np.ndarray, authentic: np.ndarray) -> float:
    """From log10 ratios."""
    return float(sum(np.logaddexp(0, np.log(10) * x).mean() for x in (-spliced, authentic)) / np.log(4))


@dataclass(frozen=True)
class Figures:
    authentic: int
    spliced: int
    assessed: Estimate | None
    detected: Estimate | None  # among all the spliced photos
    false_alarms: Estimate | None  # among all the authentic ones
    auc: Estimate | None
    cllr: float | None  # 0 is perfect, 1 is no information, above 1 is misleading (Brümmer and du Preez 2006)
    detected_among_assessed: Estimate | None
    false_alarms_among_assessed: Estimate | None  # the rate that a threshold is set for


@dataclass(frozen=True)
class Evaluation:
    terms: Terms
    overall: Figures
    groups: dict[str, Figures]
    failed: list[Result]
    ratios: np.ndarray  # log10, a photo; one that wasn't assessed carries no evidence and counts as 0
    spliced: np.ndarray
    left_out: list[str] | None = None  # the model's own calibration photos; None if it doesn't know them
    assumed_encoding: str | None = None  # of the labels, if they aren't Unicode and a group's name depends on it

    @classmethod
    def of(cls, labels: list[Label], results: Iterable[Result]) -> Self:
        rows, failed = [], []
        for result in results:
            rows.append((result.log10_lr or 0.0, result.assessed, result.verdict == "inconsistent"))
            if result.verdict == "error":
                failed.append(result)
        ratios, assessed, flagged = map(np.array, zip(*rows, strict=True))
        spliced, groups = np.array([label.spliced for label in labels]), np.array([label.group for label in labels])

        def figures(among: np.ndarray) -> Figures:
            fake, real = among & spliced, among & ~spliced
            return Figures(
                int(real.sum()),
                int(fake.sum()),
                Estimate.of_share(assessed[among]),
                Estimate.of_share(flagged[fake]),
                Estimate.of_share(flagged[real]),
                Estimate.of_auc(ratios[fake], ratios[real]),
                cllr(ratios[fake], ratios[real]) if fake.any() and real.any() else None,
                Estimate.of_share(flagged[fake & assessed]),
                Estimate.of_share(flagged[real & assessed]),
            )

        by_group = {name: figures(groups == name) for name in sorted({label.group for label in labels} - {""})}
        return cls(result.terms, figures(np.ones(len(labels), bool)), by_group, failed, ratios, spliced)

    def roc(self) -> np.ndarray:
        """Points (false alarms, detected), from the highest threshold down."""
        thresholds = np.unique(self.ratios)
        shares = [
            1 - np.searchsorted(np.sort(self.ratios[side]), thresholds) / side.sum()
            for side in (~self.spliced, self.spliced)
        ]
        return np.vstack([(0, 0), np.column_stack(shares)[::-1]])

    def reliability(self, bins: int = 8) -> np.ndarray:
        """Points (stated, observed) log10 ratio, for photos sorted into `bins` by what was stated."""
        points = []
        for part in np.array_split(np.argsort(self.ratios), min(bins, len(self.ratios))):
            fake, real = ((side[part].sum() + 0.5) / side.sum() for side in (self.spliced, ~self.spliced))
            points.append((self.ratios[part].mean(), np.log10(fake / real)))
        return np.array(points)
