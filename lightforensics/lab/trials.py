"""The calibration that authentic photos, and the splices simulated from them, give."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.scores import Measured, comparable, log_priors, scores_of
from lightforensics.evidence.verdict import distances
from lightforensics.lab.forgers import FLAWLESS, FLIPS, FORGERS, Trials
from lightforensics.lighting.estimate import Lighting


class _Photo(NamedTuple):
    number: int  # of the authentic photo that it is, or that it was made from
    scores: np.ndarray  # (faces, scores)
    priors: np.ndarray  # (faces,) the log of each face's share in the photo's ratio

    def ratio(self, calibration: Calibration) -> float:
        return calibration.bounded(np.logaddexp.reduce(calibration.face_ratios(self.scores) + self.priors))


Scored = list[_Photo]

_FOLDS = 5
_RIDGE = 1e-3
_QUANTILES = np.linspace(0, 1, 201)


def calibration_from(trials: Trials, faces: list[Measured], metrics: dict[str, Metric]) -> Calibration:
    """Photos in which none of the `metrics` has evidence take no part."""
    authentic, spliced = scored(trials, faces, metrics)
    kinds = tuple(metrics)
    # Each photo is scored by weights that were fitted without it, or a small set would flatter its own threshold.
    held_out = [_fitted(kinds, authentic, spliced, without=fold) for fold in range(_FOLDS)]

    def sorted_ratios(photos: Scored) -> np.ndarray:
        return np.sort([photo.ratio(held_out[photo.number % _FOLDS]) for photo in photos])

    rng = np.random.default_rng(0)
    one_face_each = [
        _Photo(x.number, x.scores[[rng.choice(len(x.priors), p=np.exp(x.priors))]], np.zeros(1)) for x in authentic
    ]
    from_other_photos = [photo for forged in spliced[:-1] for photo in forged]
    whole = replace(
        _fitted(kinds, authentic, spliced),
        authentic=sorted_ratios(authentic),
        questioned=sorted_ratios(one_face_each),
        spliced=np.quantile(sorted_ratios(from_other_photos), _QUANTILES),
    )
    apart = [
        distances([faces[face] for face in _best_two(group, faces)], metrics, whole)[0, 1] for group in trials.members()
    ]
    return replace(whole, usual_distance=np.array(np.nanmedian(apart) + 1e-9))


def _best_two(group: np.ndarray, faces: list[Measured]) -> list[int]:
    return sorted(group, key=lambda face: -faces[face].reliability)[:2]


def scored(trials: Trials, faces: list[Measured], metrics: dict[str, Metric]) -> tuple[Scored, list[Scored]]:
    """The authentic photos, and the splices of each forger."""
    members = trials.members()

    def score(into: Scored, target: int, lightings: dict[str, Lighting]) -> None:
        """Add the photo of `target`, with `lightings` in place of that face's own, unless they can't be scored."""
        photo = trials.photos[target]
        group = [
            replace(faces[face], lightings=lightings) if face == target else faces[face] for face in members[photo]
        ]
        positions = comparable(group, metrics)
        if target - members[photo][0] in positions:
            compared = [group[position] for position in positions]
            into.append(_Photo(photo, scores_of(compared, metrics), log_priors(compared)))

    authentic: Scored = []
    spliced: list[Scored] = [[] for _ in (*FORGERS, FLIPS)]
    for group in members:
        for first in comparable([faces[face] for face in group], metrics)[:1]:
            score(authentic, group[first], faces[group[first]].lightings)
        for target in _best_two(group, faces):
            score(spliced[-1], target, {kind: x.flipped() for kind, x in faces[target].lightings.items()})
    for forger, target, donor in trials.swaps:
        score(spliced[forger], target, faces[donor].lightings)
    return authentic, spliced


def _fitted(
    kinds: tuple[str, ...], authentic: Scored, spliced: list[Scored], without: int | None = None
) -> Calibration:
    """Weights and biases from every fold but one. Its known ratios are zeros, as many as set the cap."""

    def kept(photos: Scored) -> Scored:
        return [photo for photo in photos if photo.number % _FOLDS != without]

    rows = np.array([_regression(kept(authentic), kept(forged)) for forged in spliced])
    rows = np.vstack([rows, np.zeros(rows.shape[1])])  # the flawless forger, whose ratio is always 1
    weights, biases = rows[:, :-1], rows[:, -1] + np.log([*(forger.share for forger in FORGERS), FLIPS, FLAWLESS])
    unknown = np.zeros(len(authentic))
    return Calibration(kinds, weights, biases, unknown, unknown, unknown, np.array(1.0))


def _regression(authentic: Scored, spliced: Scored) -> np.ndarray:
    """The weights and bias of the faces' log ratios that give the photos the lowest Cllr."""
    photos = authentic + spliced
    sizes = np.array([len(photo.scores) for photo in photos])
    starts, scores = np.cumsum(sizes) - sizes, np.vstack([photo.scores for photo in photos])
    priors = np.concatenate([photo.priors for photo in photos])
    design = np.column_stack([scores, np.ones(len(scores))])
    sign = np.repeat([1, -1], [len(authentic), len(spliced)])
    share = np.repeat([1 / len(authentic), 1 / len(spliced)], [len(authentic), len(spliced)])

    ridge = max(_RIDGE, 1 / len(authentic))  # few photos can't settle many weights

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = design @ weights + priors
        totals = np.logaddexp.reduceat(logs, starts)
        margins = sign * totals
        slopes = np.repeat(share * sign * expit(margins), sizes) * np.exp(logs - np.repeat(totals, sizes))
        return share @ np.logaddexp(0, margins) + ridge * weights @ weights, slopes @ design + 2 * ridge * weights

    # No evidence may count backwards: a light that differs more can't speak for the photo.
    bounds = [(0.0, None)] * scores.shape[1] + [(None, None)]
    return minimize(cost, np.r_[np.full(scores.shape[1], 0.1), 0], jac=True, bounds=bounds).x
