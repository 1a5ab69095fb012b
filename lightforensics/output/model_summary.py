"""A model in words and as a picture."""

from typing import TextIO

import numpy as np
from PIL import Image, ImageDraw

from lightforensics.lighting.eigenfaces import shading_of
from lightforensics.lighting.illuminant import WAVELENGTHS
from lightforensics.model import Model
from lightforensics.output import charts
from lightforensics.output.charts import Axis, line_chart
from lightforensics.output.portraits import shaded_face
from lightforensics.output.table import console_for, plain_table
from lightforensics.output.wording import times, visible

_COUNTS = (1, 2, 3, 6, 12, 24)
_DRAWN = 7


def describe(stream: TextIO, model: Model) -> None:
    console, faces, daylight = console_for(stream), model.eigenfaces.basis, model.illuminant.daylight
    console.print(f"Model {model.sha256}", soft_wrap=True)
    for step in model.history:
        facts = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in step.items() if name != "command")
        console.print(visible(f"Made by {step.get('command')}: {facts}"))
    table = plain_table("First eigenfaces", "Variance explained")
    for count in (*(count for count in _COUNTS if count < len(faces.components)), len(faces.components)):
        table.add_row(str(count), f"{faces.explained[count - 1]:.1%}")
    console.print("", table, "")
    if len(daylight.variances) > len(daylight.components):
        table = plain_table("Daylight components", "Variance explained", "Truncation error (squared)")
        for count, share in enumerate(daylight.explained, 1):
            table.add_row(str(count), f"{share:.2%}", f"{daylight.truncation_error(count):.1f}")
        console.print(table, "")
    else:
        console.print("Daylight: the CIE components S0, S1 and S2\n")
    table = plain_table("Calibrated for", "Authentic photos", "Largest ratio")
    for method in model.methods:
        calibration = model.calibrations[method]
        table.add_row(method, str(len(calibration.authentic)), times(calibration.cap))
    console.print(table)


def picture(model: Model) -> bytes:
    """A PNG. Each eigenface is drawn as the mean face with much of it added, and with as much taken away."""
    faces, daylight = model.eigenfaces.basis, model.illuminant.daylight
    sheet = Image.new("RGB", (2 * charts.SIZE[0], 360 + charts.SIZE[1]), "white")
    draw = ImageDraw.Draw(sheet)
    steps = 2 * np.sqrt(faces.variances[0]) * faces.components[:_DRAWN]
    for column, change in enumerate([0 * faces.mean, *steps]):
        left = 24 + 136 * column
        draw.text((left + 63, 20), f"Eigenface {column}" if column else "Mean face", charts.INK, charts.font(15), "mm")
        for row, sign in enumerate((1, -1) if column else (1,)):
            sheet.paste(shaded_face(shading_of(faces.mean + sign * change)).resize((126, 144)), (left, 38 + 152 * row))
    counts = np.arange(1, len(faces.components) + 1)
    variance = line_chart(
        "Variance explained",
        Axis("eigenfaces", np.arange(0, counts[-1] + 8, 8)),
        Axis("per cent", np.arange(0, 101, 20)),
        {"cumulative": np.column_stack([counts, 100 * faces.explained])},
    )
    spreads = np.sqrt(daylight.variances[: len(daylight.components), None])
    spectra = np.vstack([daylight.mean, daylight.components * spreads])
    step = 25 * max(int(np.ptp(spectra) // 200), 1)
    names = ["mean", *(f"component {number}" for number in range(1, len(spectra)))]
    basis = line_chart(
        "Daylight basis (components at one deviation)",
        Axis("wavelength, nm", WAVELENGTHS[::5]),
        Axis("relative power", step * np.arange(spectra.min() // step, spectra.max() // step + 2)),
        {name: np.column_stack([WAVELENGTHS, spectrum]) for name, spectrum in zip(names, spectra, strict=True)},
    )
    sheet.paste(charts.side_by_side([variance, basis]), (0, 360))
    return charts.encoded(sheet, "PNG")
