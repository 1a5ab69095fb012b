"""The photos that a model is calibrated on. Near-copies and bursts would pass for more evidence, so they count once."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lightforensics.batch.discovery import Skipped
from lightforensics.core.errors import DataError, PhotoError
from lightforensics.core.progress import Progress
from lightforensics.core.settings import Settings
from lightforensics.faces.finding import find_faces
from lightforensics.faces.person import Person, View
from lightforensics.lab.images import Images
from lightforensics.maths.threads import one_thread
from lightforensics.model.fingerprints import Fingerprints
from lightforensics.photos.photo import Photo, Source, open_picture
from lightforensics.workers.pool import LocalPool

MIN_PHOTOS = 100  # with fewer, no threshold can promise the default false-alarm rate
MAX_PHOTOS = 10_000  # their faces are held in memory, 0.2 MB each
_WELL_SEEN = (
    0.5  # reliability. Photos with too little evidence to raise an alarm would lower the threshold for the rest
)


@dataclass(frozen=True)
class Authentic:
    groups: list[list[Person]]  # the usable faces of each distinct photo that has two or more
    names: list[str]  # of those photos
    fingerprints: Fingerprints  # of those photos, and of the near-copies that they stand for


def authentic_photos(
    images: Images, views: frozenset[View], jobs: int | None, progress: Progress | None, *, panels: bool = True
) -> Authentic:
    """What becomes of the other photos is noted in `images`."""
    if len(images.named) > MAX_PHOTOS:
        raise DataError(f"there are {len(images.named):,} photos, and the limit is {MAX_PHOTOS:,}: use a random sample")
    names, groups, prints = [], [], []
    with LocalPool(jobs, len(images.named)) as pool:
        for name, _, (people, fingerprint) in images.through(
            partial(_seen, views, Settings(panels=panels)), pool, progress
        ):
            names.append(name)
            groups.append(people)
            prints.append(fingerprint)
    kept = []
    for family in _families(prints):
        best = max(family, key=lambda at: (len(groups[at]), sum(person.skin.size for person in groups[at])))
        kept.append(best)
        reason = f"a near-copy of {names[best]}, or of the same burst: they count once"
        images.skipped += [Skipped(names[at], reason) for at in family if at != best]
    if len(kept) < MIN_PHOTOS:
        raise DataError(_too_few(len(groups), len(kept), images))
    return Authentic([groups[at] for at in kept], [names[at] for at in kept], Fingerprints.joined(prints))


def _seen(views: frozenset[View], settings: Settings, source: Source) -> tuple[list[Person], Fingerprints]:
    """The usable faces of the picture's fullest panel."""
    found = find_faces(Photo.of(open_picture(source)[0]), settings)
    panels: dict[int | None, list[Person]] = defaultdict(list)
    for face in found.faces:
        if face.skin:  # `replace` also leaves behind what it has cached, which needn't travel back from the worker
            skin = replace(face.skin, detail=face.skin.finest.astype(np.float16))
            panels[face.panel].append(Person.seen(found.photo.light, face.landmarks, skin, views))
    people = max(panels.values(), key=_well_seen, default=[])
    if _well_seen(people) < 2:
        raise PhotoError(
            "it has fewer than two usable faces"
            + (" in one photo: --no-panels takes it whole" if len(panels) > 1 else "")
        )
    return people, Fingerprints.of(found.photo, [face.box for face in found.faces])


def _well_seen(people: list[Person]) -> int:
    return sum(person.skin.reliability >= _WELL_SEEN for person in people)


def _families(prints: list[Fingerprints]) -> list[list[int]]:
    """The positions of photos that match, also by way of others: a burst can drift far from its first frame."""
    everything, family = Fingerprints.joined(prints), np.arange(len(prints))
    with one_thread():
        for at, photo in enumerate(prints):
            related = family[np.r_[at, everything.matching(photo)]]
            family[np.isin(family, related)] = related.min()
    return [np.flatnonzero(family == number).tolist() for number in np.unique(family)]


def _too_few(usable: int, distinct: int, images: Images) -> str:
    found = f"{usable} photos have two or more usable faces"
    if distinct == usable:
        return f"{found}, and at least {MIN_PHOTOS} are needed{images.why_skipped()}"
    return (
        f"{found}, but near-copies and bursts count once, which leaves {distinct}, "
        f"and at least {MIN_PHOTOS} are needed: add photos of other scenes"
    )
