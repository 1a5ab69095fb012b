"""Running a neural network. This is the one place that knows which library does it."""

from pathlib import Path
from typing import Self

import cv2
import numpy as np

from lightforensics.core import shipped


class Network:
    """An ONNX graph with one output. It can't be shared between threads."""

    def __init__(self, graph: np.ndarray) -> None:
        """From the bytes of an ONNX file, as uint8."""
        self._net = cv2.dnn.readNetFromONNX(graph)

    @classmethod
    def read(cls, path: Path) -> Self:
        """A shipped network."""
        return shipped.load(path, lambda data: cls(np.frombuffer(data, np.uint8)))

    def __call__(self, **inputs: np.ndarray) -> np.ndarray:
        for name, values in inputs.items():
            self._net.setInput(np.ascontiguousarray(values, np.float32), name)
        return self._net.forward()
