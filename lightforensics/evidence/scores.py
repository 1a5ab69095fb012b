"""Each face's scores: for every kind of evidence, how unlike its light is to what it is compared with."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lightforensics.evidence.metric import SCORES, Metric
from lightforensics.lighting.estimate import Lighting

_BYSTANDER, _BYSTANDER_POWER = 0.8, 3  # below this share of the foreground's size, a face's worth falls by this power
_PLAIN_SIZE = 4.0  # pixels a cm, or eyes 25 apart: a face that can be seen so well counts, however large the others are
_CROWD = 5  # the fewest faces of which two can be pasted and most are not


@dataclass(frozen=True)
class Measured:
    """One face."""

    lightings: dict[str, Lighting]  # by kind of evidence
    size: float = 1.0  # pixels a cm
    reliability: float = 1.0  # as in `Skin`. Its lightings' noise allows for it already
    panel: int | None = 0  # faces are compared only with those of the same panel
    place: complex = 0j  # x + iy in pixels

    @classmethod
    def of(cls, lightings: dict[str, Lighting], size: float, reliability: float, place: complex = 0j) -> Self:
        """With the noise of every kind raised as far as the face is unreliable."""
        noisier = {kind: replace(x, noise=x.noise / reliability) for kind, x in lightings.items()}
        return cls(noisier, size, reliability, place=place)


def stacked(lightings: Sequence[Lighting]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features (n, d), mirrored features (n, d) and noise (n,) or (n, d)."""
    return (
        np.array([x.features for x in lightings]),
        np.array([x.mirrored for x in lightings]),
        np.array([x.noise for x in lightings]),
    )


def peers(faces: Sequence[Measured], kind: str) -> list[int]:
    """The positions of the faces that `kind` compares with another of their panel."""
    lightings = [face.lightings[kind] for face in faces]
    positions = [position for position, x in enumerate(lightings) if x.present and not x.expected]
    counts = Counter(faces[position].panel for position in positions)
    return [position for position in positions if counts[faces[position].panel] > 1]


def panels_of(faces: Sequence[Measured]) -> list[list[int]]:
    """The positions of each panel's faces."""
    panels = dict.fromkeys(face.panel for face in faces)
    return [[position for position, face in enumerate(faces) if face.panel == panel] for panel in panels]


def _weights(faces: Sequence[Measured]) -> np.ndarray:
    """How much of a face each is worth: less if it can hardly be measured, or stands far behind its panel's people."""
    weights, sizes = np.array([(face.reliability, face.size) for face in faces]).T
    for panel in panels_of(faces):
        foreground = min(
            np.sort(sizes[panel])[-2:][0], _PLAIN_SIZE
        )  # the second largest, since it takes two to compare
        weights[panel] *= np.minimum(sizes[panel] / (_BYSTANDER * foreground), 1) ** _BYSTANDER_POWER
    return weights


def log_priors(faces: Sequence[Measured]) -> np.ndarray:
    """Each face's share in the picture's ratio. One that is worth little doesn't water down the others."""
    weights = _weights(faces)
    return np.log(weights / weights.sum())


def scored_by(faces: Sequence[Measured], kind: str) -> set[int]:
    """The positions of the faces that `kind` scores, against each other or alone."""
    return {*peers(faces, kind), *(position for position, face in enumerate(faces) if face.lightings[kind].expected)}


def comparable(faces: Sequence[Measured], kinds: Iterable[str]) -> list[int]:
    """The positions of the faces that any of `kinds` scores."""
    return sorted({position for kind in kinds for position in scored_by(faces, kind)})


def _standing(faces: Sequence[Measured], weights: np.ndarray, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    """People who stand together share a light. Elsewhere it is often innocently different.

    So each face's noise is multiplied by a factor (n,) for how far before or behind the rest it is, and it is judged
    mostly by its neighbours, with a closeness (n, n) of up to 1.
    """
    sizes, places = np.array([face.size for face in faces]), np.array([face.place for face in faces])
    depths, (by_line, by_depth, by_metre) = np.log(sizes), metric.straying
    gaps = depths - (weights @ depths - weights * depths) / (weights.sum() - weights)  # from the mean of the others
    metres = abs(places[:, None] - places) / np.sqrt(sizes[:, None] * sizes) / 100
    return 1 + by_line * gaps**2, 1 / (1 + by_depth * (depths[:, None] - depths) ** 2 + by_metre * metres)


def _scores_by(faces: Sequence[Measured], kind: str, metric: Metric) -> np.ndarray:
    """(faces, SCORES). Evidence that is absent favours neither side."""
    scores = np.zeros((len(faces), SCORES))
    if positions := peers(faces, kind):
        group = [faces[position] for position in positions]
        features, mirrored, noise = stacked([face.lightings[kind] for face in group])
        weights = _weights(group)
        out_of_line, closeness = _standing(group, weights, metric)
        scores[positions] = metric.against_rest(features, mirrored, (noise.T * out_of_line).T, weights, closeness)
    for position, face in enumerate(faces):
        if expected := face.lightings[kind].expected:  # it stands in for another face
            scores[position] = metric.against_rest(*stacked([face.lightings[kind], expected]))[0]
    return scores


def _plain_scores(faces: Sequence[Measured], metrics: dict[str, Metric]) -> np.ndarray:
    return np.hstack([_scores_by(faces, kind, metric) for kind, metric in metrics.items()])


def _oddest(scores: np.ndarray) -> int:
    """By each kind's first score, since the calibration that would weigh them is fitted later."""
    return int(scores[:, ::SCORES].sum(1).argmax())


def scores_of(faces: list[Measured], metrics: dict[str, Metric]) -> np.ndarray:
    """(faces, kinds * SCORES), for the faces of one panel.

    Two pasted faces hide each other, so in a crowd half of a face's score is taken without the oddest other face.
    """
    scores = _plain_scores(faces, metrics)
    share = np.clip(_weights(faces).sum() - _CROWD + 1, 0, 1) / 2
    if not share:
        return scores
    first = _oddest(scores)
    rest = faces[:first] + faces[first + 1 :]
    trimmed = _plain_scores(rest, metrics)
    second = _oddest(trimmed)
    own = _plain_scores([faces[first], *rest[:second], *rest[second + 1 :]], metrics)[0]
    return (1 - share) * scores + share * np.insert(trimmed, first, own, axis=0)
