"""The faces of a training set, whether it holds group photos, portraits or tight crops."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lightforensics.batch.discovery import Skipped
from lightforensics.core.errors import PhotoError
from lightforensics.core.progress import Progress
from lightforensics.core.settings import Settings
from lightforensics.faces.detection import refine
from lightforensics.faces.finding import face_at, find_faces
from lightforensics.faces.frame import Frame
from lightforensics.faces.skin import Skin
from lightforensics.lab.images import Images
from lightforensics.lab.reference import reference
from lightforensics.lab.series import detail_of, hold_the_face, together, usual_place
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.maths.threads import one_thread
from lightforensics.photos.photo import Photo, Source, open_picture
from lightforensics.workers.pool import LocalPool

_CROP_SHAPES = (0.7, 1.05)  # width over height
# A tight crop lacks the jaw and the hair, so it scores lower than a whole face. The best of 1,200 blobs scored 1.3.
_CROP_CONFIDENCE = 2.0
_MIN_CROPS = 0.25  # of a series that must look like tight crops: the others are too harshly lit to tell
_CLEAR = 0.8  # reliability: the hidden parts of a face would enter the basis as if they were light
_NOT_THE_FACE = "no face was found, and it doesn't match the face in the other frames"


@dataclass(frozen=True)
class _Sighting:
    size: tuple[int, int]
    shadings: list[np.ndarray]
    reason: str  # why there are none, if so
    landmarks: np.ndarray | None  # in full-size pixels, if the image shows just one face
    tight: bool = False


@dataclass(frozen=True, eq=False)
class _Shot:
    """One frame of a series."""

    name: str
    source: Source
    sighting: _Sighting


@dataclass(frozen=True)
class _Sample:
    """What a frame holds at the series' place, face or not."""

    shading: np.ndarray
    detail: np.ndarray


def _crop_landmarks(size: Sequence[int]) -> np.ndarray:
    return reference().crop_landmarks * size - 0.5


def _skin_at(photo: Photo, landmarks: np.ndarray) -> Skin:
    face = face_at(photo, photo.from_full(landmarks), harsh=True)
    if face.skin is None:
        raise PhotoError(face.reason)
    return face.skin


def _compact(skin: Skin) -> np.ndarray:
    return log_shading(skin).astype(np.float32)


def _sight(source: Source) -> _Sighting:
    photo = Photo.of(open_picture(source)[0])
    if _CROP_SHAPES[0] <= photo.size[0] / photo.size[1] <= _CROP_SHAPES[1]:
        expected = _crop_landmarks(photo.pixels.shape[1::-1])
        found = refine(photo.pixels, Frame.of(expected))
        if found.confidence > _CROP_CONFIDENCE and together(expected, found.landmarks):
            landmarks = _crop_landmarks(photo.size)
            return _Sighting(photo.size, [_compact(_skin_at(photo, landmarks))], "", landmarks, tight=True)
    finding = find_faces(photo, Settings(panels=False))
    photo, faces = finding.photo, finding.faces
    alone = photo.to_full(faces[0].landmarks) if len(faces) == 1 and not photo.turned else None
    reason = next((face.reason for face in faces if face.reason), "no face was found")
    clear = [face.skin for face in faces if face.skin and face.skin.reliability >= _CLEAR]
    if not clear and any(face.skin for face in faces):
        reason = "its faces are too small, turned or covered to learn from"
    return _Sighting(photo.picture.size, list(map(_compact, clear)), reason, alone)


def _sample(source: Source, landmarks: np.ndarray) -> _Sample:
    skin = _skin_at(Photo.of(open_picture(source)[0]), landmarks)
    return _Sample(_compact(skin), detail_of(skin))


def _fixed_place(series: list[_Sighting]) -> np.ndarray | None:
    """Where the face is in every frame of a series, if the camera and the sitter didn't move."""
    if np.mean([sighting.tight for sighting in series]) >= _MIN_CROPS:
        return _crop_landmarks(series[0].size)
    return usual_place([sighting.landmarks for sighting in series if sighting.landmarks is not None])


def _placed(shots: list[_Shot], pool: LocalPool) -> dict[_Shot, np.ndarray | str]:
    """What becomes of the frames that would take their face's place from the series: a shading, or why not."""
    place = _fixed_place([shot.sighting for shot in shots])
    if place is None:
        return {}
    seen_there = [
        shot for shot in shots if shot.sighting.landmarks is not None and together(place, shot.sighting.landmarks)
    ]
    if any(shot.sighting.tight for shot in seen_there):  # in a tight crop, the finder is less exact than the template
        doubtful = [shot for shot in shots if not shot.sighting.tight]
    else:
        doubtful = [shot for shot in shots if not shot.sighting.shadings]
    return _vouched_for(doubtful, seen_there, place, pool) if doubtful else {}


def _vouched_for(
    doubtful: list[_Shot], seen_there: list[_Shot], place: np.ndarray, pool: LocalPool
) -> dict[_Shot, np.ndarray | str]:
    """For each doubtful frame, its shading at `place` if it holds the face that was seen there, or else why not."""
    wanted = list(dict.fromkeys(doubtful + seen_there))
    outcomes = dict(zip(wanted, pool.map(partial(_sample, shot.source, place) for shot in wanted), strict=True))
    samples = {shot: outcome for shot, outcome in outcomes.items() if isinstance(outcome, _Sample)}
    placed: dict[_Shot, np.ndarray | str] = {shot: str(outcomes[shot]) for shot in doubtful if shot not in samples}
    if sampled := [shot for shot in doubtful if shot in samples]:
        known = np.array([samples[shot].detail for shot in seen_there if shot in samples])
        with one_thread():
            held = hold_the_face(np.array([samples[shot].detail for shot in sampled]), known)
        for shot, holds in zip(sampled, held, strict=True):
            placed[shot] = samples[shot].shading if holds else _NOT_THE_FACE
    return placed


def _from_series(shots: list[_Shot], pool: LocalPool, images: Images) -> Iterator[np.ndarray]:
    """Shadings. What becomes of the other frames is noted in `images`."""
    placed = _placed(shots, pool)
    for shot in shots:
        outcome = placed.get(shot, shot.sighting.reason)
        if not isinstance(outcome, str):
            images.placed_by_series += 1
            yield outcome
        elif shot.sighting.shadings:
            yield from shot.sighting.shadings
        else:
            images.skipped.append(Skipped(shot.name, outcome))


def gather_shadings(images: Images, jobs: int | None, progress: Progress | None) -> np.ndarray:
    """The log shading (faces, skin points) of every usable face. A series is a folder's images of one size."""
    series: dict[object, list[_Shot]] = defaultdict(list)
    with LocalPool(jobs, len(images.named)) as pool:
        for name, source, sighting in images.through(_sight, pool, progress):
            series[Path(name).parent, sighting.size].append(_Shot(name, source, sighting))
        return np.array([logs for shots in series.values() for logs in _from_series(shots, pool, images)])
