"""Bases of spectra, by the recipe of Judd, MacAdam and Wyszecki (1964)."""

import re
from collections import Counter

import numpy as np

from lightforensics.core.errors import DataError
from lightforensics.core.files import StrPath
from lightforensics.core.tables import Row, read_rows
from lightforensics.lighting.illuminant import WAVELENGTHS
from lightforensics.maths.pca import Basis

DAYLIGHT_COMPONENTS = 3
SKIN_COMPONENTS = 3
MIN_SPECTRA = 10
_ANCHOR = 560  # nm at which every daylight is scaled to 100
_MIN_SPREAD = 0.1  # on that scale, along the second component: below it the set is one kind of light
_MAX_STEP = 20  # nm between measurements
_NUMBER = re.compile(r"[+−-]?(\d+[.,]?\d*|[.,]\d+)(e[+−-]?\d+)?", re.IGNORECASE)


def read_spectra(path: StrPath) -> tuple[np.ndarray, list[str]]:
    """The spectra of a table, at WAVELENGTHS, and their names. Its first column is nm; each other is one."""
    rows = read_rows(path, _is_data, "wavelengths in nm down the first column, and one spectrum in each other column")
    starts = Counter(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows if _is_data(cells))
    start = starts.most_common(1)[0][0]
    numbered = [
        index
        for index, (_, cells) in enumerate(rows)
        if _is_data([*cells[start : start + 1], "0"]) and any(cells[start + 1 :])
    ]
    first, last = numbered[0], numbered[-1]
    body, header = rows[first : last + 1], rows[first - 1][1] if first else []
    columns = sorted({column for _, cells in body for column, cell in enumerate(cells) if cell})
    names = [
        header[column] if column < len(header) and header[column] else f"column {column + 1}" for column in columns
    ]
    marks = {mark for _, cells in body for mark in ".," if mark in "".join(cells)}
    table = np.array(
        [[_number(row, column, name, marks) for column, name in zip(columns, names, strict=True)] for row in body]
    )
    if (repeats := (table[:, 1:] == table[:, :1]).all(0)).any():
        raise DataError(
            f"column {columns[repeats.argmax() + 1] + 1} repeats the wavelengths: keep only the first such column"
        )
    order = np.argsort(table[:, 0], kind="stable")
    wavelengths, steps = table[order, 0], np.diff(table[order, 0])
    if (steps == 0).any():
        at = order[steps.argmin() + 1]
        raise DataError(f"row {body[at][0]} repeats the wavelength {table[at, 0]:g}: the first column is for nm")
    if wavelengths[0] > WAVELENGTHS[0] or wavelengths[-1] < WAVELENGTHS[-1]:
        raise DataError(
            f"the first column runs from {wavelengths[0]:g} to {wavelengths[-1]:g}, and must cover 400 to 700 nm"
        )
    gaps = (steps > _MAX_STEP) & (wavelengths[1:] > WAVELENGTHS[0]) & (wavelengths[:-1] < WAVELENGTHS[-1])
    if gaps.any():
        raise DataError(f"there is a gap of more than {_MAX_STEP} nm after {wavelengths[gaps.argmax()]:g} nm")
    return resampled(table[:, 0], table[:, 1:].T), names[1:]


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and all(_NUMBER.fullmatch(cell) for cell in filled[:2])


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
