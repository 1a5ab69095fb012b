"""A picture's values at the depth they were stored in, and their way to linear light."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from PIL import Image

from lightforensics.photos.colour import HLG_PEAK, REFERENCE_WHITE, Encoding

_BAND_PIXELS = 1_000_000  # converted at a time, so that no full-size copy in floats is made
_SURVEY_SIDE = 512  # points along a side, from which the range of the whole is judged
_HIGHLIGHTS = 99.9  # the percentile of an HDR picture that is brought down to white
_MOST_DIMMING = HLG_PEAK / REFERENCE_WHITE  # what is brighter still is a lamp or a glint, and may clip
# Floats and 32-bit integers don't say where white is. Each usual white, and how far above it values may stray.
_USUAL_WHITES = {1: 16, 255: 512, 65535: 131072}


def _survey(values: np.ndarray) -> np.ndarray:
    rows, columns = (slice(None, None, side // _SURVEY_SIDE + 1) for side in values.shape[:2])
    return values[rows, columns]


@dataclass(frozen=True)
class Samples:
    values: np.ndarray  # (height, width, channels): grey or RGB, and then perhaps alpha
    white: float  # the value at full scale
    premultiplied: bool = False  # by alpha

    @classmethod
    def of(cls, values: np.ndarray, bits: int | None = None, *, premultiplied: bool = False) -> Self:
        """`bits` is the depth of integers that don't fill their type."""
        values = np.atleast_3d(values)
        if values.dtype.kind != "f" and values.itemsize <= 2:
            bits = (bits or 8 * values.itemsize) - (values.dtype.kind == "i")
            return cls(values, 2**bits - 1, premultiplied)
        top = np.percentile(np.nan_to_num(_survey(values).astype(float)), _HIGHLIGHTS)
        widest = top if values.dtype.kind == "f" else np.iinfo(values.dtype).max
        return cls(values, next((white for white, most in _USUAL_WHITES.items() if top < most), widest), premultiplied)

    @classmethod
    def of_image(cls, image: Image.Image) -> Self:
        if not is_deep(image):
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        return cls.of(np.asarray(image))

    @classmethod
    def by_opencv(cls, data: bytes, bits: int | None = None, page: int = 0) -> Self | None:
        """OpenCV keeps the depth of colour files, which Pillow cuts to 8 bits. None if it can't read this one."""
        _, pages = cv2.imdecodemulti(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, range=(page, page + 1))
        if not pages:
            return None
        values = np.atleast_3d(pages[0])
        if values.shape[-1] >= 3:
            values[..., [0, 2]] = values[..., [2, 0]]
        return cls.of(values, bits)

    @property
    def size(self) -> tuple[int, int]:
        height, width, _ = self.values.shape
        return width, height

    def eight_bit(self) -> Image.Image:
        levels: np.ndarray = np.empty(self.values.shape, np.uint8)
        for row, values in zip(levels, self.values, strict=True):
            row[:] = np.rint(np.clip(np.nan_to_num(values) * (255 / self.white), 0, 255))
        return Image.fromarray(levels[..., 0] if levels.shape[-1] == 1 else levels)

    def linear(self, encoding: Encoding, reduction: int) -> np.ndarray:
        """Linear sRGB (height, width, 3) from 0 to 1, each pixel the mean of `reduction` x `reduction`.

        Light above white would count as clipped, so a picture that has some is exposed less, which keeps its ratios.
        """
        exposure = 1.0
        if encoding.hdr or self.values.dtype.kind == "f":
            highlights = np.percentile(self._light(_survey(self.values), encoding, 1).max(2), _HIGHLIGHTS)
            exposure = 1 / float(np.clip(highlights, 1, _MOST_DIMMING))
        width, height = self.size
        step = reduction * max(_BAND_PIXELS // (width * reduction), 1)
        linear = np.empty((-(-height // reduction), -(-width // reduction), 3), np.float32)
        for top in range(0, height, step):
            band = self._light(self.values[top : top + step], encoding, exposure).clip(0, 1)
            linear[top // reduction : (top + step) // reduction] = _reduced(band, reduction)
        return linear

    def _light(self, values: np.ndarray, encoding: Encoding, exposure: float) -> np.ndarray:
        """With transparent parts white."""
        colours, alpha = values, None
        if values.shape[2] in (2, 4):
            colours = values[..., :-1]
            alpha = np.nan_to_num(values[..., -1:] / self.white).clip(0, 1).astype(np.float32)
            if self.premultiplied:
                colours = np.divide(colours, alpha, out=np.zeros(colours.shape), where=alpha > 0)
        light: np.ndarray = np.empty((*values.shape[:2], 3), np.float32)
        for channel in range(3):
            curve, plane = encoding.curves[channel % len(encoding.curves)], colours[..., channel % colours.shape[2]]
            if plane.dtype.kind == "u" and plane.itemsize <= 2:
                table = curve(np.arange(self.white + 1) / self.white).astype(np.float32)
                light[..., channel] = table.take(plane, mode="clip")
            else:
                light[..., channel] = curve(np.nan_to_num(plane / self.white).clip(0, _USUAL_WHITES[1]))
        if encoding.blend:
            light = encoding.blend(light)
        if encoding.matrix is not None:
            light = cv2.transform(light, encoding.matrix)
        light *= exposure
        return light if alpha is None else alpha * light + (1 - alpha)


def is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _reduced(band: np.ndarray, reduction: int) -> np.ndarray:
    height, width = band.shape[:2]
    band = cv2.copyMakeBorder(band, 0, -height % reduction, 0, -width % reduction, cv2.BORDER_REPLICATE)
    return cv2.resize(band, (band.shape[1] // reduction, band.shape[0] // reduction), interpolation=cv2.INTER_AREA)
