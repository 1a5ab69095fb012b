"""A model as a picture."""

import numpy as np
from PIL import Image, ImageDraw

from lightforensics.lighting.eigenfaces import shading_of
from lightforensics.lighting.illuminant import WAVELENGTHS
from lightforensics.model.model import Model
from lightforensics.output.pictures import charts
from lightforensics.output.pictures.charts import Axis, line_chart
from lightforensics.output.pictures.portraits import shaded_face

_DRAWN = 7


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
    return charts.file_bytes(sheet, "PNG")
