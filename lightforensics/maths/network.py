"""Running a neural network. This is the one place that knows which library does it."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from lightforensics.core import shipped


class Network:
    """An ONNX graph with one output. It can't be shared between threads."""

    def __init__(self, graph: np.ndarray) -> None:
        """From the bytes of an ONNX file, as uint8."""
        self._net = cv2.dnn.readNetFromONNX(graph)

    def __call__(self, **inputs: np.ndarray) -> np.ndarray:
        for name, values in inputs.items():
            self._net.setInput(np.ascontiguousarray(values, np.float32), name)
        return self._net.forward()


@cache
def shipped_network(path: Path) -> Network:
    """One of the files in `shipped`, loaded once."""
    return shipped.load(path, lambda data: Network(np.frombuffer(data, np.uint8)))


def chances(logits: np.ndarray) -> np.ndarray:
    """The logistic function, in a form that can't overflow. scipy's would cost every worker its import."""
    return (1 + np.tanh(logits / 2)) / 2
