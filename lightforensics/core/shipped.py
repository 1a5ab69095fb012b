"""Where the shipped models are, and the way to load one."""

import os
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from lightforensics.core.errors import InstallationError
from lightforensics.core.files import cause

T = TypeVar("T")

# The variable is for trying candidates before they are shipped: see docs/training.md.
FOLDER = Path(os.environ.get("LIGHTFORENSICS_MODELS") or str(files("lightforensics.models")))
LIGHTING = FOLDER / "default.lfm"
PROPOSALS = FOLDER / "proposals.onnx"
VERIFIER = FOLDER / "verifier.onnx"
DETECTOR = FOLDER / "detector.svm"
LANDMARKS = FOLDER / "landmarks.dat"
COVER = FOLDER / "cover.onnx"
PANELS = FOLDER / "panels.onnx"
HEAD = FOLDER / "head.npz"
REFERENCE = FOLDER / "reference.npz"
ACCURACY = FOLDER / "accuracy.json"


def load(path: Path, parse: Callable[[bytes], T]) -> T:
    """What `parse` makes of a shipped file. Its failure is the installation's, whichever photo was in hand."""
    try:
        data = path.read_bytes()
    except OSError as failure:
        raise InstallationError.because(f"can't read {path}: {cause(failure)}") from failure
    try:
        return parse(data)
    except (ImportError, MemoryError):
        raise
    except Exception as failure:  # each library has its own way to refuse a file
        raise InstallationError.because(f"{path} is damaged") from failure
