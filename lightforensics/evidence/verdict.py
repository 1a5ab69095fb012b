"""One function from evidence to a verdict, for every method."""

from dataclasses import dataclass

import numpy as np

from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.metric import SCORES, Metric
from lightforensics.evidence.scores import Measured, log_priors, panels_of, peers, scored_by, scores_of, stacked

_CASTING_VOTE = 0.5  # of the lesser of two faces: what the rest must be worth to decide between them


@dataclass(frozen=True)
class Judgement:
    log10_lr: float
    face_ratios: list[float]  # log10, in the order of the faces given
    flagged: list[int]  # positions in that order
    paired: list[int]  # those of them that only disagree with each other: either may be the odd one
    contributions: dict[str, float]
    distances: np.ndarray  # (faces, faces); NaN between two that share no panel, or no kind of evidence


def judge(
    faces: list[Measured],
    metrics: dict[str, Metric],
    calibration: Calibration,
    threshold: float,
    question: int | None = None,
) -> Judgement:
    """Weigh "one of these faces, or the one at position `question`, came from another photo". All are `comparable`.

    Any face may be the one, so the picture's ratio is the mean of theirs. That is also what keeps a picture with many
    faces or panels from having many chances to raise an alarm.
    """
    metrics = {kind: metrics[kind] for kind in calibration.kinds}
    panels, scores = panels_of(faces), np.zeros((len(faces), len(metrics) * SCORES))
    for panel in panels:
        scores[panel] = scores_of([faces[position] for position in panel], metrics)
    ratios = calibration.face_ratios(scores)
    # What each face adds to the picture's ratio.
    parts = ratios + (
        log_priors(faces) if question is None else np.where(np.arange(len(faces)) == question, 0, -np.inf)
    )
    log10_lr, oddest = calibration.bounded(np.logaddexp.reduce(parts)), int(parts.argmax())
    flagged, paired = [], []
    for panel in panels if log10_lr > threshold else ():
        if oddest in panel or calibration.bounded(np.logaddexp.reduce(parts[panel])) > threshold:
            group, first = [faces[position] for position in panel], int(parts[panel].argmax())
            if any(peers(group, kind) for kind in metrics) and first in (two := _only_two(group)):
                odd = two
                paired += [panel[position] for position in two]
            else:
                odd = [first] if question is not None else _odd_ones(group, first, metrics, calibration, threshold)
            flagged += [panel[position] for position in odd]
    shares = dict(zip(metrics, calibration.contributions(scores[oddest]).reshape(-1, SCORES).sum(1), strict=True))
    return Judgement(
        log10_lr,
        [calibration.bounded(ratio) for ratio in ratios],
        sorted(flagged),
        paired,
        {kind: round(float(share), 3) + 0 for kind, share in shares.items() if oddest in scored_by(faces, kind)},
        distances(faces, metrics, calibration),
    )


def _only_two(faces: list[Measured]) -> list[int]:
    """The two faces that count most, if the others are worth too little to say which of them is the odd one."""
    worth = np.exp(log_priors(faces))
    *others, second, first = np.argsort(worth, kind="stable").tolist()
    return [first, second] if worth[others].sum() < _CASTING_VOTE * worth[second] else []


def _odd_ones(
    faces: list[Measured], first: int, metrics: dict[str, Metric], calibration: Calibration, threshold: float
) -> list[int]:
    """There may be more than the `first` in a panel: look again without them, for as long as most faces remain."""
    odd = [first]
    while 2 * (len(odd) + 1) < len(faces):
        positions = [position for position in range(len(faces)) if position not in odd]
        rest = [faces[position] for position in positions]
        parts = calibration.face_ratios(scores_of(rest, metrics)) + log_priors(rest)
        if calibration.bounded(np.logaddexp.reduce(parts)) <= threshold:
            break
        odd.append(positions[int(parts.argmax())])
    return odd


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
    panels = np.array([face.panel for face in faces])
    compared = (shares > 0) & (panels[:, None] == panels)
    return np.sqrt(squared / np.where(compared, shares, np.nan)) / calibration.usual_distance
