"""Who might have pasted a face, and splices as each of them would make them from authentic photos."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lightforensics.faces.person import Person
from lightforensics.faces.skin import Skin
from lightforensics.lab import retouching
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.lighting.main_light import main_light
from lightforensics.maths import srgb

Fitting = Callable[[Person, Person], Person]  # of a donor to its host

SWAPS = 1500  # for each forger, at most
_SWAPS_A_PHOTO = 3  # more would add time, and little that the photos haven't shown
_LIKE_POSE = 30  # a donor is one of this many faces that are posed most like the face that it replaces
_POSE_SLACK = 0.3  # radians
_SHARP = 3.5  # pixels a cm, past which a forger sees no difference in sharpness
_FLASH_ANGLE = 17  # degrees: most amateur photos whose light seems nearer to the lens than this are flash photos


def _as_it_is(donor: Person, _host: Person) -> Person:
    return donor


def _colour_matched(donor: Person, host: Person) -> Person:
    matched = donor.recoloured((host.skin.mean_colour / donor.skin.mean_colour).astype(np.float32))
    return replace(matched, skin=replace(matched.skin, coloured=host.skin.coloured))


def _retouched(work: Callable[[np.ndarray, np.ndarray], np.ndarray], donor: Person, host: Person, head: Skin) -> Person:
    """With the picture that `work` makes of the two on `head`."""
    picture = work(srgb.encode(donor.skin.finest), srgb.encode(host.skin.finest))
    skin = replace(head, coloured=host.skin.coloured).showing(srgb.LINEAR[picture])
    return replace(_colour_matched(donor, host), skin=skin)


def _tones_matched(donor: Person, host: Person) -> Person:
    return _retouched(retouching.tones_matched, donor, host, donor.skin)


def _blended(donor: Person, host: Person) -> Person:
    return _retouched(retouching.blended, donor, host, host.skin)


@dataclass(frozen=True)
class Forger:
    share: float  # how likely this one is taken to be
    fits: Fitting
    picks_shading: bool = False  # the donor whose shading is most like the host's
    picks_flash: bool = False  # a flash-lit donor for a flash photo, and none for any other


FORGERS = (
    Forger(0.28, _as_it_is),
    Forger(0.1, _colour_matched),
    Forger(0.1, _tones_matched),
    Forger(0.1, _blended),
    Forger(0.12, _colour_matched, picks_shading=True),
    Forger(0.1, _tones_matched, picks_shading=True, picks_flash=True),
)
FLIPS = 0.08  # the share of those who flip a face from the same scene
# The rest match the light beyond what a face can show. Their ratio is 1, so no photo's is lower than this share.
FLAWLESS = 1 - FLIPS - sum(forger.share for forger in FORGERS)


@dataclass(frozen=True)
class Trials:
    """The faces are kept elsewhere, in one list: first those of the photos, then the donors as pasted."""

    photos: np.ndarray  # (faces,) the photo that each authentic face is in, counting up from 0
    swaps: np.ndarray  # (n, 3): the forger, the face that is replaced, and the face that takes its place

    def members(self) -> list[np.ndarray]:
        return np.split(np.arange(len(self.photos)), np.flatnonzero(np.diff(self.photos)) + 1)


def looks_flash_lit(skins: Sequence[Skin]) -> bool:
    """Whether the light on a photo's faces comes from the camera."""
    depths = [main_light(skin, skin.trust / skin.trust.sum()).direction[2] for skin in skins]
    return bool(np.mean(depths) > np.cos(np.radians(_FLASH_ANGLE)))


def _choices(photos: list[list[Person]], owners: np.ndarray, sources: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Each forger, a face to replace, and the donor that they would take for it."""
    rng, skins = np.random.default_rng(0), [person.skin for faces in photos for person in faces]
    shadings, reliabilities = np.array([log_shading(x) for x in skins]), np.array([x.reliability for x in skins])
    poses = np.array([skin.rotation[1:, 0] for skin in skins])  # tilt and turn, which a forger matches; not pitch
    # A donor is like the face that it replaces in pose, and in how well it can be seen.
    looks = np.column_stack([poses, reliabilities, 0.5 * np.log([min(skin.size, _SHARP) for skin in skins])])
    coloured, source = np.array([x.coloured for x in skins]), np.unique(sources, return_inverse=True)[1][owners]
    flash = np.array([looks_flash_lit([person.skin for person in faces]) for faces in photos])[owners]
    for photo in np.resize(rng.permutation(len(photos)), min(SWAPS, _SWAPS_A_PHOTO * len(photos))):
        members = np.flatnonzero(owners == photo)
        target = int(rng.choice(members, p=reliabilities[members] / reliabilities[members].sum()))
        unlike = abs(looks - looks[target]).sum(1) + rng.uniform(0, _POSE_SLACK, len(poses))
        ranked = np.lexsort((unlike, source != source[target], coloured != coloured[target], owners == photo))
        ranked = ranked[: -len(members)]
        for number, forger in enumerate(FORGERS):
            wrong = (flash[ranked] != flash[target]) & forger.picks_flash
            donors = ranked[np.argsort(wrong, kind="stable")[:_LIKE_POSE]]
            lookalike = donors[abs(shadings[donors] - shadings[target]).sum(1).argmin()]
            yield number, target, int(lookalike if forger.picks_shading else rng.choice(donors))


def swap_faces(photos: list[list[Person]], sources: Sequence[str] | None = None) -> tuple[Trials, Iterator[Person]]:
    """Play each forger on `photos`, which have two or more faces each. The pasted faces are made as they are needed."""
    people = [person for faces in photos for person in faces]
    owners = np.repeat(np.arange(len(photos)), [len(faces) for faces in photos])
    swaps, jobs = [], list[tuple[Fitting, Person, Person]]()
    for number, target, donor in _choices(photos, owners, sources or [""] * len(photos)):
        fits, face, host = FORGERS[number].fits, people[donor], people[target]
        if fits is _as_it_is and face.pasted_onto(host) is face:  # it needn't be measured twice
            swaps.append((number, target, donor))
        else:
            swaps.append((number, target, len(people) + len(jobs)))
            jobs.append((fits, face, host))
    return Trials(owners, np.array(swaps)), (fits(face, host).pasted_onto(host) for fits, face, host in jobs)
