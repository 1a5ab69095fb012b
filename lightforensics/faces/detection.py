"""Find faces: one network proposes, another places and poses each, and dlib scores and sharpens the upright chip."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import dlib
import numpy as np

from lightforensics.core.errors import PhotoError
from lightforensics.core.limits import MAX_FACES
from lightforensics.faces import dlib_models
from lightforensics.faces.frame import CHIP_SIZE, Frame, grey
from lightforensics.faces.proposals import Proposal
from lightforensics.faces.verifier import Reading, verify

ENLARGED = 2 * CHIP_SIZE  # dlib rounds landmarks to whole pixels, so it sees the chip at twice the size
WHOLE_CHIP = dlib.rectangle(0, 0, ENLARGED - 1, ENLARGED - 1)
MIN_CONFIDENCE = 3.0  # chosen on the validation photos, as are the other scores here
_HOPELESS = 0.0  # the two networks' first logits together, below which a second look isn't worth its time
_HOG_FLOOR = -2.0
_DLIB_SHARE = 0.5  # of the landmarks, where dlib and the network agree
_AGREEING, _AT_ODDS = 0.06, 0.12  # eye distances between their landmarks: dlib loses turned and covered faces


@dataclass(frozen=True)
class Detection:
    landmarks: np.ndarray  # (68, 2) image points in dlib's order
    confidence: float  # above MIN_CONFIDENCE for a face
    yaw: float  # degrees, as the verifier sees it

    @property
    def frame(self) -> Frame:
        return Frame.of(self.landmarks)


def _dlib_landmarks(chip: np.ndarray, frame: Frame) -> np.ndarray:
    shape = dlib_models.shape_predictor()(cv2.resize(chip, (ENLARGED, ENLARGED)), WHOLE_CHIP)
    return frame.from_chip((np.array([(point.x, point.y) for point in shape.parts()]) - 0.5) / 2)


def refine(pixels: np.ndarray, frame: Frame) -> Detection:
    """Landmarks from a rough `frame`, and how much it looks like a face to the verifier and to dlib."""
    return _second_look(pixels, verify(pixels, frame))


def _second_look(pixels: np.ndarray, first: Reading) -> Detection:
    second = verify(pixels, first.frame)
    chip = grey((frame := second.frame).chip(pixels))
    _, scores, _ = dlib_models.detector().run(np.ascontiguousarray(chip[8:-8, 8:-8]), 0, _HOG_FLOOR)
    change = _dlib_landmarks(chip, frame) - second.landmarks
    gap = np.linalg.norm(change[17:], axis=1).mean() / frame.unit
    share = np.interp(gap, (_AGREEING, _AT_ODDS), (_DLIB_SHARE, 0))
    confidence = (first.logit + second.logit) / 2 + max(scores, default=_HOG_FLOOR)
    return Detection(second.landmarks + share * change, confidence, second.yaw)


def confirm(pixels: np.ndarray, proposals: Iterable[Proposal]) -> list[Detection]:
    """Those of `proposals` that are faces in encoded RGB `pixels`, each once."""
    found: list[tuple[Frame, Detection]] = []
    for proposal in proposals:
        first = verify(pixels, proposal.frame)
        if proposal.logit + first.logit < _HOPELESS or any(map(first.frame.overlaps, (frame for frame, _ in found))):
            continue
        detection = _second_look(pixels, first)
        confidence, frame = proposal.logit + detection.confidence, detection.frame
        if confidence > MIN_CONFIDENCE and not any(frame.overlaps(other) for other, _ in found):
            found.append((frame, replace(detection, confidence=confidence)))
            if len(found) > MAX_FACES:
                raise PhotoError(f"there are more than {MAX_FACES} faces, which is the limit: use --region")
    return [detection for _, detection in found]
