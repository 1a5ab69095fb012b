"""Find spliced faces in a photo because their lighting disagrees. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lightforensics.version import VERSION as __version__

if TYPE_CHECKING:
    from lightforensics.api import check, check_many, evaluate
    from lightforensics.batch.discovery import Selection
    from lightforensics.batch.run import Workers
    from lightforensics.building.recipes import calibrate, train, train_daylight
    from lightforensics.errors import LightForensicsError, PhotoError
    from lightforensics.model import Model
    from lightforensics.result import Result
    from lightforensics.settings import Settings

# Each is imported when first used, so that the command line starts without numpy, OpenCV and dlib.
_HOMES = {
    "LightForensicsError": "errors",
    "Model": "model",
    "PhotoError": "errors",
    "Result": "result",
    "Selection": "batch.discovery",
    "Settings": "settings",
    "Workers": "batch.run",
    "calibrate": "building.recipes",
    "check": "api",
    "check_many": "api",
    "evaluate": "api",
    "train": "building.recipes",
    "train_daylight": "building.recipes",
}
__all__ = [
    "LightForensicsError",
    "Model",
    "PhotoError",
    "Result",
    "Selection",
    "Settings",
    "Workers",
    "__version__",
    "calibrate",
    "check",
    "check_many",
    "evaluate",
    "train",
    "train_daylight",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
