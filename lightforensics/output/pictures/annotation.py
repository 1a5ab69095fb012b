"""The photo with its faces numbered, their light shown by arrows, and those that disagree marked."""

import textwrap
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image, ImageDraw

from lightforensics.core.result import FaceResult
from lightforensics.core.settings import Box
from lightforensics.examination.examine import Examination
from lightforensics.maths import sphere
from lightforensics.output.pictures.charts import INK, font
from lightforensics.output.text import wording

_SIDES = (900, 1400)  # the long side is brought within these
_FLAGGED, _PLAIN, _UNUSED, _LIGHT = "#d92d20", "#ffffff", "#c9ced6", "#ffd23f"
_PANEL, _PANEL_TAG = "#5cc8ff", "#0b62a4"
_FRONTAL = 0.25  # a light whose sideways part is shorter than this comes from the camera, and has no arrow


def marked(examination: Examination) -> Image.Image:
    photo, result = examination.photo, examination.result
    side = max(photo.pixels.shape[:2])
    zoom = float(np.clip(side, *_SIDES)) / side
    size = [max(round(length * zoom), 1) for length in photo.pixels.shape[1::-1]]
    image = Image.fromarray(
        cv2.resize(photo.pixels, size, interpolation=cv2.INTER_AREA if zoom < 0.5 else cv2.INTER_LINEAR)
    )
    draw = ImageDraw.Draw(image)

    def placed(box: Box) -> np.ndarray:
        """Its top left and bottom right corners in `image`."""
        return (photo.from_full(np.cumsum(np.reshape(box, (2, 2)), 0) - 0.5) + 0.5) * zoom

    for number, panel in enumerate(result.panels if result.has_panels else (), 1):
        _panel(draw, image, placed(panel), number)
    corners = {face.id: placed(face.box) for face in result.faces}
    pairs = result.rivals
    for pair in pairs:  # either may be the odd one, so neither is singled out
        first, second = (corners[number] for number in pair)
        low = min(max(first[1, 1], second[1, 1]) + 26, image.height - 16)
        path = [
            (first[:, 0].mean(), first[1, 1]),
            (first[:, 0].mean(), low),
            (second[:, 0].mean(), low),
            (second[:, 0].mean(), second[1, 1]),
        ]
        _line(draw, np.array(path), _FLAGGED, 4)
        _tag(draw, image, ((path[1][0] + path[2][0]) / 2, low), "these two disagree", 17, _FLAGGED)
    for face in result.faces:
        _box(draw, corners[face.id], face)
        if face.assessed:
            _arrow(draw, corners[face.id], face)
    for face in result.faces:
        (left, top), (right, _) = corners[face.id]
        text_size = int(np.clip((right - left) / 4, 12, 20))
        note = ": lit differently" if face.flagged and not any(face.id in pair for pair in pairs) else ""
        _tag(
            draw,
            image,
            ((left + right) / 2, top - 0.7 * text_size),
            f"{face.id}{note}",
            text_size,
            _FLAGGED if face.flagged else INK,
        )
    return image


def _line(draw: ImageDraw.ImageDraw, points: np.ndarray, colour: str, width: int) -> None:
    """With a dark edge, to show on any background."""
    for fill, extra in ((INK, 2), (colour, 0)):
        draw.line(points.ravel().tolist(), fill, width + extra, "curve")


def _panel(draw: ImageDraw.ImageDraw, image: Image.Image, corners: np.ndarray, number: int) -> None:
    """Drawn a little inside, so that two that touch both show."""
    (left, top), (right, bottom) = corners + np.array([[4], [-4]])
    _line(draw, np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]), _PANEL, 2)
    _tag(draw, image, (left + 36, top + 12), f"photo {number}", 14, _PANEL_TAG)


def _box(draw: ImageDraw.ImageDraw, corners: np.ndarray, face: FaceResult) -> None:
    """Thick if flagged and dashed if not examined, so that colour is never the only signal."""
    (left, top), (right, bottom) = corners
    outline = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    if face.assessed:
        _line(draw, outline, _FLAGGED if face.flagged else _PLAIN, 6 if face.flagged else 2)
    else:
        for start, end in pairwise(outline):
            for dash in np.linspace(start, end, 8).reshape(4, 2, 2):
                _line(draw, dash, _UNUSED, 1)


def _arrow(draw: ImageDraw.ImageDraw, corners: np.ndarray, face: FaceResult) -> None:
    """The way that the light travels, ending at the box. It is longer the further round the light stands."""
    if not (light := face.light.bearing):
        return
    across, up, _ = sphere.direction(light.azimuth, light.elevation)
    if abs(towards := complex(across, -up)) < _FRONTAL:
        return
    half, unit = (corners[1] - corners[0]) / 2, towards / abs(towards)
    tip = complex(*corners.mean(0)) + unit * 0.8 * (half / (abs(np.array([unit.real, unit.imag])) + 1e-6)).min()
    reach = float(np.clip(half.mean(), 18, 70))
    barb = unit * 0.36 * reach
    points = np.array(
        [tip + towards * reach + barb, tip + 0.9 * barb, tip, tip + barb * (1 + 0.5j), tip + barb * (1 - 0.5j)]
    )
    flat = np.column_stack([points.real, points.imag])
    _line(draw, flat[:2], _LIGHT, max(round(reach / 11), 2))
    draw.polygon(flat[2:].ravel().tolist(), _LIGHT, INK)


def _tag(
    draw: ImageDraw.ImageDraw, image: Image.Image, centre: tuple[float, float], text: str, size: int, fill: str
) -> None:
    half = np.array([font(size).getlength(text) / 2 + 0.4 * size, 0.7 * size])
    x, y = np.clip(centre, half, image.size - half)
    draw.rounded_rectangle((x - half[0], y - half[1], x + half[0], y + half[1]), 4, fill)
    draw.text((x, y), text, "white", font(size), "mm")


def captioned(image: Image.Image, examination: Examination) -> Image.Image:
    """With the conclusion and its limits drawn in, since a picture travels without its page."""
    result, width = examination.result, max(image.width, _SIDES[0] * 2 // 3)
    unit = max(width // 56, 14)
    title = wording.headline(result) if result.assessed else "not assessable"
    caveat = "Lighting is not proof of editing" + (
        ": lamps, shade or a poster can do this too." if result.flagged else ", nor of authenticity."
    )
    blocks = (
        (title[0].upper() + title[1:], 1.35, "white"),
        (wording.conclusion(result), 1.0, "white"),
        (caveat, 1.0, _LIGHT),
        (
            " ".join(
                [
                    *wording.choices(result),
                    f"Arrows: the main light. Dashed: not examined. lightforensics {result.terms.version}",
                ]
            ),
            0.8,
            _UNUSED,
        ),
    )
    lines, top = [], image.height + 0.8 * unit
    for text, scale, colour in blocks:
        size = round(scale * unit)
        for line in textwrap.wrap(text, int((width - 2 * unit) / (0.52 * size))):
            lines.append((top, line, size, colour))
            top += 1.3 * size
        top += 0.3 * unit
    sheet = Image.new("RGB", (width, round(top + 0.5 * unit)), INK)
    sheet.paste(image, ((width - image.width) // 2, 0))
    draw = ImageDraw.Draw(sheet)
    for top, line, size, colour in lines:
        draw.text((unit, top), line, colour, font(size))
    return sheet
