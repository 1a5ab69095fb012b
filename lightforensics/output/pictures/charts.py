"""Line charts and lettering, drawn with Pillow."""

import io
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

INK, FAINT = "#1c2430", "#d9dee5"
COLOURS = ("#1c2430", "#0b62a4", "#c2410c", "#4d7c0f")
SIZE = (560, 420)
_MARGINS = (70, 44, 24, 58)  # left, top, right, bottom
_SMOOTH = 2  # drawn this much larger and reduced, since Pillow's lines have hard edges


@cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


def file_bytes(image: Image.Image, kind: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: np.ndarray  # rising; the first and last are its ends


def line_chart(title: str, x: Axis, y: Axis, lines: dict[str, np.ndarray]) -> Image.Image:
    """Each line is points (n, 2), named at its middle. One whose name is empty is a faint guide."""
    image = Image.new("RGB", (SIZE[0] * _SMOOTH, SIZE[1] * _SMOOTH), "white")
    draw = ImageDraw.Draw(image)
    left, top, right, bottom = _MARGINS[0], _MARGINS[1], SIZE[0] - _MARGINS[2], SIZE[1] - _MARGINS[3]

    def place(points: Any) -> list[float]:
        across, up = np.transpose(points)
        pixels = np.interp(across, x.ticks[[0, -1]], (left, right)), np.interp(up, y.ticks[[0, -1]], (bottom, top))
        return (np.column_stack(pixels).ravel() * _SMOOTH).tolist()

    def write(at: Any, text: str, anchor: str, size: int = 14, fill: str = INK) -> None:
        draw.text((at[0], at[1]), text, fill, font(size * _SMOOTH), anchor, stroke_width=4, stroke_fill="white")

    for tick in x.ticks:
        draw.line(ends := place([(tick, y.ticks[0]), (tick, y.ticks[-1])]), FAINT, _SMOOTH)
        write((ends[0], ends[1] + 8 * _SMOOTH), f"{tick:g}", "mt")
    for tick in y.ticks:
        draw.line(ends := place([(x.ticks[0], tick), (x.ticks[-1], tick)]), FAINT, _SMOOTH)
        write((ends[0] - 8 * _SMOOTH, ends[1]), f"{tick:g}", "rm")
    if "" in lines:
        draw.line(place(lines[""]), "#8a94a3", _SMOOTH)
    for colour, name in zip(COLOURS, filter(None, lines), strict=False):
        draw.line(place(lines[name]), colour, 2 * _SMOOTH + 1, "curve")
        at = place(lines[name][[len(lines[name]) // 5]])
        write((at[0] + 8, at[1] + 14), name, "lt", fill=colour)
    write((left * _SMOOTH, 14 * _SMOOTH), title, "lt", 17)
    write(((left + right) / 2 * _SMOOTH, (SIZE[1] - 12) * _SMOOTH), x.label, "ms")
    side = Image.new("RGB", ((bottom - top) * _SMOOTH, 24 * _SMOOTH), "white")
    ImageDraw.Draw(side).text((side.width / 2, side.height / 2), y.label, INK, font(14 * _SMOOTH), "mm")
    image.paste(side.rotate(90, expand=True), (4 * _SMOOTH, top * _SMOOTH))
    return image.reduce(_SMOOTH)


def side_by_side(images: list[Image.Image]) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(image) for image in images]))
