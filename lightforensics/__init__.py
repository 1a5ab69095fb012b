"""Find spliced faces in a photo because their lighting disagrees. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lightforensics.core.version import VERSION as __version__

if TYPE_CHECKING:
    from lightforensics.api import check
    from lightforensics.batch.batch import Batch
    from lightforensics.batch.discovery import Selection
    from lightforensics.batch.run import Workers
    from lightforensics.core.errors import LightForensicsError, PhotoError
    from lightforensics.core.result import FaceResult, Result
    from lightforensics.core.settings import Settings
    from lightforensics.evidence.error_rates import Evaluation
    from lightforensics.lab.evaluate import evaluate
    from lightforensics.lab.recipes import Built, calibrate, train, train_daylight
    from lightforensics.model.model import Model
    from lightforensics.output.filing import Reports

# Each is imported when first used, so that the command line starts without numpy, OpenCV and dlib.
_HOMES = {
    "Batch": "batch.batch",
    "Built": "lab.recipes",
    "Evaluation": "evidence.error_rates",
    "FaceResult": "core.result",
    "LightForensicsError": "core.errors",
    "Model": "model.model",
    "PhotoError": "core.errors",
    "Reports": "output.filing",
    "Result": "core.result",
    "Selection": "batch.discovery",
    "Settings": "core.settings",
    "Workers": "batch.run",
    "calibrate": "lab.recipes",
    "check": "api",
    "evaluate": "lab.evaluate",
    "train": "lab.recipes",
    "train_daylight": "lab.recipes",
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
