"""What a worker is asked to do. The numeric code is imported there, not in the process that asks."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from lightforensics.batch.discovery import Input
from lightforensics.core.errors import LightForensicsError, ModelError, attributed
from lightforensics.core.result import Result, Terms
from lightforensics.core.settings import Settings
from lightforensics.output.filing import Filing

if TYPE_CHECKING:
    from lightforensics.model.model import Model


@dataclass(frozen=True)
class Outcome:
    result: Result
    files: dict[str, bytes] = field(default_factory=dict)  # by the path at which to write them
    undrawn: LightForensicsError | None = None  # why the files are missing, if they are


@cache  # a worker process serves one run
def _model(path: str | None) -> "Model":
    from lightforensics.model.model import Model

    return Model.load(path)


def terms_of(model_path: str | None, settings: Settings) -> Terms:
    return _model(model_path).terms(settings)


def require_terms(model_path: str | None, terms: Terms) -> None:
    _agreed_model(model_path, terms)


def _agreed_model(path: str | None, terms: Terms) -> "Model":
    """Refuses to work with another model, version or library than the run's."""
    model = _model(path)
    if difference := model.terms(terms.settings).difference_from(terms):
        raise ModelError(f"it has {difference}")
    return model


def check_photo(
    item: Input, source: str | bytes, model_path: str | None, terms: Terms, filing: Filing, mask: bytes | None
) -> Outcome:
    from lightforensics.examination.examine import examine

    model = _agreed_model(model_path, terms)
    examination = examine(source, item.path, model, terms, mask)
    if not filing.paths(examination.result):
        return Outcome(examination.result)
    try:
        from lightforensics.output.documents import documents

        return Outcome(examination.result, documents(examination, model, item.shown, filing))
    except Exception as failure:  # the record is good all the same
        return Outcome(examination.result, undrawn=attributed(failure))
