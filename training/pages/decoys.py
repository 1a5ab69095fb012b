"""Straight edges and pasted shapes that are not the edges of photos."""

import cv2
import numpy as np

from lightforensics.faces.frame import Frame
from training.pages.sheet import Rect, Sheet, corners, rounded

# Half the outline of a head and shoulders, in eye distances from the face's centre.
_BUST = np.array([(0, -2.6), (0.9, -2.3), (1.4, -1.3), (1.3, 0.3), (0.8, 1.6), (1.1, 2.2), (2.8, 3), (3.3, 6), (3, 14)])


def _cut_out(sheet: Sheet, target: Frame, outline: np.ndarray) -> None:
    """Someone from another photo at `target`, within an `outline` in eye distances."""
    shot = sheet.snapshot(with_face=True)
    donor = max(shot.faces, key=lambda face: face.unit, default=Frame(0, 50))
    outline = outline * target.unit + (target.centre.real, target.centre.imag)
    low, high = np.maximum(outline.min(0) - 4, 0), np.minimum(outline.max(0) + 4, sheet.whole[2:])
    if (high - low < 4).any():
        return
    zoom = target.unit / donor.unit
    shift = target.centre - complex(*low) - zoom * donor.centre
    matrix = np.array([[zoom, 0, shift.real], [0, zoom, shift.imag]])
    layer = cv2.warpAffine(shot.pixels, matrix, (high - low).astype(int).tolist(), borderMode=cv2.BORDER_REFLECT)
    feather = target.unit * sheet.between(0.02, 0.1) if sheet.chance(0.5) else 0
    sheet.lay(layer, (low[0], low[1], 0, 0), outline, None, feather)


def pasted_head(sheet: Sheet) -> None:
    if sheet.faces:
        width, height = sheet.between(1.1, 1.6), sheet.between(1.5, 2.1)
        outline = rounded((-width, -height - 0.3, 2 * width, 2 * height), width * sheet.rng.choice([0, 0.7, 1, 1, 1]))
        _cut_out(sheet, sheet.faces[sheet.rng.integers(len(sheet.faces))], outline)


def pasted_person(sheet: Sheet, rect: Rect) -> None:
    """Standing on the bottom edge of `rect`."""
    x, y, width, height = rect
    unit = min(width, height) * sheet.between(0.035, 0.09)
    centre = complex(x + width * sheet.between(0.15, 0.85), y + height - unit * sheet.between(4, 10))
    outline = np.vstack([_BUST, _BUST[::-1] * (-1, 1)]) + sheet.rng.normal(0, 0.12, (2 * len(_BUST), 2))
    outline[:, 1] = np.minimum(outline[:, 1], (y + height - centre.imag) / unit)
    _cut_out(sheet, Frame(centre, unit), outline)


def studio(sheet: Sheet, rect: Rect, outline: np.ndarray) -> None:
    """People side by side before a plain backdrop. But for their bodies, they look like a row of avatars."""
    x, y, width, height = rect
    size = [int(width) + 2, int(height) + 2]
    tones = np.array(sheet.colour()) * np.exp(sheet.rng.normal(0, sheet.rng.choice([0, 0.1, 0.3]), (3, 3, 1)))
    stage = Sheet(
        cv2.resize(tones.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC), sheet.stock, sheet.rng
    )
    count = int(np.clip(width / height * sheet.between(1, 3), 2, 8))
    unit = min(width / count / sheet.between(4, 6.5), height / sheet.between(6, 12))
    for place in (np.arange(count) + 0.5) * width / count:
        centre = complex(place, height - unit * sheet.between(4.5, 5.5) * max(height / unit / 9, 1))
        bust = np.vstack([_BUST[4:], _BUST[:3:-1] * (-1, 1)]) * (sheet.between(0.8, 1), 1)
        bust[[4, 5], 1] = height / unit
        if sheet.chance(0.6):
            stage.paint(bust * unit + (centre.real, centre.imag), (sheet.rng.random(3) ** 1.5 * 230).tolist())
        else:
            _cut_out(stage, Frame(centre, unit), bust)
        half = sheet.between(1.05, 1.4), sheet.between(2.0, 2.5)
        _cut_out(stage, Frame(centre, unit), rounded((-half[0], -half[1], 2 * half[0], half[1] + 1.8), 2))
    sheet.lay(stage.pixels, (x, y, 0, 0), outline, sheet.claim())


def pillar(sheet: Sheet, rect: Rect) -> None:
    """A post, a door frame or a railing, in the photo's own colours, shaded and not quite square to the picture."""
    x, y, width, height = rect
    upright = sheet.chance(0.7)
    length, room = (height, width) if upright else (width, height)
    thick, lean = room * np.exp(sheet.between(-4.8, -2.1)), length * sheet.rng.normal(0, 0.03)
    at, start = sheet.between(0.1, 0.8) * room, length * sheet.between(0, 0.4) * sheet.chance(0.4)
    outline = np.array([(at, start), (at + thick, start), (at + thick + lean, length), (at + lean, length)])
    outline = (outline if upright else outline[:, ::-1]) + np.array([x, y])
    left, top, *size = cv2.boundingRect(outline.astype(np.float32))
    tone = sheet.pixels[::8, ::8].mean((0, 1)) * np.exp(sheet.rng.normal(0, 0.45) + sheet.rng.normal(0, 0.12, 3))
    shades = np.exp(sheet.rng.normal(0, 0.25, (1, 4, 1)) + sheet.rng.normal(0, 0.25, (4, 1, 1)))
    layer = cv2.resize((tone * shades).clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    sheet.lay(layer, (left, top, 0, 0), outline, None, sheet.between(0.5, 1.5))


def watermark(sheet: Sheet, rect: Rect) -> None:
    """A see-through box, or a frame that was drawn around someone."""
    x, y, width, height = rect
    size = np.array([width, height]) * sheet.rng.uniform(0.15, 0.5, 2)
    left, top = np.maximum(sheet.rng.random(2) * (np.array([width, height]) - size) + np.array([x, y]), 0)
    if sheet.chance(0.6):
        box = sheet.pixels[int(top) : int(top + size[1]), int(left) : int(left + size[0])]
        box[:] = box + sheet.between(0.15, 0.5) * (sheet.rng.choice([0.0, 255.0]) - box)
    else:
        ring = rounded((left, top, size[0], size[1]), size.min() * sheet.rng.choice([0, 1])).astype(np.int32)
        cv2.polylines(sheet.pixels, [ring], True, sheet.rng.choice([0, 255], 3).tolist(), int(sheet.between(1, 6)))


def captions(sheet: Sheet, rect: Rect) -> None:
    """What gets written or stuck on a photo."""
    x, y, width, height = rect
    size, kind = min(width, height) * sheet.between(0.035, 0.1), sheet.rng.random()
    top = y + (height - 2 * size) * sheet.rng.choice([0.02, 0.95, sheet.rng.random()])
    if kind < 0.25:  # a see-through band
        band = sheet.pixels[max(int(top), 0) : int(top + 1.6 * size), max(int(x), 0) : int(x + width)]
        band[:] = band * sheet.between(0.3, 0.7) + sheet.rng.choice([0, 0, 70])
    elif kind < 0.5:  # a label
        label = (x + width * sheet.between(0, 0.4), top, width * sheet.between(0.2, 0.55), 1.6 * size)
        sheet.paint(corners(label), sheet.colour())
        x, width = label[0], label[2]
    elif kind < 0.6:  # a sticker
        sticker = (x + sheet.between(0, 0.8) * width, top, 2 * size, 2 * size)
        sheet.paint(rounded(sticker, size), sheet.rng.uniform(0, 255, 3).tolist())
        return
    sheet.write((x + 0.05 * width, top, 0.8 * width, 1.2 * size), size, sheet.colour(), outlined=kind > 0.75)
