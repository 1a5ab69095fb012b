"""One function from evidence to a verdict, for every method."""

from dataclasses import dataclass

import numpy as np

from lightforensics.evidence.calibration import Calibration, log_mean_exp
from lightforensics.evidence.metric import Metric
from lightforensics.lighting.estimate import Lighting

Measured = dict[str, Lighting]  # one face, by kind of evidence


@dataclass(frozen=True)
class Judgement:
    log10_lr: float
    face_ratios: list[float]  # log10, in the order of the faces given
    flagged: list[int]  # positions in that order
    contributions: dict[str, float]
    distances: np.ndarray  # (faces, faces)


def stacked(faces: list[Measured], kind: str) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The faces' features, mirrored features and noise, or None unless all of them have this kind of evidence."""
    lightings = [face[kind] for face in faces]
    if any(x.features is None for x in lightings):
        return None
    return (
        np.array([x.features for x in lightings]),
        np.array([x.mirrored for x in lightings]),
        np.array([x.noise for x in lightings]),
    )


def scores_of(faces: list[Measured], metrics: dict[str, Metric]) -> np.ndarray:
    """(faces, 2 kinds): each metric's two scores. Evidence that is missing favours neither side."""
    none = np.zeros((len(faces), 2))
    return np.hstack(
        [m.against_rest(*found) if (found := stacked(faces, kind)) else none for kind, m in metrics.items()]
    )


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
    # Two pasted faces hide each other, so look again without the first, for as long as most faces remain.
    while flagged and question is None and 2 * (len(flagged) + 1) < len(faces):
        rest = [position for position in range(len(faces)) if position not in flagged]
        again = calibration.face_ratios(scores_of([faces[position] for position in rest], metrics))
        if calibration.bounded(float(log_mean_exp(again))) <= threshold:
            break
        flagged.append(rest[int(again.argmax())])
    shares = calibration.contributions(scores[oddest]).reshape(-1, 2).sum(1)
    return Judgement(
        log10_lr,
        [calibration.bounded(ratio) for ratio in ratios],
        sorted(flagged),
        {kind: round(float(share), 3) + 0 for kind, share in zip(metrics, shares, strict=True) if stacked(faces, kind)},
        _distances(faces, metrics, calibration),
    )


def _distances(faces: list[Measured], metrics: dict[str, Metric], calibration: Calibration) -> np.ndarray:
    squared, weights = [], []
    for (kind, metric), weight in zip(metrics.items(), calibration.weights.mean(0)[::2], strict=True):
        if found := stacked(faces, kind):
            squared.append(metric.squared_distances(found[0], found[2]))
            weights.append(abs(weight) + 1e-9)
    return np.sqrt(np.average(squared, axis=0, weights=weights))
