"""Authentic photos, splices simulated by swapping faces between them, and the calibration that they give."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from lightforensics.evidence.calibration import Calibration, log_mean_exp
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.verdict import Measured, distances, scores_of
from lightforensics.faces.skin import Skin
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.lighting.estimate import Lighting

Scored = list[tuple[int, np.ndarray]]  # for each photo, its fold and its faces' scores

# Who might have pasted a face, and how likely each is taken to be.
FORGERS = {
    "careless": 0.33,
    "matches colour": 0.2,
    "matches colour and light": 0.25,
    "flips a face from the same scene": 0.1,
}
# The rest match the light beyond what a face can show. Their ratio is 1, so no photo's is lower than this share.
FLAWLESS = 1 - sum(FORGERS.values())
SWAPS = 1500  # for each forger, or about that
_LIKE_POSE = 30  # a donor is one of this many faces that are posed most like the face that it replaces
_POSE_SLACK = 0.3  # radians
_FOLDS = 5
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
    shadings = np.array([log_shading(skin) for skin in skins])
    poses = np.array([skin.rotation[1:, 0] for skin in skins])  # tilt and turn, which a forger matches; not pitch
    coloured = np.array([skin.coloured for skin in skins])
    starts, swaps = np.flatnonzero(np.diff(owners, prepend=-1)), []
    for photo in rng.permutation(max(SWAPS, len(photos)))[:SWAPS] % len(photos):
        target = starts[photo] + rng.integers(len(photos[photo]))
        unlike = abs(poses - poses[target]).sum(1) + rng.uniform(0, _POSE_SLACK, len(poses))
        donors = np.lexsort((unlike, coloured != coloured[target], owners == photo))[:_LIKE_POSE]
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
        return any(faces[face].lightings[kind].features is not None for kind in metrics)

    members = trials.members()

    def scores(target: int, stand_in: dict[str, Lighting]) -> tuple[int, np.ndarray]:
        photo, pasted = trials.photos[target], replace(faces[target], lightings=stand_in)
        return photo % _FOLDS, scores_of(
            [pasted if face == target else faces[face] for face in members[photo]], metrics
        )

    authentic = [scores(group[0], faces[group[0]].lightings) for group in members if usable(group[0])]
    spliced: list[Scored] = [[] for _ in FORGERS]
    for forger, target, donor in trials.swaps:
        if usable(target) and usable(donor):
            spliced[forger].append(scores(target, faces[donor].lightings))
    for target in filter(usable, (face for group in members for face in group[:2])):
        flipped = {k: replace(x, features=x.mirrored, mirrored=x.features) for k, x in faces[target].lightings.items()}
        spliced[-1].append(scores(target, flipped))

    def fitted(without: int | None) -> Calibration:
        real, *forged = ([values for fold, values in photos if fold != without] for photos in (authentic, *spliced))
        rows = np.array([_regression(real, photos) for photos in forged])
        rows, unknown = np.vstack([rows, np.zeros(rows.shape[1])]), np.zeros(len(authentic))
        shares = np.log([*FORGERS.values(), FLAWLESS])
        return Calibration(rows[:, :-1], rows[:, -1] + shares, unknown, unknown, unknown, np.array(1.0))

    # Each photo is scored by weights that were fitted without it, or a small set would flatter its own threshold.
    held_out = [fitted(fold) for fold in range(_FOLDS)]

    def ratios(photos: Scored) -> np.ndarray:
        return np.sort(
            [held_out[fold].bounded(float(log_mean_exp(held_out[fold].face_ratios(x)))) for fold, x in photos]
        )

    one_face = [(fold, values[[index % len(values)]]) for index, (fold, values) in enumerate(authentic)]
    quantiles = np.quantile(ratios([photo for forged in spliced[:-1] for photo in forged]), np.linspace(0, 1, 201))
    whole = replace(fitted(None), authentic=ratios(authentic), questioned=ratios(one_face), spliced=quantiles)
    apart = [distances([faces[face] for face in x[:2]], metrics, whole)[0, 1] for x in members if usable(x[0])]
    return replace(whole, usual_distance=np.array(np.median(apart) + 1e-9))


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
