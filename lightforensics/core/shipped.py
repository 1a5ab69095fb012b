"""Where the shipped models are."""

from importlib.resources import files
from pathlib import Path

FOLDER = Path(str(files("lightforensics.models")))
LIGHTING = FOLDER / "default.lfm"
PROPOSALS = FOLDER / "proposals.onnx"
VERIFIER = FOLDER / "verifier.onnx"
DETECTOR = FOLDER / "detector.svm"
LANDMARKS = FOLDER / "landmarks.dat"
HEAD = FOLDER / "head.npz"
REFERENCE = FOLDER / "reference.npz"
ACCURACY = FOLDER / "accuracy.json"
