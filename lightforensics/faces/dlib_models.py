"""dlib's two shipped models. They are loaded from bytes, since on Windows dlib opens only paths that are ASCII."""

from functools import cache, partial
from typing import Any

import dlib

from lightforensics.core import shipped


@cache
def detector() -> dlib.fhog_object_detector:
    return shipped.load(shipped.DETECTOR, partial(_restored, dlib.fhog_object_detector))


@cache
def shape_predictor() -> dlib.shape_predictor:
    return shipped.load(shipped.LANDMARKS, partial(_restored, dlib.shape_predictor))


def _restored(kind: Any, data: bytes) -> Any:
    """dlib's files hold what it would pickle."""
    model = kind.__new__(kind)
    model.__setstate__((data,))
    return model
