"""The ways in which photos are passed on."""

import cv2
import numpy as np

from training.data.corpus import Snapshot
from training.pages import decoys
from training.pages.sheet import Colour, Rect, Sheet, corners, inset, rounded


def backdrop(sheet: Sheet, shot: Snapshot | None = None) -> Colour:
    """Plain, graded, patterned or blurred. Gives an ink that shows on it."""
    size, kind = [int(x) for x in sheet.whole[2:]], sheet.rng.random()
    if shot is not None or kind < 0.1:
        cells = int(sheet.between(5, 40))
        small = cv2.resize((shot or sheet.snapshot()).pixels[::2, ::2], (cells, cells), interpolation=cv2.INTER_AREA)
        small = cv2.GaussianBlur(small, (0, 0), 1) * sheet.between(0.4, 1)
        sheet.pixels[:] = cv2.resize(small.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    elif kind < 0.2:
        sheet.pixels[:] = cv2.resize(
            sheet.rng.integers(256, size=(2, sheet.rng.integers(1, 3), 3), dtype=np.uint8), size
        )
    else:
        paper, side = sheet.colour(), int(sheet.between(10, 120))
        tile = cv2.rectangle(np.empty((side, side, 3), np.uint8), (0, 0), (side, side), paper, -1)
        for _ in range(sheet.rng.integers(1, 9) if kind < 0.35 else 0):
            start, end = sheet.rng.integers(side, size=(2, 2)).tolist()
            ink = (sheet.rng.normal(paper, 12) + sheet.rng.normal(0, 30)).tolist()
            if sheet.chance(0.5):
                cv2.circle(tile, start, int(side * sheet.between(0.05, 0.3)), ink, int(sheet.rng.choice([-1, 1, 2])))
            else:
                cv2.line(tile, start, end, ink, int(sheet.between(1, 6)))
        sheet.pixels[:] = np.tile(tile, (size[1] // side + 1, size[0] // side + 1, 1))[: size[1], : size[0]]
    return [sheet.between(0, 90) if sheet.pixels[::16, ::16].mean() > 128 else sheet.between(170, 255)] * 3


def whole(sheet: Sheet, rect: Rect, radius: float = 0, shot: Snapshot | None = None) -> None:
    """One photo, perhaps with things in it that could be taken for another."""
    sheet.faces.clear()
    if sheet.chance(0.13):
        decoys.studio(sheet, rect, rounded(rect, radius))
    else:
        sheet.photo(rect, rounded(rect, radius), shot)
    for _ in range(sheet.rng.choice(4, p=[0.83, 0.1, 0.04, 0.03])):
        decoys.pillar(sheet, rect)
    if sheet.chance(0.07):
        decoys.watermark(sheet, rect)
    if sheet.chance(0.25):
        decoys.pasted_head(sheet)
    if sheet.chance(0.15):
        decoys.pasted_person(sheet, rect)
    if sheet.chance(0.2):
        decoys.captions(sheet, rect)


def _cells(sheet: Sheet, rect: Rect, depth: int, across: bool, even: bool) -> list[Rect]:
    x, y, width, height = rect
    if not depth or (width if across else height) < 0.2 * min(sheet.whole[2:]):
        return [rect]
    shares = np.ones(sheet.rng.choice([2, 2, 2, 2, 3, 3, 4]))
    shares = shares if even else shares * sheet.rng.uniform(1, 2.2, len(shares))
    ends = np.r_[0, np.cumsum(shares / shares.sum())]
    cells = []
    for start, span in zip(ends, np.diff(ends), strict=False):
        part = (x + start * width, y, span * width, height) if across else (x, y + start * height, width, span * height)
        cells += _cells(sheet, part, depth - 1 if sheet.chance(0.75) else 0, not across, even)
    return cells


def collage(sheet: Sheet, rect: Rect) -> None:
    """A grid, with or without gutters. Some hold several views of one scene, as a set from one event would."""
    side = min(rect[2:])
    gutter = 0 if sheet.chance(0.5) else side * np.exp(sheet.between(-6, -3.2))
    if gutter and sheet.chance(0.6):  # none around the outside
        rect = inset(rect, -gutter)
    across = sheet.chance(rect[2] ** 2 / (rect[2] ** 2 + rect[3] ** 2))
    radius = side * sheet.between(0.01, 0.06) if gutter and sheet.chance(0.2) else 0
    same = sheet.snapshot() if sheet.chance(0.15) else None
    lean = sheet.between(-0.25, 0.25) if sheet.chance(0.07) else 0
    for cell in _cells(sheet, rect, 1 if lean else int(sheet.rng.integers(1, 3)), across, sheet.chance(0.6)):
        x, y, width, height = cell = inset(cell, gutter)
        if lean and across:
            outline = corners(cell) + lean * height * np.array([(1, 0), (1, 0), (-1, 0), (-1, 0)]) / 2
            sheet.photo((x - abs(lean) * height / 2, y, width + abs(lean) * height, height), outline)
        elif sheet.chance(0.25):
            whole(sheet, cell, radius, same)
        else:
            sheet.photo(cell, rounded(cell, radius), same)
    if sheet.chance(0.15):
        decoys.captions(sheet, rect)


def head_shots(sheet: Sheet) -> None:
    """Close portraits side by side, as news agencies combine them: parted by a line or by nothing, or with names."""
    ink, rect, named = backdrop(sheet), sheet.whole, sheet.chance(0.3)
    if sheet.chance(0.6):
        sheet.pixels[:], ink = 255, [0.0] * 3
    _, _, width, height = rect
    rows = 2 if width < 0.9 * height or (width < 1.3 * height and sheet.chance(0.3)) else 1
    columns = max(round(width / height * rows * sheet.between(1.1, 1.7)), 3 - rows)
    gutter = min(width / columns, height) * (sheet.between(0.02, 0.1) if named else sheet.between(-0.01, 0.03))
    gutter = max(gutter, 0)
    for row, column in np.ndindex(rows, columns):
        x, y, w, h = inset((column * width / columns, row * height / rows, width / columns, height / rows), gutter)
        if named:
            h *= 0.85
            sheet.write((x + 0.15 * w, y + 1.02 * h, 0.7 * w, 0.15 * h), 0.09 * h, ink)
        else:  # no gutter around the outside
            y, h = (0, height) if rows == 1 else (y, h)
            x, w = x - gutter * (column == 0), w + gutter * ((column == 0) + (column == columns - 1))
        sheet.portrait((x, y, w, h), corners((x, y, w, h)), across=(2.3, 4.5))


def close_up(sheet: Sheet) -> None:
    """One photo, cut as closely, so that large faces alone are no sign of two."""
    shot = max(sheet.stock, key=lambda x: sorted([0, 0, *(face.unit for face in x.faces)])[-2] * sheet.between(0.5, 1))
    if len(faces := sorted(shot.faces, key=lambda face: -face.unit)[:2]) < 2:
        return alone(sheet)
    span = abs(faces[0].centre - faces[1].centre) + faces[0].unit * sheet.between(2.5, 5)
    zoom = max(min(shot.pixels.shape[1], shot.pixels.shape[0] * sheet.whole[2] / sheet.whole[3]) / span, 1)
    layer = sheet.view(shot, sheet.whole, zoom, (faces[0].centre + faces[1].centre) / 2)[0]
    return sheet.lay(sheet.graded(layer), sheet.whole, corners(sheet.whole), sheet.claim())


def _free_place(sheet: Sheet, width: float, height: float) -> Rect:
    """A place that hides as few faces as a few tries can find."""
    places = sheet.rng.random((6, 2)) * np.maximum(np.array(sheet.whole[2:]) - (width, height), 0)
    centres = np.array([(face.centre.real, face.centre.imag) for face in sheet.faces]).reshape(-1, 1, 2)
    hidden = ((centres > places - 10) & (centres < places + np.array([width, height]) + 10)).all(2).sum(0)
    x, y = places[hidden.argmin()]
    return x, y, width, height


def _framed(sheet: Sheet, quad: np.ndarray, border: float, colour: Colour) -> None:
    """A photo seen in perspective as `quad`, inside a frame that is `border` of its size wide."""
    x, y, width, height = cv2.boundingRect(quad.astype(np.float32))
    rect = (x, y, width, height)
    shot = sheet.snapshot(with_face=True)
    layer = sheet.view(shot, rect, sheet.between(1, 1.8), shot.faces[0].centre if shot.faces else None)[0]
    matrix = cv2.getPerspectiveTransform(corners((0, 0, width, height)), (quad - (x, y)).astype(np.float32))
    layer = cv2.warpPerspective(sheet.graded(layer), matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    if border:
        sheet.paint(quad + 2 * border * (quad - quad.mean(0)), colour)
    sheet.lay(layer, rect, quad, sheet.claim(), sheet.between(0.4, 1.3) if sheet.chance(0.6) else 0)


def with_inset(sheet: Sheet) -> None:
    """A small photo in a corner of a large one, as tabloids and video calls have it."""
    whole(sheet, sheet.whole)
    side = min(sheet.whole[2:]) * sheet.between(0.25, 0.55)
    circle = sheet.chance(0.35)
    rect = _free_place(sheet, side, side if circle else side * sheet.between(0.7, 1.35))
    radius = side if circle else side * sheet.rng.choice([0, 0, 0.08])
    if circle or sheet.chance(0.7):
        sheet.paint(rounded(inset(rect, -side * sheet.between(0.01, 0.04)), radius), sheet.colour(), page=True)
    (sheet.portrait if sheet.chance(0.6) else sheet.photo)(rect, rounded(rect, radius))


def with_screens(sheet: Sheet) -> None:
    """A scene with a screen, a poster or a framed picture in it, perhaps behind someone."""
    sheet.photo(sheet.whole)
    for _ in range(sheet.rng.choice([1, 1, 2, 3])):
        height = min(sheet.whole[2:]) * sheet.between(0.18, 0.6)
        quad = corners(_free_place(sheet, height * sheet.between(0.65, 1.8), height))
        quad[:, 1] += height * sheet.rng.normal(0, 0.04, 4)
        quad[:, 0] += height * (sheet.rng.normal(0, 0.01, 4) + sheet.rng.normal(0, 0.02) * np.array([1, 1, -1, -1]))
        frame = np.exp(sheet.between(2.3, 5.4)) * np.array([1, 1, 1] if sheet.chance(0.6) else [1.1, 0.8, 0.45])
        _framed(sheet, quad, sheet.between(0.015, 0.1) if sheet.chance(0.75) else 0, frame.tolist())
    if sheet.chance(0.3):
        sheet.pixels[:] = cv2.GaussianBlur(sheet.pixels, (0, 0), sheet.between(0.5, 1.5))


def scrapbook(sheet: Sheet) -> None:
    """Prints dropped on a page."""
    backdrop(sheet)
    border, colour = sheet.between(0.02, 0.06) if sheet.chance(0.7) else 0, sheet.colour()
    for cell in _cells(sheet, sheet.whole, int(sheet.rng.integers(1, 3)), sheet.whole[2] > sheet.whole[3], even=True):
        quad = corners(inset(cell, min(cell[2:]) * sheet.between(-0.06, 0.15))) @ np.array([1, 1j])
        quad = quad.mean() + (quad - quad.mean()) * np.exp(1j * sheet.rng.normal(0, 0.12))
        _framed(sheet, np.column_stack([quad.real, quad.imag]), border, colour)


def _picture(sheet: Sheet, rect: Rect, radius: float, shot: Snapshot | None = None) -> None:
    if sheet.chance(0.15):
        collage(sheet, rect)
    else:
        whole(sheet, rect, radius, shot)


def story(sheet: Sheet) -> None:
    """One picture between bars or on its own blur, with captions; or filling the screen under its author's avatar."""
    shot = sheet.snapshot()
    ink = backdrop(sheet, shot if sheet.chance(0.4) else None)
    _, _, width, height = sheet.whole
    most = 0.42 if sheet.chance(0.25) else 0.3  # of a side, for each margin
    left = width * sheet.between(0.02, most) if sheet.chance(0.8 if width > height else 0.3) else 0
    top, bottom = (height * sheet.between(0.03, most) if sheet.chance(0.7) else 0 for _ in range(2))
    rect = (left, top, width - 2 * left, height - top - bottom)
    _picture(sheet, rect, width * sheet.between(0, 0.05) if left and sheet.chance(0.4) else 0, shot)
    for bar in ((0.05 * width, 0, 0.8 * width, 0.9 * top), (0.05 * width, height - bottom, 0.8 * width, 0.9 * bottom)):
        if sheet.chance(0.6):
            sheet.write(bar, width * sheet.between(0.03, 0.08), ink)
    if sheet.chance(0.5):
        side = min(width, height) * sheet.between(0.07, 0.14)
        x, y = (0.3 * side, side * sheet.between(0.2, 1)) if sheet.chance(0.7) else (width - 1.3 * side, height / 2)
        sheet.avatar(x, y, side, 0.5)
        sheet.write((x + 1.3 * side, y, 0.3 * width, 0.8 * side), 0.35 * side, ink)


def _column(sheet: Sheet, rect: Rect, ink: Colour) -> None:
    """Rows of a feed or a chat, one of them a large picture."""
    left, y, width, height = rect
    unit = min(width, height) * sheet.between(0.07, 0.15)  # an avatar's side
    size, roundness = unit * sheet.between(0.22, 0.42), sheet.rng.choice([0.5, 0.5, 0.5, 0.15, 0])
    chat, bubble = sheet.chance(0.35), sheet.colour()
    due = y + height * sheet.between(0, 0.35)
    while y < rect[1] + height:
        x, kind = left + unit * sheet.between(0.1, 0.4), sheet.rng.random()
        if y >= due:
            wide = width * (sheet.between(0.5, 0.8) if chat else sheet.rng.choice([1, sheet.between(0.75, 0.97)]))
            span = min(wide * sheet.between(0.5, 1.35), 0.8 * height)
            picture = (left + (width - wide) * sheet.between(0.1, 0.9), y, wide, span)
            radius = unit * sheet.between(0.05, 0.4) if wide < width and sheet.chance(0.6) else 0
            if chat and sheet.chance(0.6):
                sheet.paint(rounded(inset(picture, -0.08 * unit), radius), bubble, page=True)
            _picture(sheet, picture, radius)
            due = y + span + height * sheet.between(0, 0.8)
        elif kind < 0.65:
            span = unit * sheet.between(1, 1.6)
            if kind < 0.5:
                sheet.avatar(x, y, unit, roundness)
            text = (x + 1.25 * unit, y, (width - 2 * unit) * sheet.between(0.4, 1), span)
            if chat:
                sheet.paint(rounded(text, 0.3 * unit), bubble, page=True)
            sheet.write(inset(text, 0.1 * unit), size, ink)
        elif kind < 0.77:  # a row of friends or of thumbnails
            span, friends = unit * sheet.between(1, 2), sheet.chance(0.6)
            for at in np.arange(x, left + width - span, span * sheet.between(1.05, 1.4) * (1 if friends else 1.4))[:6]:
                if friends:
                    sheet.avatar(at, y, span, roundness)
                else:
                    sheet.photo((at, y, 1.4 * span, span))
        elif kind < 0.87:  # a bar or a rule
            span = unit * sheet.rng.choice([0.02, 0.1, 0.9])
            sheet.paint(corners((left, y, width, span)), sheet.colour(), page=True)
        else:
            span = unit * sheet.between(0.4, 1.5)
            sheet.write((x, y, 0.9 * width, span), size, ink)
        y += span + unit * sheet.between(0.1, 0.5)


def feed(sheet: Sheet) -> None:
    """A phone's or a browser's screen."""
    ink = backdrop(sheet)
    _, _, width, height = sheet.whole
    ends = [0, width]
    if width > 1.1 * height and sheet.chance(0.7):
        ends = [0, width * sheet.between(0.15, 0.3), width * sheet.between(0.65, 0.85), width]
    for start, span in zip(ends, np.diff(ends), strict=False):
        column = inset((start, 0, span, height), 0.015 * width if len(ends) > 2 else 0)
        if sheet.chance(0.2):
            sheet.paint(corners(column), sheet.colour(), page=True)
        _column(sheet, column, ink)


def grid(sheet: Sheet) -> None:
    backdrop(sheet)
    collage(sheet, sheet.whole)


def alone(sheet: Sheet) -> None:
    whole(sheet, sheet.whole)


# With the share of pages that each makes.
LAYOUTS = {alone: 0.27, close_up: 0.07, grid: 0.18, head_shots: 0.1, feed: 0.15, story: 0.09, with_screens: 0.07}
LAYOUTS |= {with_inset: 0.04, scrapbook: 0.03}
