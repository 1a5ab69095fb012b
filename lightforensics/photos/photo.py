"""A photo as the later stages see it: upright sRGB at a working size, and the way back to full-size pixels."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from PIL import Image

from lightforensics.core.errors import PhotoError
from lightforensics.core.files import StrPath, read_file
from lightforensics.core.limits import MAX_FILE_BYTES
from lightforensics.core.settings import Box
from lightforensics.photos.decoding import Decoder

Source = StrPath | bytes | Image.Image | np.ndarray

WORKING_SIDE = 1600  # a photo is halved while its long side stays above this; small faces ask for more
_MAX_DECODED_PIXELS = 64_000_000  # no finer copy is made than this
_TONED = 6.0  # 8-bit levels: in a black-and-white or toned photo, brightness predicts colour to within this


def open_picture(source: Source, name: str = "") -> tuple[Decoder, bytes | None]:
    """The picture in `source`, and its file's bytes if it has any."""
    if isinstance(source, str | os.PathLike):
        source, name = read_file(source, MAX_FILE_BYTES, PhotoError), name or str(source)
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or not source.size or source.ndim < 2 or source.shape[2:] not in ((), (3,), (4,)):
            raise PhotoError(f"an array must be uint8 grey, RGB or RGBA, not {source.dtype} of shape {source.shape}")
        source = Image.fromarray(source)
    if not isinstance(source, bytes | Image.Image):
        raise TypeError(f"a photo is a path, bytes, a Pillow image or an array, not {type(source).__name__}")
    return Decoder(source, name), source if isinstance(source, bytes) else None


@dataclass(frozen=True)
class Photo:
    picture: Decoder
    region: Box | None  # the part that is examined, if not all, in full-size pixels
    reduction: int  # full-size pixels to one of `pixels`
    pixels: np.ndarray  # (height, width, 3) encoded sRGB
    turned: int = 0  # degrees clockwise, for a photo that was stored sideways with no tag
    linear: np.ndarray | None = None  # `pixels` as float32 light, 0 to 1, where the file holds more than 8-bit sRGB

    @classmethod
    def of(cls, picture: Decoder, region: Box | None = None, reduction: int | None = None) -> Self:
        width, height = picture.size
        x, y, w, h = region or (0, 0, width, height)
        if x >= width or y >= height:
            raise PhotoError(f"the region lies outside the picture, which has {width} × {height} pixels")
        w, h = min(w, width - x), min(h, height - y)
        if reduction is None:
            reduction = 1
            while reduction < 8 and (max(w, h) >= 2 * reduction * WORKING_SIDE or not _fits(picture, reduction)):
                reduction *= 2
        rows, columns = (slice(at // reduction, -(-(at + span) // reduction)) for at, span in ((y, h), (x, w)))
        pixels, linear = picture.decode(reduction)
        whole = cls(picture, region, reduction, pixels, linear=linear)
        return whole._rearranged(lambda values: values[rows, columns])

    def finer(self) -> Self | None:
        """The same photo at twice the resolution, if there is one."""
        if self.reduction == 1 or not _fits(self.picture, self.reduction // 2):
            return None
        return self.of(self.picture, self.region, self.reduction // 2).turn(self.turned)

    def turn(self, degrees: int) -> Self:
        return replace(self._rearranged(lambda values: np.rot90(values, -degrees // 90)), turned=degrees)

    def _rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> Self:
        """With `pixels` and `linear` cut or turned alike."""
        linear = None if self.linear is None else np.ascontiguousarray(move(self.linear))
        return replace(self, pixels=np.ascontiguousarray(move(self.pixels)), linear=linear)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the whole upright photo, at full size."""
        width, height = self.picture.size
        return (height, width) if self.turned % 180 else (width, height)

    @property
    def _origin(self) -> np.ndarray:
        return np.array(self.region[:2] if self.region else (0, 0)) // self.reduction

    def to_full(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 2) of `pixels` in the full-size photo."""
        return (points + self._origin + 0.5) * self.reduction - 0.5

    def from_full(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / self.reduction - 0.5 - self._origin

    @property
    def light(self) -> np.ndarray:
        """What light is measured in, with the shape of `pixels`: encoded sRGB if uint8, linear if float32."""
        return self.pixels if self.linear is None else self.linear


def _fits(picture: Decoder, reduction: int) -> bool:
    return picture.size[0] * picture.size[1] <= _MAX_DECODED_PIXELS * reduction**2


def is_coloured(pixels: np.ndarray) -> bool:
    """False for a black-and-white or toned picture, whose colour is a function of its brightness."""
    small = cv2.resize(
        cv2.resize(pixels, (192, 192), interpolation=cv2.INTER_NEAREST), (64, 64), interpolation=cv2.INTER_AREA
    )
    values = cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb).reshape(-1, 3).astype(float)
    curve = np.vander(values[:, 0] / 128 - 1, 5)
    tint = curve @ np.linalg.solve(curve.T @ curve + 1e-6 * np.eye(5), curve.T @ values[:, 1:])
    return bool(np.count_nonzero(np.hypot(*(values[:, 1:] - tint).T) > _TONED) > 0.003 * len(values))
