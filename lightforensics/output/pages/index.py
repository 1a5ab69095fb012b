"""A batch's index: its photos ranked by evidence, a few hundred to a page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lightforensics.core.errors import OutputError
from lightforensics.core.files import write_file
from lightforensics.core.result import Result, Terms
from lightforensics.core.tally import Tally
from lightforensics.output.filing import Filing
from lightforensics.output.pages.templating import GENERATOR, page
from lightforensics.output.text import wording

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


def indexed(results: Iterator[Result], names: Iterable[str], filing: Filing, terms: Terms) -> Iterator[Result]:
    """Pass `results` on, and write the index after the last."""
    assert filing.wanted.report is not None
    folder = Path(filing.wanted.report)
    pages = range(1, max(-(-filing.batch_size // ROWS_A_PAGE), 1) + 1)
    for path in (folder / _page_name(number) for number in pages):
        if path.exists() and not _is_ours(path):
            raise OutputError(f"{path} exists and is not a lightforensics report: choose another folder")
    rows = []
    for result, name in zip(results, names, strict=True):
        files = {role: Path(path).name for role, path in filing.paths(result).items()}
        rows.append(_Row(name, result.verdict, result.log10_lr, result.capped, wording.headline(result), files))
        yield result
    rows.sort(key=lambda row: (row.log10_lr is None, -(row.log10_lr or 0), row.verdict))
    tally = Tally(terms.settings.false_alarm_rate, filing.skipped, Counter(row.verdict for row in rows))
    for number in pages:
        first = (number - 1) * ROWS_A_PAGE
        values = {
            "rows": rows[first : first + ROWS_A_PAGE],
            "first": first,
            "names": [_page_name(n) for n in pages],
            "number": number,
        }
        write_file(folder / _page_name(number), page("index.html", filing=filing, terms=terms, tally=tally, **values))
    for path in (folder / _page_name(number) for number in count(pages[-1] + 1)):  # left by a larger batch
        if not path.exists() or not _is_ours(path):
            break
        path.unlink()
