"""Authentic photos, splices simulated by swapping faces between them, and the calibration that they give."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.scores import Measured, comparable, log_priors, scores_of
from lightforensics.evidence.verdict import distances
from lightforensics.faces.person import Person
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.lighting.estimate import Lighting


class _Photo(NamedTuple):
    fold: int
    scores: np.ndarray  # (faces, scores)
    priors: np.ndarray  # (faces,) the log of each face's share in the photo's ratio


Scored = list[_Photo]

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
_SHARP = 3.5  # pixels a cm, past which size makes no difference to a face on the grid
_FOLDS = 5
_RIDGE = 1e-3
_QUANTILES = np.linspace(0, 1, 201)


@dataclass(frozen=True)
class Trials:
    """The faces are kept elsewhere, in one list: first those of the photos, then the donors as pasted."""

    photos: np.ndarray  # (faces,) the photo that each authentic face is in, counting up from 0
    swaps: np.ndarray  # (n, 3): the forger, the face that is replaced, and the face that takes its place

    def members(self) -> list[np.ndarray]:
        return np.split(np.arange(len(self.photos)), np.flatnonzero(np.diff(self.photos)) + 1)


def swap_faces(photos: list[list[Person]]) -> tuple[Trials, list[Person]]:
    """Play each forger on `photos`, which have two or more faces each."""
    rng = np.random.default_rng(0)
    people = [person for faces in photos for person in faces]
    skins = [person.skin for person in people]
    owners = np.repeat(np.arange(len(photos)), [len(faces) for faces in photos])
    shadings = np.array([log_shading(skin) for skin in skins])
    poses = np.array([skin.rotation[1:, 0] for skin in skins])  # tilt and turn, which a forger matches; not pitch
    reliabilities = np.array([skin.reliability for skin in skins])
    # A donor is like the face that it replaces in pose, and in how well it can be seen.
    looks = np.column_stack([poses, reliabilities, 0.5 * np.log([min(skin.size, _SHARP) for skin in skins])])
    coloured = np.array([skin.coloured for skin in skins])
    starts, swaps = np.flatnonzero(np.diff(owners, prepend=-1)), []

    def paste(forger: int, target: int, donor: int, face: Person) -> None:
        """`face` is the donor's, as the forger made it. One that is unchanged needn't be measured twice."""
        pasted = face.pasted_onto(people[target])
        if pasted is not people[donor]:
            donor = len(people)
            people.append(pasted)
        swaps.append((forger, target, donor))

    for photo in rng.permutation(max(SWAPS, len(photos)))[:SWAPS] % len(photos):
        shares = reliabilities[owners == photo]
        target = starts[photo] + rng.choice(len(shares), p=shares / shares.sum())
        unlike = abs(looks - looks[target]).sum(1) + rng.uniform(0, _POSE_SLACK, len(poses))
        donors = np.lexsort((unlike, coloured != coloured[target], owners == photo))[:_LIKE_POSE]
        lookalike = donors[abs(shadings[donors] - shadings[target]).sum(1).argmin()]
        careless = rng.choice(donors)
        paste(0, target, careless, people[careless])
        for forger, donor in ((1, rng.choice(donors)), (2, lookalike)):
            matched = people[donor].recoloured(
                (skins[target].mean_colour / skins[donor].mean_colour).astype(np.float32)
            )
            paste(forger, target, donor, replace(matched, skin=replace(matched.skin, coloured=skins[target].coloured)))
    return Trials(owners, np.array(swaps)), people


def calibration_from(trials: Trials, faces: list[Measured], metrics: dict[str, Metric]) -> Calibration:
    """Photos in which none of the `metrics` has evidence take no part."""
    authentic, spliced = _scored(trials, faces, metrics)
    kinds = tuple(metrics)
    # Each photo is scored by weights that were fitted without it, or a small set would flatter its own threshold.
    held_out = [_fitted(kinds, authentic, spliced, without=fold) for fold in range(_FOLDS)]

    def sorted_ratios(photos: Scored) -> np.ndarray:
        means = [np.logaddexp.reduce(held_out[x.fold].face_ratios(x.scores) + x.priors) for x in photos]
        return np.sort([held_out[0].bounded(float(mean)) for mean in means])

    rng = np.random.default_rng(0)
    one_face_each = [
        _Photo(x.fold, x.scores[[rng.choice(len(x.priors), p=np.exp(x.priors))]], np.zeros(1)) for x in authentic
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


def _scored(trials: Trials, faces: list[Measured], metrics: dict[str, Metric]) -> tuple[Scored, list[Scored]]:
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
            into.append(_Photo(photo % _FOLDS, scores_of(compared, metrics), log_priors(compared)))

    authentic: Scored = []
    spliced: list[Scored] = [[] for _ in FORGERS]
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
        return [photo for photo in photos if photo.fold != without]

    rows = np.array([_regression(kept(authentic), kept(forged)) for forged in spliced])
    rows = np.vstack([rows, np.zeros(rows.shape[1])])  # the flawless forger, whose ratio is always 1
    weights, biases = rows[:, :-1], rows[:, -1] + np.log([*FORGERS.values(), FLAWLESS])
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

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = design @ weights + priors
        totals = np.logaddexp.reduceat(logs, starts)
        margins = sign * totals
        slopes = np.repeat(share * sign * expit(margins), sizes) * np.exp(logs - np.repeat(totals, sizes))
        return share @ np.logaddexp(0, margins) + _RIDGE * weights @ weights, slopes @ design + 2 * _RIDGE * weights

    # No evidence may count backwards: a light that differs more can't speak for the photo.
    bounds = [(0.0, None)] * scores.shape[1] + [(None, None)]
    return minimize(cost, np.r_[np.full(scores.shape[1], 0.1), 0], jac=True, bounds=bounds).x
