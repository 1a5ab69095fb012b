"""Find faces: one network proposes, another straightens, and dlib scores the upright chip and places landmarks."""

from dataclasses import dataclass, replace

import cv2
import dlib
import numpy as np

from lightforensics.core.errors import PhotoError
from lightforensics.core.limits import MAX_FACES
from lightforensics.faces import dlib_models, proposals
from lightforensics.faces.frame import CHIP_SIZE, Frame, grey
from lightforensics.faces.verifier import verify

ENLARGED = 2 * CHIP_SIZE  # dlib rounds landmarks to whole pixels, so it sees the chip at twice the size
WHOLE_CHIP = dlib.rectangle(0, 0, ENLARGED - 1, ENLARGED - 1)
MIN_CONFIDENCE = 3.0  # on the validation photos: 98% of usable faces, and under one non-face in 100 photos
_HOPELESS = 0.5  # the two networks' first logits together, below which dlib's turn isn't worth its time
_HOG_FLOOR = -2.0
_SMALLEST_LEVEL = 24  # pixels: about one face


@dataclass(frozen=True)
class Detection:
    landmarks: np.ndarray  # (68, 2) image points in dlib's order
    confidence: float  # above MIN_CONFIDENCE for a face


def _landmarks(chip: np.ndarray, frame: Frame) -> np.ndarray:
    shape = dlib_models.shape_predictor()(cv2.resize(chip, (ENLARGED, ENLARGED)), WHOLE_CHIP)
    return frame.from_chip((np.array([(point.x, point.y) for point in shape.parts()]) - 0.5) / 2)


def refine(pixels: np.ndarray, frame: Frame) -> Detection:
    """Landmarks from a rough `frame`, and how much it looks like a face to the verifier and to dlib."""
    return _straightened(pixels, *verify(pixels, frame))


def _straightened(pixels: np.ndarray, first_logit: float, frame: Frame) -> Detection:
    second_logit, frame = verify(pixels, frame)
    chip = grey(frame.chip(pixels))
    _, scores, _ = dlib_models.detector().run(np.ascontiguousarray(chip[8:-8, 8:-8]), 0, _HOG_FLOOR)
    return Detection(_landmarks(chip, frame), (first_logit + second_logit) / 2 + max(scores, default=_HOG_FLOOR))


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
    for logit, proposed in sorted(candidates, key=lambda candidate: -candidate[0]):
        if any(proposed.overlaps(other) and 0.6 < proposed.unit / other.unit < 1.7 for other in tried):
            continue
        tried.append(proposed)
        verified, frame = verify(pixels, proposed)
        if logit + verified < _HOPELESS or any(frame.overlaps(other) for other, _ in found):
            continue
        detection = _straightened(pixels, verified, frame)
        if logit + detection.confidence > MIN_CONFIDENCE:
            found.append((frame, replace(detection, confidence=logit + detection.confidence)))
            if len(found) > MAX_FACES:
                raise PhotoError(f"there are more than {MAX_FACES} faces, which is the limit: use --region")
    return [detection for _, detection in found]


def _halved(pixels: np.ndarray) -> np.ndarray:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    return cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
