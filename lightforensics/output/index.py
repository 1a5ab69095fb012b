"""A batch's index: its photos ranked by evidence, a few hundred to a page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lightforensics.batch.discovery import Input
from lightforensics.batch.request import Request
from lightforensics.batch.tally import Tally
from lightforensics.errors import OutputError
from lightforensics.files import write_file
from lightforensics.output import wording
from lightforensics.output.pages import GENERATOR, page
from lightforensics.result import Result, Terms

ROWS_A_PAGE = 250


@dataclass(frozen=True, slots=True)
class _Row:
    path: str
    verdict: str
    log10_lr: float | None
    capped: bool
    headline: str
    files: dict[str, str]  # names in the report's folder, by role


def _page_name(number: int) -> str:
    return "index.html" if number == 1 else f"index-{number}.html"


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return GENERATOR.encode() in file.read(500)


def indexed(results: Iterator[Result], inputs: list[Input], request: Request, terms: Terms) -> Iterator[Result]:
    """Pass `results` on, and write the index after the last."""
    assert request.wanted.report is not None
    folder = Path(request.wanted.report)
    pages = range(1, max(-(-request.batch_size // ROWS_A_PAGE), 1) + 1)
    for path in (folder / _page_name(number) for number in pages):
        if path.exists() and not _is_ours(path):
            raise OutputError(f"{path} exists and is not a lightforensics report: choose another folder")
    rows = []
    for result, item in zip(results, inputs, strict=True):
        files = {role: Path(path).name for role, path in request.paths(result).items()}
        rows.append(_Row(item.shown, result.verdict, result.log10_lr, result.capped, wording.headline(result), files))
        yield result
    rows.sort(key=lambda row: (row.log10_lr is None, -(row.log10_lr or 0), row.verdict))
    tally = Tally(terms.settings.false_alarm_rate, request.skipped, Counter(row.verdict for row in rows))
    for number in pages:
        first = (number - 1) * ROWS_A_PAGE
        values = {
            "rows": rows[first : first + ROWS_A_PAGE],
            "first": first,
            "names": [_page_name(n) for n in pages],
            "number": number,
        }
        write_file(folder / _page_name(number), page("index.html", request=request, terms=terms, tally=tally, **values))
    for path in (folder / _page_name(number) for number in count(pages[-1] + 1)):  # left by a larger batch
        if not path.exists() or not _is_ours(path):
            break
        path.unlink()
