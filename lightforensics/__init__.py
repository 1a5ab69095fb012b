"""Find spliced faces in a photo because their lighting disagrees. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lightforensics.version import VERSION as __version__

if TYPE_CHECKING:
    from lightforensics.api import check, evaluate
    from lightforensics.batch.discovery import Selection
    from lightforensics.batch.request import Reports
    from lightforensics.batch.run import Workers
    from lightforensics.building.recipes import Built, calibrate, train, train_daylight
    from lightforensics.checking import Batch
    from lightforensics.errors import LightForensicsError, PhotoError
    from lightforensics.evaluation import Evaluation
    from lightforensics.model import Model
    from lightforensics.result import FaceResult, Result
    from lightforensics.settings import Settings

# Each is imported when first used, so that the command line starts without numpy, OpenCV and dlib.
_HOMES = {
    "Batch": "checking",
    "Built": "building.recipes",
    "Evaluation": "evaluation",
    "FaceResult": "result",
    "LightForensicsError": "errors",
    "Model": "model",
    "PhotoError": "errors",
    "Reports": "batch.request",
    "Result": "result",
    "Selection": "batch.discovery",
    "Settings": "settings",
    "Workers": "batch.run",
    "calibrate": "building.recipes",
    "check": "api",
    "evaluate": "api",
    "train": "building.recipes",
    "train_daylight": "building.recipes",
}
__all__ = [
    "Batch",
    "Built",
    "Evaluation",
    "FaceResult",
    "LightForensicsError",
    "Model",
    "PhotoError",
    "Reports",
    "Result",
    "Selection",
    "Settings",
    "Workers",
    "__version__",
    "calibrate",
    "check",
    "evaluate",
    "train",
    "train_daylight",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
