"""The faces of a photo: searched for as finely as it needs, numbered, and each either sampled or set aside."""

from dataclasses import dataclass

import numpy as np

from lightforensics.core.errors import PhotoError
from lightforensics.core.settings import Box
from lightforensics.faces import quality
from lightforensics.faces.detection import Detection, detect, refine
from lightforensics.faces.frame import Frame, eye_centres
from lightforensics.faces.head import Pose, head
from lightforensics.faces.skin import Skin, sample_skin
from lightforensics.photos.photo import Photo

_SEARCH_SIDE = 800  # pixels on the long side of the first search, which finds eyes 0.8% of that side apart
_TURNED_SIDE = 512  # and of the search in each other orientation, which most photos without faces pay for
_FINEST_SCALE = 2.0  # the search sees a face that is just large enough at half its size
_FINE_ENOUGH = 2.7  # and still, nearly always, at this reduction
_NEAR_LIMIT = 10.0  # pixels between the eyes in a search: where one face is smaller, others may have been missed
_MAX_SEARCH_PIXELS = 5_000_000
_SURE = 7.0  # the best face of every upright validation photo is above this, and seldom that of a turned one
_MIN_ADDED_CONFIDENCE = 0.5  # nearly every box with no face in the validation photos is below this
_SAME_FRAME = 0.2  # eye distances
_BOX_UNITS = 2.3  # eye distances across a box drawn round a face


@dataclass(frozen=True)
class Face:
    landmarks: np.ndarray  # (68, 2) in the photo's working pixels
    box: Box
    eye_distance: float  # in full-size pixels
    pose: Pose
    skin: Skin | None  # None if the face can't be measured
    reason: str | None  # and then why not
    added: bool = False  # by the examiner


def find_faces(photo: Photo, added: tuple[Box, ...] = ()) -> tuple[Photo, list[Face]]:
    """The faces from left to right, and the photo at the size and turn in which they were found."""
    while any(min(box[2:]) / _BOX_UNITS / photo.reduction < quality.MIN_EYE_DISTANCE for box in added):
        if not (finer := photo.finer()):
            break
        photo = finer
    photo, detections = _search(photo)
    if photo.region is None and _best(detections) < _SURE:
        scale = _scale_for(photo, _TURNED_SIDE)
        best, degrees = max((_best(detect(photo.turn(turn).pixels, scale)), turn) for turn in (90, 270, 180))
        if best >= _SURE:
            photo, detections = _search(photo.turn(degrees))
    faces = [face_at(photo, detection.landmarks) for detection in detections]
    for box in added:
        new = _added_face(photo, box)
        same = [face for face in faces if Frame.of(face.landmarks).overlaps(Frame.of(new.landmarks))]
        if new.skin or not same:  # a box that gives nothing never costs a face that was found
            faces = [face for face in faces if not any(face is other for other in same)] + [new]
    return photo, sorted(faces, key=lambda face: tuple(face.landmarks.mean(0)))


def _best(detections: list[Detection]) -> float:
    return max((detection.confidence for detection in detections), default=-np.inf)


def _scale_for(photo: Photo, side: int) -> float:
    return max(_FINEST_SCALE, max(photo.pixels.shape[:2]) / side)


def _search(photo: Photo) -> tuple[Photo, list[Detection]]:
    scale = _scale_for(photo, _SEARCH_SIDE)
    while True:
        detections = detect(photo.pixels, scale)
        smallest = min((Frame.of(detection.landmarks).unit / scale for detection in detections), default=np.inf)
        affordable = photo.pixels[..., 0].size * (2 / scale) ** 2 <= _MAX_SEARCH_PIXELS
        if smallest >= _NEAR_LIMIT or scale * photo.reduction <= _FINE_ENOUGH or not affordable:
            return photo, detections
        if scale < 2 * _FINEST_SCALE and (finer := photo.finer()):
            photo = finer
        elif scale > _FINEST_SCALE:
            scale = max(scale / 2, _FINEST_SCALE)
        else:
            return photo, detections


def _added_face(photo: Photo, box: Box) -> Face:
    x, y, width, height = box
    centre = photo.from_full(np.array([x + width / 2, y + height / 2]))
    if not ((centre >= 0) & (centre < photo.pixels.shape[1::-1])).all():
        raise PhotoError(f"the added face {x},{y},{width},{height} lies outside what is examined")
    unit = min(np.sqrt(width * height / 1.2) / _BOX_UNITS / photo.reduction, max(photo.pixels.shape))
    # A box is drawn loosely, and says nothing of tilt.
    starts = [
        Frame(complex(*centre) + 0.2j * unit, unit * size * np.exp(1j * tilt))
        for size in (0.75, 1, 1.25)
        for tilt in (-0.4, 0, 0.4)
    ]
    rough = [refine(photo.pixels, start) for start in starts]
    best = refine(photo.pixels, Frame.of(max(rough, key=lambda detection: detection.confidence).landmarks))
    face = face_at(photo, best.landmarks, added=True)
    if best.confidence < _MIN_ADDED_CONFIDENCE and not _most_agree(rough, best):
        return Face(best.landmarks, box, face.eye_distance, face.pose, None, quality.NO_FACE, added=True)
    return face


def _most_agree(attempts: list[Detection], best: Detection) -> bool:
    """A face that the search missed scores low, but draws different starts to one frame. Other things scatter them."""
    found = Frame.of(best.landmarks)
    return bool(np.median([found.gap(Frame.of(attempt.landmarks)) for attempt in attempts]) < _SAME_FRAME)


def face_at(photo: Photo, landmarks: np.ndarray, *, added: bool = False, min_level: int = quality.MIN_LEVEL) -> Face:
    pose = head().fit(landmarks)
    eye_distance = float(np.linalg.norm(np.subtract(*eye_centres(landmarks)))) * photo.reduction
    skin = None
    if not (reason := quality.geometry_problem(eye_distance, pose)):
        skin = sample_skin(photo.light, landmarks, pose, coloured=photo.coloured)
        reason = quality.light_problem(skin, min_level)
    brow = landmarks[17:27] + 0.3 * (landmarks[27] - landmarks[8])
    outline = photo.to_full(np.vstack([landmarks, brow]))
    (left, top), (right, bottom) = np.clip([outline.min(0), outline.max(0)], 0, photo.size).round().astype(int).tolist()
    return Face(
        landmarks, (left, top, right - left, bottom - top), eye_distance, pose, None if reason else skin, reason, added
    )
