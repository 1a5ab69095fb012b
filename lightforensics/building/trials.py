"""Authentic photos, splices simulated by swapping faces between them, and the calibration that they give."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from lightforensics.evidence.calibration import Calibration, log_mean_exp
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.verdict import Measured, scores_of
from lightforensics.faces.skin import Skin
from lightforensics.lighting.eigenfaces import log_shading

# Who might have pasted a face, and how likely each is taken to be.
FORGERS = {
    "careless": 0.4,
    "matches colour": 0.25,
    "matches colour and light": 0.25,
    "flips a face from the same scene": 0.1,
}
SWAPS = 1500  # for each forger, or about that
_LIKE_POSE = 30  # a donor is one of this many faces that are posed most like the face that it replaces
_RIDGE = 1e-3


@dataclass(frozen=True)
class Trials:
    """The faces are kept elsewhere, in one list: first those of the photos, then the donors as pasted."""

    photos: np.ndarray  # (faces,) the photo that each authentic face is in, counting up from 0
    swaps: np.ndarray  # (n, 3): the forger, the face that is replaced, and the face that takes its place

    def members(self) -> list[np.ndarray]:
        return np.split(np.arange(len(self.photos)), np.flatnonzero(np.diff(self.photos)) + 1)


def swap_faces(photos: list[list[Skin]]) -> tuple[Trials, list[Skin]]:
    """Play each forger on `photos`, which have two or more faces each."""
    rng = np.random.default_rng(0)
    skins = [skin for faces in photos for skin in faces]
    owners = np.repeat(np.arange(len(photos)), [len(faces) for faces in photos])
    shadings, poses = (
        np.array([log_shading(skin) for skin in skins]),
        np.array([skin.rotation.ravel() for skin in skins]),
    )
    coloured = np.array([skin.coloured for skin in skins])
    starts, swaps = np.flatnonzero(np.diff(owners, prepend=-1)), []
    for photo in rng.permutation(max(SWAPS, len(photos)))[:SWAPS] % len(photos):
        target = starts[photo] + rng.integers(len(photos[photo]))
        # Pitch is left out: a forger can't see it as well as the turn and the tilt.
        unlike = abs(poses[:, [3, 6]] - poses[target, [3, 6]]).sum(1) + rng.uniform(0, 0.3, len(poses))
        donors = np.argsort(unlike + 9 * (coloured != coloured[target]) + 99 * (owners == photo))[:_LIKE_POSE]
        lookalike = donors[abs(shadings[donors] - shadings[target]).sum(1).argmin()]
        swaps.append((0, target, rng.choice(donors)))
        for forger, donor in ((1, rng.choice(donors)), (2, lookalike)):
            gain = (skins[target].mean_colour / skins[donor].mean_colour).astype(np.float32)
            swaps.append((forger, target, len(skins)))
            skins.append(
                replace(
                    skins[donor], texture=np.minimum(skins[donor].texture * gain, 1), coloured=skins[target].coloured
                )
            )
    return Trials(owners, np.array(swaps)), skins


def calibration_from(trials: Trials, faces: list[Measured], metrics: dict[str, Metric]) -> Calibration:
    """Photos in which none of the `metrics` has evidence take no part."""

    def usable(face: int) -> bool:
        return any(faces[face][kind].features is not None for kind in metrics)

    members = trials.members()
    authentic = [scores_of([faces[face] for face in group], metrics) for group in members if usable(group[0])]
    spliced: list[list[np.ndarray]] = [[] for _ in FORGERS]
    for forger, target, donor in trials.swaps:
        if usable(target) and usable(donor):
            group = members[trials.photos[target]]
            spliced[forger].append(scores_of([faces[donor if face == target else face] for face in group], metrics))
    for target in filter(usable, range(len(trials.photos))):
        flipped = {kind: replace(x, features=x.mirrored, mirrored=x.features) for kind, x in faces[target].items()}
        group = members[trials.photos[target]]
        if (target - group[0]) < 2:
            spliced[-1].append(scores_of([flipped if face == target else faces[face] for face in group], metrics))
    fitted = np.array([_regression(authentic, forged) for forged in spliced])
    draft = Calibration(
        fitted[:, :-1],
        fitted[:, -1] + np.log(list(FORGERS.values())),
        np.zeros(len(authentic)),
        np.zeros(0),
        np.zeros(0),
    )

    def ratios(photos: list[np.ndarray]) -> np.ndarray:
        return np.sort([draft.bounded(float(log_mean_exp(draft.face_ratios(scores)))) for scores in photos])

    one_face = [scores[index % len(scores)][None] for index, scores in enumerate(authentic)]
    quantiles = np.quantile(ratios([scores for forged in spliced[:-1] for scores in forged]), np.linspace(0, 1, 201))
    return replace(draft, authentic=ratios(authentic), questioned=ratios(one_face), spliced=quantiles)


def _regression(authentic: list[np.ndarray], spliced: list[np.ndarray]) -> np.ndarray:
    """The weights and bias of the faces' log ratios that give the photos the lowest Cllr."""
    photos = authentic + spliced
    sizes = np.array([len(scores) for scores in photos])
    starts, scores = np.cumsum(sizes) - sizes, np.vstack(photos)
    design = np.column_stack([scores, np.ones(len(scores))])
    sign = np.repeat([1, -1], [len(authentic), len(spliced)])
    share = np.repeat([1 / len(authentic), 1 / len(spliced)], [len(authentic), len(spliced)])

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = design @ weights
        totals = np.logaddexp.reduceat(logs, starts)
        margins = sign * (totals - np.log(sizes))
        slopes = np.repeat(share * sign * expit(margins), sizes) * np.exp(logs - np.repeat(totals, sizes))
        return share @ np.logaddexp(0, margins) + _RIDGE * weights @ weights, slopes @ design + 2 * _RIDGE * weights

    # No evidence may count backwards: a light that differs more can't speak for the photo.
    bounds = [(0.0, None)] * scores.shape[1] + [(None, None)]
    return minimize(cost, np.r_[np.full(scores.shape[1], 0.1), 0], jac=True, bounds=bounds).x
