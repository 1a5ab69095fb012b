"""The faces of a picture: found, numbered, sorted into its panels, and each either sampled or set aside."""

from dataclasses import dataclass, replace

import numpy as np

from lightforensics.core.settings import Box, Settings
from lightforensics.faces import quality
from lightforensics.faces.cover import covered
from lightforensics.faces.detection import Detection, refine
from lightforensics.faces.frame import eye_centres
from lightforensics.faces.head import Pose, head
from lightforensics.faces.marking import eye_distance_of, marked_face
from lightforensics.faces.search import at_least, search
from lightforensics.faces.skin import Skin, sample_skin
from lightforensics.photos.painting import painted_over
from lightforensics.photos.panels import Layout, find_panels
from lightforensics.photos.photo import Photo, is_coloured


@dataclass(frozen=True)
class Face:
    landmarks: np.ndarray  # (68, 2) in the photo's working pixels
    box: Box
    eye_distance: float  # in full-size pixels
    pose: Pose
    skin: Skin | None  # None if the face can't be measured
    reason: str | None  # and then why not
    added: bool = False  # by the examiner
    panel: int | None = 0  # its position among the panels; None for a profile picture

    def set_aside(self, reason: str) -> "Face":
        return replace(self, skin=None, reason=reason)


@dataclass(frozen=True)
class Finding:
    photo: Photo  # at the size and in the turn in which the faces were found
    faces: list[Face]  # from left to right
    panels: list[Box]
    searched_to: int | None  # the eye distance at which the search stopped, if smaller faces can be measured


def find_faces(photo: Photo, settings: Settings | None = None, mask: bytes | None = None) -> Finding:
    """`mask` is the file of a copy of the photo in which parts are painted over."""
    settings = settings or Settings()
    for mark in settings.add_faces:
        photo = at_least(photo, eye_distance_of(mark), quality.SHARP_EYE_DISTANCE)
    found = search(photo, thorough=settings.thorough)
    photo, spots = found.photo, [_Spot(detection) for detection in found.detections]
    for mark in settings.add_faces:
        detection, is_face = marked_face(photo, mark)
        same = [spot for spot in spots if spot.detection.frame.overlaps(detection.frame)]
        if not same:
            spots.append(_Spot(detection, added=True, is_face=is_face))
        elif is_face:  # a careless mark never costs a face that was found, nor moves it to a worse place
            rivals = [detection, refine(photo.pixels, same[0].detection.frame)]
            spots = [spot for spot in spots if spot is not same[0]]
            spots.append(_Spot(max(rivals, key=lambda rival: rival.confidence), added=True))
    spots.sort(key=lambda spot: tuple(spot.detection.landmarks.mean(0)))
    layout = Layout.whole(photo.pixels, len(spots))
    if spots and settings.panels and settings.region is None:
        layout = find_panels(photo.pixels, np.array([spot.detection.landmarks.mean(0) for spot in spots]))
    painted = None if mask is None else painted_over(photo, mask)
    coloured = [is_coloured(pixels) for pixels in layout.insides(photo.pixels)]
    faces = []
    for spot, panel in zip(spots, layout.homes, strict=True):
        in_colour = panel is None or coloured[panel]
        confidence = np.inf if spot.added else spot.detection.confidence  # the examiner vouches for it
        face = face_at(
            photo,
            spot.detection.landmarks,
            yaw=spot.detection.yaw,
            confidence=confidence,
            coloured=in_colour,
            painted=painted,
        )
        if not spot.is_face or panel is None:
            face = face.set_aside(quality.AVATAR if spot.is_face else quality.NO_FACE)
        faces.append(replace(face, added=spot.added, panel=panel))
    searched_to = int(np.ceil(found.smallest)) if found.smallest > quality.MIN_EYE_DISTANCE else None
    return Finding(photo, faces, [_box(photo, box - 0.5, shift=0.5) for box in layout.boxes], searched_to)


@dataclass(frozen=True)
class _Spot:
    detection: Detection
    added: bool = False
    is_face: bool = True  # a mark may hold none


def _box(photo: Photo, points: np.ndarray, shift: float = 0) -> Box:
    """Around working `points` (n, 2), in the full-size photo."""
    points = photo.to_full(points) + shift
    (left, top), (right, bottom) = np.clip([points.min(0), points.max(0)], 0, photo.size).round().astype(int).tolist()
    return left, top, right - left, bottom - top


def face_at(
    photo: Photo,
    landmarks: np.ndarray,
    *,
    yaw: float = 0,
    confidence: float = np.inf,
    coloured: bool = True,
    painted: np.ndarray | None = None,
    harsh: bool = False,
) -> Face:
    """`yaw` and `confidence` are those of its detection, if it had one.

    A `harsh` frame from a training series may be nearly all shadow, and nothing in it is taken for a covering.
    """
    pose = head().fit(landmarks)
    eye_distance = float(np.linalg.norm(np.subtract(*eye_centres(landmarks)))) * photo.reduction
    brow = landmarks[17:27] + 0.3 * (landmarks[27] - landmarks[8])
    face = Face(landmarks, _box(photo, np.vstack([landmarks, brow])), eye_distance, pose, None, None)
    geometry = quality.Geometry.of(pose, yaw, photo.reduction)
    if reason := geometry.problem:
        return face.set_aside(reason)
    skin = sample_skin(photo.light, landmarks, pose, coloured=coloured, painted=painted)
    if not harsh:
        skin = skin.without(covered(skin.texture))
    if reason := quality.light_problem(skin, quality.MIN_HARSH_LEVEL if harsh else quality.MIN_LEVEL):
        return face.set_aside(reason)
    return replace(face, skin=replace(skin, reliability=quality.reliability(geometry, skin, confidence)))
