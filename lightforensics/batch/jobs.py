"""What a worker is asked to do. The numeric code is imported there, not in the process that asks."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from lightforensics.batch.discovery import Input
from lightforensics.core.errors import PhotoError, RunError
from lightforensics.core.result import Result, Terms
from lightforensics.core.settings import Settings
from lightforensics.output.filing import Filing

if TYPE_CHECKING:
    from lightforensics.model.model import Model


@dataclass(frozen=True)
class Outcome:
    result: Result
    files: dict[str, bytes] = field(default_factory=dict)  # by the path at which to write them


def _model(path: str | None) -> "Model":
    """Loaded once. A worker that outlasts a run notices a new file at the same path."""
    try:
        stamp = path and Path(path).stat().st_mtime_ns
    except OSError:
        stamp = None
    return _loaded(path, stamp)


@lru_cache(maxsize=1)
def _loaded(path: str | None, _stamp: object) -> "Model":
    from lightforensics.model.model import Model

    return Model.load(path)


def terms_of(model_path: str | None, settings: Settings) -> Terms:
    return _model(model_path).terms(settings)


def require_terms(model_path: str | None, terms: Terms) -> None:
    """Refuse to work with another model or version than the run's."""
    own = terms_of(model_path, terms.settings)
    if own != terms:
        raise RunError(
            f"it has version {own.version} and model {own.model[:12]}, "
            f"and the run has version {terms.version} and model {terms.model[:12]}"
        )


def check_photo(
    item: Input, source: str | bytes | PhotoError, model_path: str | None, terms: Terms, filing: Filing
) -> Outcome:
    from lightforensics.examination.examine import examine

    if isinstance(source, PhotoError):
        raise source
    require_terms(model_path, terms)
    model = _model(model_path)
    examination = examine(source, item.path, model, terms)
    if not filing.paths(examination.result):
        return Outcome(examination.result)
    from lightforensics.output.documents import documents

    return Outcome(examination.result, documents(examination, model, item.shown, filing))
