"""One function from evidence to a verdict, for every method."""

from dataclasses import dataclass

import numpy as np

from lightforensics.evidence.calibration import Calibration, log_mean_exp
from lightforensics.evidence.metric import SCORES, Metric
from lightforensics.lighting.estimate import Lighting

_DEPTH_NOISE = 9.0  # a face half the size of the rest has 5 times the variance. Fitted to the validation photos
_CROWD = 5  # the fewest faces of which two can be pasted and most are not


@dataclass(frozen=True)
class Measured:
    """One face."""

    lightings: dict[str, Lighting]  # by kind of evidence
    size: float = 1.0  # in any unit that the photo's faces share


@dataclass(frozen=True)
class Judgement:
    log10_lr: float
    face_ratios: list[float]  # log10, in the order of the faces given
    flagged: list[int]  # positions in that order
    contributions: dict[str, float]
    distances: np.ndarray  # (faces, faces)


def stacked(faces: list[Measured], kind: str) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The faces' features, mirrored features and noise, or None unless all of them have this kind of evidence."""
    lightings = [face.lightings[kind] for face in faces]
    if any(x.features is None for x in lightings):
        return None
    return (
        np.array([x.features for x in lightings]),
        np.array([x.mirrored for x in lightings]),
        np.array([x.noise for x in lightings]),
    )


def _depth_noise(faces: list[Measured]) -> np.ndarray:
    """A face much smaller or larger than the rest stands elsewhere, where the light is often innocently different."""
    sizes = np.log([face.size for face in faces])
    return 1 + _DEPTH_NOISE * ((sizes - sizes.mean()) * len(faces) / (len(faces) - 1)) ** 2


def _against_rest(faces: list[Measured], metrics: dict[str, Metric]) -> np.ndarray:
    """(faces, kinds * SCORES). Evidence that is missing favours neither side."""
    scores, depth = np.zeros((len(faces), len(metrics), SCORES)), _depth_noise(faces)
    for index, (kind, metric) in enumerate(metrics.items()):
        if found := stacked(faces, kind):
            features, mirrored, noise = found
            scores[:, index] = metric.against_rest(features, mirrored, noise * depth)
    return scores.reshape(len(faces), -1)


def _oddest(scores: np.ndarray) -> int:
    """By each kind's first score, since the calibration that would weigh them is fitted later."""
    return int(scores[:, ::SCORES].sum(1).argmax())


def scores_of(faces: list[Measured], metrics: dict[str, Metric]) -> np.ndarray:
    """(faces, kinds * SCORES).

    Two pasted faces hide each other, so in a crowd half of a face's score is taken without the oddest other face.
    """
    scores = _against_rest(faces, metrics)
    if len(faces) < _CROWD:
        return scores
    first = _oddest(scores)
    rest = faces[:first] + faces[first + 1 :]
    trimmed = _against_rest(rest, metrics)
    second = _oddest(trimmed)
    own = _against_rest([faces[first], *rest[:second], *rest[second + 1 :]], metrics)[0]
    return (scores + np.insert(trimmed, first, own, axis=0)) / 2


def judge(
    faces: list[Measured],
    metrics: dict[str, Metric],
    calibration: Calibration,
    threshold: float,
    question: int | None = None,
) -> Judgement:
    """Weigh "one of these two or more faces, or the one at position `question`, came from another photo".

    Any face may be the one, so the photo's ratio is the mean of theirs. That is also what keeps a photo with many
    faces from having many chances to raise an alarm.
    """
    scores = scores_of(faces, metrics)
    ratios = calibration.face_ratios(scores)
    oddest = int(ratios.argmax()) if question is None else question
    log10_lr = calibration.bounded(float(log_mean_exp(ratios) if question is None else ratios[question]))
    flagged = []
    if log10_lr > threshold:
        flagged = [0, 1] if len(faces) == 2 else [oddest]
    # There may be more: look again without the flagged, for as long as most faces remain.
    while flagged and question is None and 2 * (len(flagged) + 1) < len(faces):
        rest = [position for position in range(len(faces)) if position not in flagged]
        again = calibration.face_ratios(scores_of([faces[position] for position in rest], metrics))
        if calibration.bounded(float(log_mean_exp(again))) <= threshold:
            break
        flagged.append(rest[int(again.argmax())])
    shares = calibration.contributions(scores[oddest]).reshape(-1, SCORES).sum(1)
    return Judgement(
        log10_lr,
        [calibration.bounded(ratio) for ratio in ratios],
        sorted(flagged),
        {kind: round(float(share), 3) + 0 for kind, share in zip(metrics, shares, strict=True) if stacked(faces, kind)},
        distances(faces, metrics, calibration),
    )


def distances(faces: list[Measured], metrics: dict[str, Metric], calibration: Calibration) -> np.ndarray:
    """(faces, faces), with each kind of evidence counting as much as it does in the ratio."""
    squared, weights = [], []
    for (kind, metric), weight in zip(metrics.items(), calibration.weights.mean(0).reshape(-1, SCORES), strict=True):
        if found := stacked(faces, kind):
            squared.append(metric.squared_distances(found[0], found[2]))
            weights.append(weight.sum() + 1e-9)
    return np.sqrt(np.average(squared, axis=0, weights=weights)) / calibration.usual_distance
