"""CSV files as spreadsheets save them: any separator, rows above the header, empty rows and columns."""

import csv
import io
from collections.abc import Callable

from charset_normalizer import from_bytes

from lightforensics.core.errors import DataError
from lightforensics.core.files import StrPath, read_file
from lightforensics.core.limits import MAX_TABLE_BYTES

Row = tuple[int, list[str]]  # its line in the file, and its cells


def read_rows(path: StrPath, recognised: Callable[[list[str]], bool], expected: str) -> list[Row]:
    """The rows that aren't empty, split at the separator under which the most rows are `recognised`."""
    text = from_bytes(read_file(path, MAX_TABLE_BYTES, DataError)).best()
    if text is None:
        raise DataError("this is not a text file: save it as CSV")
    best: tuple[int, list[Row]] = (0, [])
    for separator in ",;\t| ":
        reader = csv.reader(io.StringIO(str(text), newline=""), delimiter=separator, skipinitialspace=separator != "\t")
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error:
            continue
        rows = [(line, cells) for line, cells in rows if any(cells)]
        best = max(best, (sum(recognised(cells) for _, cells in rows), rows), key=lambda found: found[0])
    if not best[0]:
        raise DataError(f"expected {expected}")
    return best[1]
