"""Results as a stream of text, in each of the three formats."""

import csv
from collections.abc import Callable
from typing import TextIO

from lightforensics.core.result import Result
from lightforensics.output.text import wording

FORMATS = ("table", "jsonl", "csv")
_COLUMNS = (
    "path verdict headline log10_lr threshold faces_found faces_assessed flagged_faces unexamined_faces "
    "reason method false_alarm_rate sha256 model version"
)


def writer(style: str, stream: TextIO, *, brief: bool) -> Callable[[Result], object]:
    """A function that writes one result. A `brief` table gives details only of flagged photos."""
    if style == "jsonl":
        return lambda result: stream.write(result.line())
    if style == "csv":
        # All text is quoted, or a spreadsheet that splits at semicolons could find a formula inside a name.
        rows = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        stream.write(_COLUMNS.replace(" ", ",") + "\n")
        return lambda result: rows.writerow(_row(result))
    from lightforensics.output.text.table import console_for, describe  # rich is slow to import

    console = console_for(stream)
    return lambda result: describe(console, result, brief=brief)


def _cell(text: str | None) -> str:
    """A leading apostrophe makes a spreadsheet take a would-be formula as text."""
    text = wording.visible(text or "")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _row(result: Result) -> list[object]:
    terms = result.terms
    return [
        _cell(result.path),
        result.verdict,
        _cell(wording.headline(result)),
        result.log10_lr,
        terms.threshold,
        len(result.faces),
        sum(face.assessed for face in result.faces),
        " ".join(map(str, result.flagged)),
        " ".join(str(face.id) for face in result.faces if not face.assessed),
        _cell(result.reason),
        terms.method,
        terms.settings.false_alarm_rate,
        result.sha256,
        terms.model,
        terms.version,
    ]
