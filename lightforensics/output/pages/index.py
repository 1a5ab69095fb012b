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
from lightforensics.output import seal
from lightforensics.output.filing import Filing
from lightforensics.output.pages.templating import page
from lightforensics.output.text import wording

ROWS_A_PAGE = 250
_GENERATOR = b'<meta name="generator" content="lightforensics">'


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


def _obstacle(path: Path, force: bool) -> str | None:
    """Why the file at `path` must stay as it is, if there is one and it must."""
    if not path.exists():
        return None
    data = path.read_bytes()
    if _GENERATOR not in data:
        return f"{path} exists and is not a lightforensics report: choose another folder"
    if not force and not seal.is_unedited(data):
        return f"{path} was edited, or is from release 0.1.0: move it away, or add --force to replace it"
    return None


def _require_replaceable(paths: list[Path], force: bool) -> None:
    for path in paths:
        if obstacle := _obstacle(path, force):
            raise OutputError(obstacle)


def indexed(
    results: Iterator[Result], names: Iterable[str], filing: Filing, terms: Terms, *, force: bool = False
) -> Iterator[Result]:
    """Pass `results` on, and write the index after the last."""
    assert filing.wanted.report is not None
    folder = Path(filing.wanted.report)
    pages = range(1, max(-(-filing.batch_size // ROWS_A_PAGE), 1) + 1)
    targets = [folder / _page_name(number) for number in pages]
    _require_replaceable(targets, force)
    rows = []
    for result, name in zip(results, names, strict=True):
        files = {role: Path(path).name for role, path in filing.paths(result).items() if Path(path).exists()}
        rows.append(_Row(name, result.verdict, result.log10_lr, result.capped, wording.headline(result), files))
        yield result
    _require_replaceable(targets, force)  # again, since the run may have taken hours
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
        if not path.exists() or _obstacle(path, force):
            break
        path.unlink()
