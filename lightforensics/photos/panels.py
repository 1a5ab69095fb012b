"""The separate photos in a picture, such as a collage or a screenshot, and which of them each face is in."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from lightforensics.photos.panel_maps import PanelMaps

_FAINT = 0.12  # an edge this likely may part two areas, until the whole of their border has been weighed
_PARTED = 0.65  # the mean chance along a border at which it stands. Chosen on the validation photos
_AVATAR, _SURE_AVATAR = 0.5, 0.93  # the chance that is needed with an outline, and without
_INEXACT = 0.03  # of the picture's side: between two and three cells of the maps
_AROUND = np.ones((3, 3), np.uint8)
_BRIDGE = 0.2  # of a side: the stretch over which a straight edge is averaged, to carry it across a gap
_LEAST_PANEL = 0.15  # of the picture's shorter side, for one with no face in it: a banner is no photo


@dataclass(frozen=True)
class Layout:
    boxes: np.ndarray  # (panels, 2, 2): the top left and bottom right corner of each, in reading order
    homes: list[int | None]  # for each face, the position of its panel; None for a profile picture

    @classmethod
    def whole(cls, pixels: np.ndarray, faces: int) -> "Layout":
        return cls(np.array([[(0, 0), pixels.shape[1::-1]]], float), [0] * faces)

    def insides(self, pixels: np.ndarray) -> Iterator[np.ndarray]:
        """Each panel's pixels. Its edges aren't exact, so a margin is left off lest the page get in."""
        size = np.array(pixels.shape[1::-1])
        for low, high in self.boxes:
            margin = 0 if (high - low == size).all() else np.minimum(_INEXACT * np.sqrt(size.prod()), (high - low) / 4)
            (left, top), (right, bottom) = np.floor(low + margin).astype(int), np.ceil(high - margin).astype(int)
            yield pixels[top:bottom, left:right]


def find_panels(pixels: np.ndarray, centres: np.ndarray) -> Layout:
    """In encoded RGB `pixels`, whose faces are at `centres` (n, 2)."""
    return layout_of(PanelMaps.of(pixels), np.array(pixels.shape[1::-1]), centres)


def layout_of(maps: PanelMaps, size: np.ndarray, centres: np.ndarray) -> Layout:
    areas, cells = _areas(maps.edge), np.array(maps.edge.shape[::-1])
    columns, rows = np.clip(centres / size * cells, 0, cells - 1).astype(int).T
    homes = [None if _is_avatar(maps, areas, at) else int(areas[at]) for at in zip(rows, columns, strict=True)]
    boxes = {}
    for area in np.unique(areas).tolist():
        inside = areas == area
        x, y, width, height = cv2.boundingRect(inside.view(np.uint8))
        is_photo = min(width, height) > _LEAST_PANEL * cells.min() and (maps.page + maps.avatar)[inside].mean() < 0.3
        if area in homes or is_photo:
            boxes[area] = np.array([(x, y), (x + width, y + height)]) / cells * size
    # Tops that are within a tenth of the picture of each other count as one row.
    order = sorted(boxes, key=lambda area: (round(10 * boxes[area][0, 1] / size[1]), boxes[area][0, 0]))
    return Layout(
        np.array([boxes[area] for area in order]).reshape(-1, 2, 2),
        [None if home is None else order.index(home) for home in homes],
    )


def _is_avatar(maps: PanelMaps, areas: np.ndarray, cell: tuple[int, int]) -> bool:
    """A head before a plain wall looks like one too, but has no outline of its own."""
    outlined = maps.avatar[areas == areas[cell]].mean() > _AVATAR
    return bool(maps.avatar[cell] > (_AVATAR if outlined else _SURE_AVATAR))


def _areas(edge: np.ndarray) -> np.ndarray:
    """A number for each cell. Areas are cut along every faint edge, and joined again where the border is weak."""
    if edge.max() < _PARTED:
        return np.zeros(edge.shape, int)
    across, down = (int(_BRIDGE * side) | 1 for side in edge.shape[::-1])
    lines = np.maximum(cv2.blur(edge, (across, 1)), cv2.blur(edge, (1, down)))
    walls = np.maximum(edge, np.where(lines > 2.5 * _FAINT, lines, 0)) > _FAINT
    walls = cv2.morphologyEx(walls.view(np.uint8), cv2.MORPH_CLOSE, _AROUND)
    areas = _flooded(cv2.connectedComponents(1 - walls, connectivity=4)[1], edge)
    return _joined(areas, cv2.dilate(edge, _AROUND))


def _flooded(areas: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """`areas` grown into the cells that are 0, the faintest first, so that they meet on the ridge of an edge."""
    grown = areas.astype(np.float32)
    for level in np.linspace(0.2, 1, 9):
        while True:
            beside = cv2.dilate(grown, _AROUND)
            if not (reached := (grown == 0) & (beside > 0) & (edge <= level)).any():
                break
            grown[reached] = beside[reached]
    return grown.astype(int)


def _joined(areas: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """Join the two areas with the weakest border, until every border stands."""
    count = areas.max() + 1
    length, strength = np.zeros((2, count, count))
    for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        border = areas[one] != areas[other]
        np.add.at(length, (areas[one][border], areas[other][border]), 1)
        np.add.at(strength, (areas[one][border], areas[other][border]), np.maximum(edge[one], edge[other])[border])
    length, strength, names = length + length.T, strength + strength.T, np.arange(count)
    while (means := np.where(length > 0, strength / np.maximum(length, 1), 1)).min() < _PARTED:
        kept, gone = np.unravel_index(means.argmin(), means.shape)
        names[names == gone] = kept
        for table in (length, strength):
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
            table[gone] = table[:, gone] = table[kept, kept] = 0
    return names[areas]
