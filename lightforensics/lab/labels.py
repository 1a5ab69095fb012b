"""A lab's list of photos that are known to be authentic or spliced."""

from pathlib import Path

from lightforensics.core.errors import DataError
from lightforensics.core.files import StrPath
from lightforensics.core.tables import read_rows
from lightforensics.evidence.error_rates import Label

_LABELS = {"authentic": False, "spliced": True}


def read_labels(path: StrPath) -> list[Label]:
    """Columns `path` and `label`, and optionally `group`. Paths start from the file's own folder."""
    try:
        return _labels(path)
    except DataError as failure:
        raise DataError(f"{path}: {failure}") from failure


def _is_header(cells: list[str]) -> bool:
    return {"path", "label"} <= {cell.lower() for cell in cells}


def _labels(path: StrPath) -> list[Label]:
    rows = read_rows(path, _is_header, "a header row with the columns path and label")
    header: list[str] = []
    labels: dict[Path, tuple[int, Label]] = {}
    for line, cells in rows:
        if _is_header(cells):
            header = [cell.lower() for cell in cells]
            if twice := [name for name in ("path", "label", "group") if header.count(name) > 1]:
                raise DataError(f"row {line} has two columns named {twice[0]}: remove one")
        elif header:
            row = dict(zip(header, cells, strict=False))
            name, word = row.get("path", ""), row.get("label", "")
            if word.lower() not in _LABELS:
                raise DataError(f"row {line}: the label is {word!r}, and must be authentic or spliced")
            spellings = (Path(path).parent / spelling for spelling in (name, name.replace("\\", "/")))
            photo = next((spelling for spelling in spellings if spelling.is_file()), None)
            if photo is None:
                raise DataError(f"row {line}: there is no file {name!r} (paths start from the folder of the labels)")
            if (key := photo.resolve()) in labels:
                raise DataError(f"row {line} repeats the photo of row {labels[key][0]}: remove one")
            labels[key] = line, Label(str(photo), _LABELS[word.lower()], row.get("group", ""))
    if not labels:
        raise DataError("there are no photos below the header")
    return [label for _, label in labels.values()]
