"""The faces of a training set, whether it holds group photos, portraits or tight crops."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from lightforensics.batch.discovery import Skipped, discover
from lightforensics.core.errors import DataError, LightForensicsError, PhotoError
from lightforensics.core.files import StrPath
from lightforensics.core.progress import Progress, counted
from lightforensics.faces.detection import refine
from lightforensics.faces.finding import face_at, find_faces
from lightforensics.faces.frame import Frame
from lightforensics.faces.skin import Skin
from lightforensics.lab.reference import reference
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.photos.photo import Photo, Source, open_picture
from lightforensics.workers.pool import LocalPool

T = TypeVar("T")
Sources = StrPath | Iterable[Source]

_CROP_SHAPES = (0.7, 1.05)  # width over height
_CROP_CONFIDENCE = 0.0  # the chip of a tight crop lacks the jaw and the hair, so it scores lower than a whole face
_SAME_PLACE = 0.15  # eye distances
_MIN_AGREEING = 3  # frames that must show the face in one place
_MIN_CROPS = 0.25  # of a series that must look like tight crops: the others are too harshly lit to tell
_MIN_STILL = 0.6  # of the frames with one face
_MIN_LEVEL = 4  # a basis should know harsh light, which leaves most of a face dark
_MAX_DETAIL = 0.1  # in log brightness, so that the edge of a shadow counts no more than an eye
_EXAMPLES = 8  # clear frames that show what the face looks like
_MIN_LIKENESS = 0.12  # correlation with those
_MOSTLY_SHADOW = -0.25  # median log shading: a frame below this shows too little detail to judge its likeness


@dataclass
class Images:
    """Named images, and those that turned out to be of no use."""

    named: list[tuple[str, Source]]
    skipped: list[Skipped] = field(default_factory=list)
    placed_by_series: int = 0  # frames whose face was taken to be where the other frames have it

    @classmethod
    def of(cls, sources: Sources) -> "Images":
        images = cls([])
        for number, source in enumerate([sources] if isinstance(sources, str | os.PathLike) else sources, 1):
            if not isinstance(source, str | os.PathLike):
                images.named.append((f"image {number}", source))
                continue
            if not os.path.lexists(source):
                raise DataError(f"there is no file or folder {os.fspath(source)}")
            found = discover([source])
            images.skipped += found.skipped
            for item in found.inputs:
                if problem := item.problem or (item.path.lower().endswith(".bad") and "its name marks it as bad"):
                    images.skipped.append(Skipped(item.path, problem))
                else:
                    images.named.append((item.path, item.path))
        return images

    def through(
        self, work: Callable[[Source], T], pool: LocalPool, progress: Progress | None
    ) -> Iterator[tuple[str, Source, T]]:
        """Do `work` on each image. One on which it fails is skipped."""
        outcomes = pool.map(partial(work, source) for _, source in self.named)
        for (name, source), outcome in counted(zip(self.named, outcomes, strict=True), len(self.named), progress):
            if isinstance(outcome, LightForensicsError):
                self.skipped.append(Skipped(name, str(outcome)))
            else:
                yield name, source, outcome

    def why_skipped(self) -> str:
        """For the end of an error message."""
        first = self.skipped[:1]
        return "".join(f"; {len(self.skipped)} skipped, such as {item.path}: {item.reason}" for item in first)


@dataclass(frozen=True)
class _Sighting:
    size: tuple[int, int]
    shadings: list[np.ndarray]
    reason: str  # why there are none, if so
    landmarks: np.ndarray | None  # in full-size pixels, if the image shows just one face
    tight: bool = False


_Frame = tuple[str, Source, _Sighting]


def _crop_landmarks(size: Sequence[int]) -> np.ndarray:
    return reference().crop_landmarks * size - 0.5


def _together(first: np.ndarray, second: np.ndarray) -> bool:
    return Frame.of(first).gap(Frame.of(second)) < _SAME_PLACE


def _skin_at(photo: Photo, landmarks: np.ndarray) -> Skin:
    face = face_at(photo, photo.from_full(landmarks), min_level=_MIN_LEVEL)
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
        if found.confidence > _CROP_CONFIDENCE and _together(expected, found.landmarks):
            landmarks = _crop_landmarks(photo.size)
            return _Sighting(photo.size, [_compact(_skin_at(photo, landmarks))], "", landmarks, tight=True)
    photo, faces = find_faces(photo)
    alone = photo.to_full(faces[0].landmarks) if len(faces) == 1 and not photo.turned else None
    reason = next((face.reason for face in faces if face.reason), "no face was found")
    return _Sighting(photo.picture.size, [_compact(face.skin) for face in faces if face.skin], reason, alone)


def _sample(source: Source, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shading at a given place, and the pattern of fine detail there: eyes, nostrils and lips, under any light."""
    skin = _skin_at(Photo.of(open_picture(source)[0]), landmarks)
    logs = np.log(skin.texture.mean(2) + 0.1 * skin.mean_colour.mean())
    detail = cv2.GaussianBlur(np.minimum(abs(logs - cv2.GaussianBlur(logs, (0, 0), 1.5)), _MAX_DETAIL), (0, 0), 1.0)[
        skin.visible > 0
    ]
    return _compact(skin), ((detail - detail.mean()) / (np.linalg.norm(detail - detail.mean()) + 1e-3)).astype(
        np.float32
    )


def _fixed_place(series: list[_Sighting]) -> np.ndarray | None:
    """Where the face is in every frame of a series, if the camera and the sitter didn't move."""
    if np.mean([sighting.tight for sighting in series]) >= _MIN_CROPS:
        return _crop_landmarks(series[0].size)
    places = [sighting.landmarks for sighting in series if sighting.landmarks is not None]
    if len(places) < _MIN_AGREEING:
        return None
    usual = np.median(places, axis=0)
    agreeing = sum(_together(usual, place) for place in places)
    return usual if agreeing >= max(_MIN_AGREEING, _MIN_STILL * len(places)) else None


def _from_series(frames: list[_Frame], pool: LocalPool, images: Images) -> Iterator[np.ndarray]:
    """Shadings. What becomes of the other frames is noted in `images`."""
    place, crops = _fixed_place([sighting for _, _, sighting in frames]), any(s.tight for _, _, s in frames)
    again = []
    for name, source, sighting in frames:
        # In a series of tight crops the detector's own finds are less exact than the template.
        if place is not None and not sighting.tight and (crops or not sighting.shadings):
            again.append((name, source))
        elif sighting.shadings:
            yield from sighting.shadings
        else:
            images.skipped.append(Skipped(name, sighting.reason))
    if place is None or not again:
        return
    clear = [source for _, source, sighting in frames if sighting.landmarks is not None]
    examples = pool.map(partial(_sample, source, place) for source in clear[:: len(clear) // _EXAMPLES + 1])
    usual = np.sum([example[1] for example in examples if isinstance(example, tuple)], axis=0)
    for (name, _), outcome in zip(again, pool.map(partial(_sample, source, place) for _, source in again), strict=True):
        if isinstance(outcome, LightForensicsError):
            images.skipped.append(Skipped(name, str(outcome)))
        elif np.median(outcome[0]) > _MOSTLY_SHADOW and (outcome[1] * usual).sum() <= _MIN_LIKENESS * np.linalg.norm(
            usual
        ):
            images.skipped.append(
                Skipped(name, "no face was found, and it doesn't look like the other frames where their face is")
            )
        else:
            images.placed_by_series += 1
            yield outcome[0]


def gather_shadings(images: Images, jobs: int | None, progress: Progress | None) -> np.ndarray:
    """The log shading (faces, skin points) of every usable face. A series is a folder's images of one size."""
    series: dict[object, list[_Frame]] = defaultdict(list)
    with LocalPool(jobs, len(images.named)) as pool:
        for name, source, sighting in images.through(_sight, pool, progress):
            series[Path(name).parent, sighting.size].append((name, source, sighting))
        return np.array([logs for frames in series.values() for logs in _from_series(frames, pool, images)])
