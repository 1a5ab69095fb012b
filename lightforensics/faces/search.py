"""How finely a photo is searched for faces, and which way up."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from lightforensics.core.errors import PhotoError
from lightforensics.faces import proposals
from lightforensics.faces.detection import Detection, confirm, refine
from lightforensics.faces.frame import Frame
from lightforensics.faces.quality import MIN_EYE_DISTANCE, SHARP_EYE_DISTANCE
from lightforensics.photos.photo import Photo

_SMALLEST_SHARE = 0.006  # of the square root of the picture's area: the eye distance that is searched for by default
_NEAR_LIMIT = 1.25  # a face this near the smallest that was searched for suggests that smaller ones were missed
_MAX_SEARCH_PIXELS = 5_000_000  # for a finer search that nobody asked for
_SURE = 7.0  # the best face of nearly every upright validation photo is above this, and seldom that of a turned one
_TRIES = 4  # proposals of each other turn that get a closer look


@dataclass(frozen=True)
class Search:
    photo: Photo  # at the size and in the turn in which the faces were found
    detections: list[Detection]
    smallest: float  # the eye distance that it went down to, in full-size pixels


def search(photo: Photo, *, thorough: bool = False) -> Search:
    side = np.sqrt(photo.pixels[..., 0].size) * photo.reduction
    smallest = MIN_EYE_DISTANCE if thorough else max(_SMALLEST_SHARE * side, MIN_EYE_DISTANCE)
    found, others = _search_at(photo, smallest)
    if photo.region is None and _best(found.detections) < _SURE:
        best, turn = max(
            (_best(confirm(found.photo.pixels, [x for x in others if x.turn == turn][:_TRIES])), turn)
            for turn in range(1, proposals.TURNS)
        )
        if best >= _SURE:
            found, _ = _search_at(found.photo.turn(360 - 90 * turn), smallest)
    while found.smallest > MIN_EYE_DISTANCE and _smallest_face(found) < _NEAR_LIMIT * found.smallest:
        smallest = max(found.smallest / 2, MIN_EYE_DISTANCE)
        if (side * proposals.UNIT_RANGE[0] / smallest) ** 2 > _MAX_SEARCH_PIXELS:
            break
        finer = found
        with suppress(PhotoError):  # too many faces
            finer, _ = _search_at(found.photo, smallest)
        if finer.smallest >= found.smallest:
            break
        found = finer
    return _sharpened(found)


def at_least(photo: Photo, eye_distance: float, pixels: float) -> Photo:
    """At a size at which a face with this full-size `eye_distance` has that many `pixels` there, or the finest."""
    while eye_distance / photo.reduction < pixels and (finer := photo.finer()):
        photo = finer
    return photo


def _search_at(photo: Photo, smallest: float) -> tuple[Search, list[proposals.Proposal]]:
    """The upright faces, and all the proposals."""
    photo = at_least(photo, smallest, MIN_EYE_DISTANCE)
    smallest = max(smallest, MIN_EYE_DISTANCE * photo.reduction)  # the largest photos have no full-size copy
    proposed = proposals.search(photo.pixels, smallest / photo.reduction / proposals.UNIT_RANGE[0])
    try:
        return Search(photo, confirm(photo.pixels, (x for x in proposed if not x.turn)), smallest), proposed
    except PhotoError:  # too many faces
        if smallest >= SHARP_EYE_DISTANCE:
            raise
        return _search_at(photo, 2 * smallest)  # a stadium of tiny ones mustn't cost the people in front


def _best(detections: list[Detection]) -> float:
    return max((detection.confidence for detection in detections), default=-np.inf)


def _smallest_face(found: Search) -> float:
    return min((detection.frame.unit for detection in found.detections), default=np.inf) * found.photo.reduction


def _sharpened(found: Search) -> Search:
    """With every face placed again on a finer copy, if the smallest needs one."""
    coarse, fine = found.photo, at_least(found.photo, _smallest_face(found), SHARP_EYE_DISTANCE)
    if fine is coarse:
        return found
    detections = [
        replace(refine(fine.pixels, Frame.of(fine.from_full(coarse.to_full(x.landmarks)))), confidence=x.confidence)
        for x in found.detections
    ]
    return Search(fine, detections, found.smallest)
