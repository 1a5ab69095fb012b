"""A lab's list of photos that are known to be authentic or spliced."""

import os
from pathlib import Path
from unicodedata import normalize

from lightforensics.core.errors import DataError
from lightforensics.core.files import StrPath
from lightforensics.core.tables import Table, read_table
from lightforensics.evidence.error_rates import Label

_LABELS = {"authentic": False, "spliced": True}


def read_labels(path: StrPath) -> tuple[list[Label], str | None]:
    """Columns `path` and `label`, and optionally `group`. Paths start from the file's own folder.

    With the labels comes the encoding that was assumed, if a group's name rests on it.
    """
    try:
        table = read_table(path, _is_header, "a header row with the columns path and label")
        labels = _labels(table, Path(path).parent)
    except DataError as failure:
        raise DataError(f"{path}: {failure}") from failure
    return labels, None if all(label.group.isascii() for label in labels) else table.assumed_encoding


def _is_header(cells: list[str]) -> bool:
    return {"path", "label"} <= {cell.lower() for cell in cells}


def _labels(table: Table, folder: Path) -> list[Label]:
    header: list[str] = []
    labels: dict[Path, tuple[int, Label]] = {}
    for line, cells in table.rows:
        if _is_header(cells):
            header = [cell.lower() for cell in cells]
            if twice := [name for name in ("path", "label", "group") if header.count(name) > 1]:
                raise DataError(f"row {line} has two columns named {twice[0]}: remove one")
        elif header:
            row = dict(zip(header, cells, strict=False))
            name, word = row.get("path", ""), row.get("label", "")
            if word.lower() not in _LABELS:
                raise DataError(f"row {line}: the label is {word!r}, and must be authentic or spliced")
            spellings = (_on_disk(folder, spelling) for spelling in (name, name.replace("\\", "/")))
            photo = next((spelling for spelling in spellings if spelling.is_file()), None)
            if photo is None:
                raise DataError(f"row {line}: there is no file {name!r} ({_why_missing(name, table)})")
            if (key := photo.resolve()) in labels:
                raise DataError(f"row {line} repeats the photo of row {labels[key][0]}: remove one")
            labels[key] = line, Label(str(photo), _LABELS[word.lower()], normalize("NFC", row.get("group", "")))
    if not labels:
        raise DataError("there are no photos below the header")
    return [label for _, label in labels.values()]


def _on_disk(folder: Path, name: str) -> Path:
    """An accent is one character or two, as each folder and file has it: macOS tends to split them."""
    path = folder
    for part in Path(name).parts:
        forms = [path / form for form in (part, normalize("NFC", part), normalize("NFD", part))]
        path = next(filter(os.path.lexists, forms), forms[0])
    return path


def _why_missing(name: str, table: Table) -> str:
    if table.assumed_encoding and not name.isascii():
        return f"the labels were read as {table.assumed_encoding}: if that name looks wrong, save them as CSV UTF-8"
    return "paths start from the folder of the labels"
