"""Where the shipped models are."""

import os
from importlib.resources import files
from pathlib import Path

# The variable is for trying candidates before they are shipped: see docs/training.md.
FOLDER = Path(os.environ.get("LIGHTFORENSICS_MODELS") or str(files("lightforensics.models")))
LIGHTING = FOLDER / "default.lfm"
PROPOSALS = FOLDER / "proposals.onnx"
VERIFIER = FOLDER / "verifier.onnx"
DETECTOR = FOLDER / "detector.svm"
LANDMARKS = FOLDER / "landmarks.dat"
HEAD = FOLDER / "head.npz"
REFERENCE = FOLDER / "reference.npz"
ACCURACY = FOLDER / "accuracy.json"
