"""One function from evidence to a verdict, for every method."""

from dataclasses import dataclass

import numpy as np

from lightforensics.evidence.calibration import Calibration, log_mean_exp
from lightforensics.evidence.metric import SCORES, Metric
from lightforensics.evidence.scores import Measured, peers, scored_by, scores_of, stacked


@dataclass(frozen=True)
class Judgement:
    log10_lr: float
    face_ratios: list[float]  # log10, in the order of the faces given
    flagged: list[int]  # positions in that order
    contributions: dict[str, float]
    distances: np.ndarray  # (faces, faces); NaN between two that share no kind of evidence


def judge(
    faces: list[Measured],
    metrics: dict[str, Metric],
    calibration: Calibration,
    threshold: float,
    question: int | None = None,
) -> Judgement:
    """Weigh "one of these faces, or the one at position `question`, came from another photo". All are `comparable`.

    Any face may be the one, so the photo's ratio is the mean of theirs. That is also what keeps a photo with many
    faces from having many chances to raise an alarm.
    """
    metrics = {kind: metrics[kind] for kind in calibration.kinds}
    scores = scores_of(faces, metrics)
    ratios = calibration.face_ratios(scores)
    oddest = int(ratios.argmax()) if question is None else question
    log10_lr = calibration.bounded(float(log_mean_exp(ratios) if question is None else ratios[question]))
    flagged = []
    if log10_lr > threshold:
        either = len(faces) == 2 and any(peers(faces, kind) for kind in metrics)
        flagged = [0, 1] if either else [oddest]
    # There may be more: look again without the flagged, for as long as most faces remain.
    while flagged and question is None and 2 * (len(flagged) + 1) < len(faces):
        rest = [position for position in range(len(faces)) if position not in flagged]
        again = calibration.face_ratios(scores_of([faces[position] for position in rest], metrics))
        if calibration.bounded(float(log_mean_exp(again))) <= threshold:
            break
        flagged.append(rest[int(again.argmax())])
    shares = dict(zip(metrics, calibration.contributions(scores[oddest]).reshape(-1, SCORES).sum(1), strict=True))
    return Judgement(
        log10_lr,
        [calibration.bounded(ratio) for ratio in ratios],
        sorted(flagged),
        {kind: round(float(share), 3) + 0 for kind, share in shares.items() if oddest in scored_by(faces, kind)},
        distances(faces, metrics, calibration),
    )


def distances(faces: list[Measured], metrics: dict[str, Metric], calibration: Calibration) -> np.ndarray:
    """(faces, faces), with each kind of evidence that both have counting as much as it does in the ratio."""
    squared, shares = np.zeros((2, len(faces), len(faces)))
    weights = calibration.weights.mean(0).reshape(-1, SCORES).sum(1) + 1e-9
    for kind, weight in zip(calibration.kinds, weights, strict=True):
        if positions := [position for position, face in enumerate(faces) if face.lightings[kind].present]:
            features, _, noise = stacked([faces[position].lightings[kind] for position in positions])
            among = np.ix_(positions, positions)
            squared[among] += weight * metrics[kind].squared_distances(features, noise)
            shares[among] += weight
    return np.sqrt(squared / np.where(shares > 0, shares, np.nan)) / calibration.usual_distance
