"""Bases of spectra, by the recipe of Judd, MacAdam and Wyszecki (1964)."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np

from lightforensics.core.errors import DataError
from lightforensics.core.files import StrPath
from lightforensics.core.tables import Row, read_table
from lightforensics.lighting.illuminant import WAVELENGTHS
from lightforensics.maths.pca import Basis

DAYLIGHT_COMPONENTS = 3
SKIN_COMPONENTS = 3
MIN_SPECTRA = 10
_ANCHOR = 560  # nm at which every daylight is scaled to 100
_MIN_SPREAD = 0.1  # on that scale, along the second component: below it the set is one kind of light
_MAX_STEP = 20  # nm between measurements
_NUMBER = re.compile(r"[+−-]?(\d+[.,]?\d*|[.,]\d+)(e[+−-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Spectra:
    values: np.ndarray  # (spectra, WAVELENGTHS)
    names: list[str]
    remarks: list[str]  # the names of the columns that hold words, and so are no spectra


def read_spectra(path: StrPath) -> Spectra:
    """The first column of numbers is nm, and each other is one spectrum."""
    layout = "wavelengths in nm down the first column, and one spectrum in each other column"
    header, body = _header_and_body(read_table(path, _is_data, layout).rows)
    by_column = enumerate(zip_longest(*(cells for _, cells in body), fillvalue=""))
    filled = {column: cells for column, cells in by_column if any(cells)}
    names = {column: header.get(column) or f"column {column + 1}" for column in filled}
    remarks = [column for column, cells in filled.items() if _mostly_words(cells)]
    columns = [column for column in filled if column not in remarks]
    if not columns or len(body) < 2:
        raise DataError(f"expected {layout}")
    marks = {mark for column in columns for mark in ".," if mark in "".join(filled[column])}
    table = np.array([[_number(row, column, names[column], marks) for column in columns] for row in body])
    if (repeats := (table[:, 1:] == table[:, :1]).all(0)).any():
        raise DataError(
            f"column {columns[repeats.argmax() + 1] + 1} repeats the wavelengths: keep only the first such column"
        )
    _require_coverage(table[:, 0], body)
    return Spectra(
        resampled(table[:, 0], table[:, 1:].T),
        [names[column] for column in columns[1:]],
        [names[column] for column in remarks],
    )


def _require_coverage(listed: np.ndarray, body: list[Row]) -> None:
    """Of the wavelengths, as `listed` in the rows of `body`."""
    order = np.argsort(listed, kind="stable")
    wavelengths, steps = listed[order], np.diff(listed[order])
    if (steps == 0).any():
        at = order[steps.argmin() + 1]
        raise DataError(f"row {body[at][0]} repeats the wavelength {listed[at]:g}: the first column is for nm")
    if wavelengths[0] > WAVELENGTHS[0] or wavelengths[-1] < WAVELENGTHS[-1]:
        raise DataError(
            f"the first column runs from {wavelengths[0]:g} to {wavelengths[-1]:g}, and must cover 400 to 700 nm"
        )
    gaps = (steps > _MAX_STEP) & (wavelengths[1:] > WAVELENGTHS[0]) & (wavelengths[:-1] < WAVELENGTHS[-1])
    if gaps.any():
        raise DataError(f"there is a gap of more than {_MAX_STEP} nm after {wavelengths[gaps.argmax()]:g} nm")


def _header_and_body(rows: list[Row]) -> tuple[dict[int, str], list[Row]]:
    """The cells above the first wavelength, by column, and the rows from there to the last."""
    starts = Counter(_first_number(cells) for _, cells in rows if _is_data(cells))
    start = starts.most_common(1)[0][0]
    numbered = [
        index for index, (_, cells) in enumerate(rows) if any(cells[start + 1 :]) and _NUMBER.fullmatch(cells[start])
    ]
    first, last = numbered[0], numbered[-1]
    return dict(enumerate(rows[first - 1][1] if first else [])), rows[first : last + 1]


def _first_number(cells: list[str]) -> int:
    return next(column for column, cell in enumerate(cells) if _NUMBER.fullmatch(cell))


def _is_data(cells: list[str]) -> bool:
    leading = list(islice((cell for cell in cells if cell and not _is_words(cell)), 2))
    return len(leading) == 2 and all(_NUMBER.fullmatch(cell) for cell in leading)


def _is_words(cell: str) -> bool:
    """As against a number, or one that is badly written, such as 1,234.5."""
    return not _NUMBER.fullmatch(cell) and (any(map(str.isalpha, cell)) or not any(map(str.isdigit, cell)))


def _mostly_words(column: Sequence[str]) -> bool:
    """A spectrum with a few cells of "n/a" is not remarks, but a mistake to be named."""
    filled = [cell for cell in column if cell]
    return 2 * sum(map(_is_words, filled)) >= len(filled)


def _number(row: Row, column: int, name: str, marks: set[str]) -> float:
    line, cells = row
    cell = (cells[column] if column < len(cells) else "").replace("−", "-")
    if "," in cell and len(marks) > 1:
        raise DataError(f"row {line}, {name}: {cell!r} has a comma, and the file has decimal points: use one mark only")
    if not _NUMBER.fullmatch(cell) or not abs(value := float(cell.replace(",", "."))) < 1e100:
        raise DataError(f"row {line}, {name}: {repr(cell) if cell else 'an empty cell'} is not a number")
    return value


def resampled(wavelengths: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """`spectra` (n, wavelengths) at WAVELENGTHS. Past their ends they are held level."""
    order = np.argsort(wavelengths)
    return np.array([np.interp(WAVELENGTHS, wavelengths[order], spectrum[order]) for spectrum in spectra])


def daylight_basis(spectra: np.ndarray, names: list[str]) -> Basis:
    """From spectra at WAVELENGTHS."""
    if len(spectra) < MIN_SPECTRA:
        raise DataError(f"there are {len(spectra)} spectra, and at least {MIN_SPECTRA} are needed, one a column")
    anchors = spectra[:, WAVELENGTHS == _ANCHOR]
    if (anchors <= 0).any():
        raise DataError(f"spectrum {names[int((anchors <= 0).argmax())]} has no light at {_ANCHOR} nm: remove it")
    basis = Basis.fit(100 * spectra / anchors, DAYLIGHT_COMPONENTS)
    if basis.variances[1] < _MIN_SPREAD**2:
        raise DataError("the spectra hardly differ in shape: measure under more kinds of sky")
    return basis


def skin_basis(reflectances: np.ndarray) -> Basis:
    """From reflectances at WAVELENGTHS. Their level is dropped, since a photo's exposure is unknown."""
    return Basis.fit(reflectances / reflectances.mean(1, keepdims=True), SKIN_COMPONENTS)
