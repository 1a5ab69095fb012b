"""A face that the search missed, from the examiner's box around it or point on it."""

import numpy as np

from lightforensics.core.errors import PhotoError
from lightforensics.core.settings import Mark
from lightforensics.faces.detection import Detection, refine
from lightforensics.faces.frame import Frame
from lightforensics.faces.quality import MIN_EYE_DISTANCE
from lightforensics.faces.verifier import verify
from lightforensics.photos.photo import Photo

_BOX_UNITS = 2.3  # eye distances across a box drawn round a face
_BOX_SHAPE = 1.2  # its height over its width
_MIN_CONFIDENCE = 0.5  # nearly every box with no face in the validation photos is below this
_SAME_FRAME = 0.12  # eye distances
_SIZE_STEP = 1.35  # between the sizes that are tried around a point
_REACH = 1.3  # eye distances from a face's centre within which a point is on it


def eye_distance_of(mark: Mark) -> float:
    """About, in full-size pixels. A point may be on the smallest of faces."""
    return float(np.sqrt(mark[2] * mark[3] / _BOX_SHAPE)) / _BOX_UNITS if len(mark) == 4 else MIN_EYE_DISTANCE


def marked_face(photo: Photo, mark: Mark) -> tuple[Detection, bool]:
    """The nearest thing to a face there, and whether it is one."""
    point = photo.from_full(np.add(mark[:2], np.divide(mark[2:], 2) if len(mark) == 4 else 0))
    if not ((point >= -0.5) & (point < photo.pixels.shape[1::-1])).all():
        raise PhotoError(f"the added face {','.join(map(str, mark))} lies outside what is examined")
    if len(mark) == 4:
        unit = min(eye_distance_of(mark) / photo.reduction, max(photo.pixels.shape))
        rough = Frame(complex(*point) + 0.2j * unit, unit)
    else:
        rough = _around(photo.pixels, complex(*point))
    # A box is drawn loosely, and says nothing of tilt.
    starts = [
        Frame(rough.centre, rough.axis * size * np.exp(1j * tilt))
        for size in (0.75, 1, 1.25)
        for tilt in (-0.4, 0, 0.4)
    ]
    attempts = [refine(photo.pixels, start) for start in starts]
    best = refine(photo.pixels, max(attempts, key=lambda attempt: attempt.confidence).frame)
    # A face that the search missed scores low, but draws different starts to one frame. Other things scatter them.
    agreed = np.median([best.frame.gap(attempt.frame) for attempt in attempts]) < _SAME_FRAME
    return best, bool(best.confidence >= _MIN_CONFIDENCE or agreed)


def _around(pixels: np.ndarray, point: complex) -> Frame:
    """The likeliest face of any size that holds `point`."""
    sizes = np.exp(np.arange(np.log(MIN_EYE_DISTANCE), np.log(max(min(pixels.shape[:2]) / 2, 20)), np.log(_SIZE_STEP)))
    starts = [Frame(point + 0.7 * unit * offset, unit) for unit in sizes for offset in (0, 1, -1, 1j, -1j)]
    readings = [verify(pixels, verify(pixels, start).frame) for start in starts]
    holding = [x for x in readings if abs(x.frame.centre - point) < _REACH * x.frame.unit] or readings
    return max(holding, key=lambda reading: reading.logit).frame
