"""Find faces: the network proposes, and dlib places landmarks and decides on the upright chip."""

from dataclasses import dataclass
from functools import cache

import cv2
import dlib
import numpy as np

from lightforensics import shipped
from lightforensics.errors import PhotoError
from lightforensics.faces import proposals
from lightforensics.faces.frame import CHIP_SIZE, Frame, grey
from lightforensics.limits import MAX_FACES

ENLARGED = 2 * CHIP_SIZE  # dlib rounds landmarks to whole pixels, so it sees the chip at twice the size
WHOLE_CHIP = dlib.rectangle(0, 0, ENLARGED - 1, ENLARGED - 1)
MIN_CONFIDENCE = 2.7  # on the validation photos: 96% of usable faces, and under one non-face in 100 photos
_HOG_FLOOR = -2.0
_HOG_WEIGHT = 2.0
_SAME_FACE = 1.0  # eye distances between centres
_SMALLEST_LEVEL = 24  # pixels: about one face


@dataclass(frozen=True)
class Detection:
    landmarks: np.ndarray  # (68, 2) image points in dlib's order
    confidence: float  # above MIN_CONFIDENCE for a face


@cache
def _dlib_models() -> tuple[dlib.fhog_object_detector, dlib.shape_predictor]:
    return dlib.fhog_object_detector(str(shipped.DETECTOR)), dlib.shape_predictor(str(shipped.LANDMARKS))


def _landmarks(chip: np.ndarray, frame: Frame) -> np.ndarray:
    shape = _dlib_models()[1](cv2.resize(chip, (ENLARGED, ENLARGED)), WHOLE_CHIP)
    return frame.from_chip((np.array([(point.x, point.y) for point in shape.parts()]) - 0.5) / 2)


def refine(pixels: np.ndarray, frame: Frame, logit: float = 0.0) -> Detection:
    """Landmarks from a rough `frame`, in two rounds, and how much the straightened chip looks like a face."""
    frame = Frame.of(_landmarks(grey(frame.chip(pixels)), frame))
    plain = grey(chip := frame.chip(pixels))
    _, scores, _ = _dlib_models()[0].run(np.ascontiguousarray(plain[8:-8, 8:-8]), 0, _HOG_FLOOR)
    confidence = logit + proposals.second_look(chip) + _HOG_WEIGHT * max(scores, default=_HOG_FLOOR)
    return Detection(_landmarks(plain, frame), confidence)


def _overlap(first: Frame, second: Frame) -> bool:
    return abs(first.centre - second.centre) < _SAME_FACE * max(first.unit, second.unit)


def detect(pixels: np.ndarray, scale: float) -> list[Detection]:
    """The faces in encoded RGB `pixels`, searched from a copy that is `scale` times smaller upwards in size."""
    size = np.array(pixels.shape[1::-1])
    level, candidates = pixels, []
    while scale >= 2 * size[0] / level.shape[1] and min(level.shape[:2]) >= 2 * _SMALLEST_LEVEL:
        level = _halved(level)
    reached = 2.0 ** round(np.log2(size[0] / level.shape[1]))
    if scale > reached and min(size) / scale >= _SMALLEST_LEVEL:
        level, reached = cv2.resize(level, None, fx=reached / scale, fy=reached / scale), scale
    while min(level.shape[:2]) >= _SMALLEST_LEVEL:
        candidates += proposals.scan(level, reached)
        level, reached = _halved(level), 2 * reached
    tried: list[Frame] = []
    found: list[tuple[Frame, Detection]] = []
    for logit, frame in sorted(candidates, key=lambda candidate: -candidate[0]):
        if any(_overlap(frame, other) and 0.6 < frame.unit / other.unit < 1.7 for other in tried):
            continue
        tried.append(frame)
        detection = refine(pixels, frame, logit)
        if detection.confidence > MIN_CONFIDENCE and not any(_overlap(frame, other) for other, _ in found):
            found.append((frame, detection))
            if len(found) > MAX_FACES:
                raise PhotoError(f"there are more than {MAX_FACES} faces, which is the limit: use --region")
    return [detection for _, detection in found]


def _halved(pixels: np.ndarray) -> np.ndarray:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    return cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
