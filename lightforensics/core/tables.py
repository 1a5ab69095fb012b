"""CSV files as spreadsheets save them: any separator, rows above the header, empty rows and columns."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass

import chardet

from lightforensics.core.errors import DataError
from lightforensics.core.files import StrPath, read_file
from lightforensics.core.limits import MAX_TABLE_BYTES

Row = tuple[int, list[str]]  # its line in the file, and its cells

# Among all the world's code pages, a few accents can't tell which is meant. These are what spreadsheets save.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_NOT_TEXT = "this is not text in UTF-8, UTF-16 or Windows-1252: save it as CSV UTF-8"


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    assumed_encoding: str | None  # if it isn't Unicode. Text in another code page then comes out wrong: say so


def read_table(path: StrPath, recognised: Callable[[list[str]], bool], expected: str) -> Table:
    """The rows that aren't empty, split at the separator under which the most rows are `recognised`."""
    data = read_file(path, MAX_TABLE_BYTES, DataError)
    encoding = chardet.detect(
        data, max_bytes=len(data), include_encodings=_ENCODINGS, no_match_encoding=None, compat_names=False
    )["encoding"]
    if encoding is None:
        raise DataError(_NOT_TEXT)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as failure:  # cut short in the middle of a character
        raise DataError(_NOT_TEXT) from failure
    best: tuple[int, list[Row]] = (0, [])
    for separator in ",;\t| ":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator != "\t")
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error:
            continue
        rows = [(line, cells) for line, cells in rows if any(cells)]
        best = max(best, (sum(recognised(cells) for _, cells in rows), rows), key=lambda found: found[0])
    if not best[0]:
        raise DataError(f"expected {expected}")
    return Table(best[1], "Windows-1252" if encoding == "cp1252" else None)
