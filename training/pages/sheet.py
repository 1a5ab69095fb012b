"""A picture that is being put together, and which photo each of its pixels belongs to."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from lightforensics.faces.frame import Frame
from training.data.corpus import Snapshot

Rect = tuple[float, float, float, float]  # x, y, width, height
Colour = list[float]


def corners(rect: Rect) -> np.ndarray:
    """(4, 2), clockwise from the top left."""
    x, y, width, height = rect
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], np.float32)


def inset(rect: Rect, margin: float) -> Rect:
    x, y, width, height = rect
    return x + margin, y + margin, max(width - 2 * margin, 4), max(height - 2 * margin, 4)


def rounded(rect: Rect, radius: float) -> np.ndarray:
    """The outline of `rect` with round corners. A radius of half its side makes a circle."""
    radius = min(radius, rect[2] / 2, rect[3] / 2)
    x, y, width, height = rect
    centres = corners((x + radius, y + radius, width - 2 * radius, height - 2 * radius))
    turns = np.pi * (1 + (np.arange(4)[:, None] + np.linspace(0, 1, 8)) / 2)
    return (centres[:, None] + radius * np.stack([np.cos(turns), np.sin(turns)], -1)).reshape(-1, 2)


@dataclass
class Sheet:
    pixels: np.ndarray  # (height, width, 3) encoded RGB
    stock: list[Snapshot]  # the photos to draw on
    rng: np.random.Generator
    owners: np.ndarray = field(init=False)  # (height, width): 0 for the page, and a number for each photo
    avatars: list[int] = field(default_factory=list)  # the numbers that are profile pictures
    faces: list[Frame] = field(default_factory=list)  # where the photos' faces landed
    count: int = 0

    def __post_init__(self) -> None:
        self.owners = np.zeros(self.pixels.shape[:2], np.uint8)

    @property
    def whole(self) -> Rect:
        return 0, 0, self.pixels.shape[1], self.pixels.shape[0]

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def between(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high)

    def snapshot(self, *, with_face: bool = False) -> Snapshot:
        fitting = [shot for shot in self.stock if shot.faces or not with_face] or self.stock
        return fitting[self.rng.integers(len(fitting))]

    def colour(self) -> Colour:
        """Mostly white, black or a grey, as pages are."""
        kind = self.rng.random()
        if kind < 0.5:
            return [255.0 if kind < 0.3 else 0.0] * 3
        if kind < 0.8:
            return (self.rng.choice([25, 235]) + self.rng.uniform(-18, 18) + self.rng.normal(0, 5, 3)).tolist()
        return self.rng.uniform(0, 255, 3).tolist()

    def paint(self, outline: np.ndarray, colour: Colour, *, page: bool = False) -> None:
        """A flat shape. It lies over what is there, unless it is part of the `page`."""
        points = [np.rint(outline).astype(np.int32)]
        cv2.fillPoly(self.pixels, points, colour)
        if page:
            cv2.fillPoly(self.owners, points, [0])

    def lay(self, layer: np.ndarray, rect: Rect, outline: np.ndarray, owner: int | None, feather: float = 0) -> None:
        """Put `layer`, which fills `rect`, on the sheet within `outline`. With no `owner`, it joins what is there."""
        x, y = round(rect[0]), round(rect[1])
        mask = cv2.fillPoly(np.zeros(layer.shape[:2], np.uint8), [np.rint(outline - (x, y)).astype(np.int32)], [255])
        left, top = max(-x, 0), max(-y, 0)
        window = np.s_[y + top : max(y + len(layer), 0), x + left : max(x + layer.shape[1], 0)]
        height, width = self.owners[window].shape
        if not height or not width:
            return
        layer, mask = layer[top : top + height, left : left + width], mask[top : top + height, left : left + width]
        if feather:
            share = cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), feather)
            self.pixels[window] = cv2.blendLinear(layer, self.pixels[window], share, 1 - share)
        else:
            self.pixels[window] = cv2.copyTo(layer, mask, self.pixels[window].copy())
        if owner is not None:
            self.owners[window][mask > 0] = owner

    def view(
        self, shot: Snapshot, rect: Rect, zoom: float, focus: complex | None = None
    ) -> tuple[np.ndarray, list[Frame]]:
        """`shot` cut and scaled to cover `rect`, `zoom` times closer than it must be; and its faces on the sheet."""
        size, wanted = np.array(shot.pixels.shape[1::-1]), np.maximum(np.ceil(rect[2:]), 2).astype(int) + 1
        span = np.maximum(wanted / (wanted / size).max() / zoom, 2).astype(int)
        middle = (
            size * self.rng.uniform((0.3, 0.2), (0.7, 0.6)) if focus is None else np.array([focus.real, focus.imag])
        )
        left, top = np.clip(middle - span / 2, 0, size - span).astype(int)
        part, scale = shot.pixels[top : top + span[1], left : left + span[0]], wanted[0] / span[0]
        layer = cv2.resize(part, wanted.tolist(), interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)
        placed = [Frame((face.centre - complex(left, top)) * scale, face.axis * scale) for face in shot.faces]
        inside = [face for face in placed if 0 < face.centre.real < wanted[0] and 0 < face.centre.imag < wanted[1]]
        return layer, [Frame(face.centre + complex(*rect[:2]), face.axis) for face in inside]

    def graded(self, layer: np.ndarray) -> np.ndarray:
        """Sometimes darker, lighter, tinted or grey."""
        if self.chance(0.6):
            return layer
        saturation = 0 if self.chance(0.25) else self.between(0.6, 1.2)
        mix = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(self.rng.normal(-0.15, 0.3))
        return cv2.transform(layer, mix * np.exp(self.rng.normal(0, 0.07, (3, 1))))

    def claim(self) -> int:
        """The number of a new photo."""
        self.count += 1
        return self.count

    def photo(self, rect: Rect, outline: np.ndarray | None = None, shot: Snapshot | None = None) -> None:
        zoom = self.between(1, 2.2) if shot or self.chance(0.2) else 1
        if shot is None:  # the nearer in shape of two, so that less is cut off
            shape = np.log(rect[3] / rect[2])
            shot = min(
                self.snapshot(), self.snapshot(), key=lambda x: abs(np.log(np.divide(*x.pixels.shape[:2])) - shape)
            )
        layer, faces = self.view(shot, rect, zoom)
        self.lay(self.graded(layer), rect, corners(rect) if outline is None else outline, self.claim())
        self.faces += faces

    def portrait(self, rect: Rect, outline: np.ndarray, across: tuple[float, float] = (2.8, 7)) -> None:
        """A photo cut closely around one face, with some number of eye distances `across` its shorter side."""
        shot = self.snapshot(with_face=True)
        face = max(shot.faces, key=lambda face: face.unit, default=Frame(0, 50))
        widest = (np.array(shot.pixels.shape[1::-1]) / rect[2:]).min() * min(rect[2:])
        zoom = max(widest / (face.unit * self.between(*across)), 1)
        self.lay(self.graded(self.view(shot, rect, zoom, face.centre)[0]), rect, outline, self.claim())

    def avatar(self, x: float, y: float, side: float, roundness: float) -> None:
        rect = (x, y, side, side)
        if self.chance(0.2):
            self.paint(rounded(inset(rect, -0.06 * side), roundness * 1.12 * side), self.colour(), page=True)
        self.portrait(rect, rounded(rect, roundness * side))
        self.avatars.append(self.count)

    def write(self, rect: Rect, size: float, colour: Colour, *, outlined: bool = False) -> None:
        """Lines of nonsense `size` pixels high."""
        x, y, width, height = rect
        font, capitals = int(self.rng.integers(5)), self.chance(0.7 if outlined else 0.1)
        scale, weight = size / 30, max(round(size * self.between(0.03, 0.1)), 1)
        for base in np.arange(y + size, y + height + 1, 1.35 * size)[:12]:
            count = int(width / size * 1.7 * self.between(0.4, 1)) + 1
            text = bytes(
                np.where(self.rng.random(count) < 0.18, 32, self.rng.integers(97, 123, count)).tolist()
            ).decode()
            passes = [([0.0] * 3, weight + 3)] if outlined else []
            for ink, thickness in [*passes, (colour, weight)]:
                cv2.putText(
                    self.pixels, text.upper() if capitals else text, (int(x), int(base)), font, scale, ink, thickness
                )
