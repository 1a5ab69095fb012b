"""From the bytes of a file to upright sRGB and its light, at no more resolution than is asked for."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from lightforensics.core import formats
from lightforensics.core.errors import PhotoError
from lightforensics.core.limits import MAX_PIXELS
from lightforensics.maths import srgb
from lightforensics.photos import boxes, icc, jpeg, png
from lightforensics.photos.colour import Encoding
from lightforensics.photos.samples import Samples, is_deep
from lightforensics.photos.stored import DEEP_BYTES_A_PIXEL, TOO_LARGE, Stored, frame_count, opened, require_room

# For each EXIF orientation: whether rows and columns swap, and then the step down the rows and along them.
_UPRIGHT = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
_PPM_WHITE = re.compile(rb"P6(?:(?:\s|#.*\n)+(\d+)){3}")  # the third number of the header


@contextmanager
def _explained() -> Iterator[None]:
    """Decoders fail on damaged files with every kind of exception, and warn about metadata that we don't use."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (PhotoError, ImportError):
        raise
    except Image.DecompressionBombError as failure:
        raise PhotoError(f"the picture is too large; {TOO_LARGE}") from failure
    except MemoryError as failure:
        raise PhotoError("there is not enough memory to decode the picture: save a smaller copy") from failure
    except UnidentifiedImageError as failure:
        raise PhotoError("the file is damaged or cut short: its header can't be read") from failure
    except Exception as failure:
        raise PhotoError(f"the file is damaged or cut short ({str(failure).strip()})") from failure


def _read(data: bytes, kind: str) -> Stored:
    if kind == "TIFF":
        from lightforensics.photos import tiff  # tifffile is slow to import

        return tiff.read(data)
    readers = {
        "JPEG": jpeg.read,
        "PNG": png.read,
        "AVIF": boxes.read_avif,
        "HEIC": boxes.read_heic,
        "JPEG2000": boxes.read_jpeg2000,
    }
    if kind in readers:
        return readers[kind](data)
    image = opened(data, kind)
    if (header := _PPM_WHITE.match(data)) and (white := int(header[1])) > 255:
        require_room(image.size, "16-bit PPM", DEEP_BYTES_A_PIXEL)
        values = np.frombuffer(data, ">u2", 3 * image.width * image.height, header.end() + 1)
        return Stored(Samples(values.reshape(image.height, image.width, 3), white))
    image.load()
    return replace(Stored.of(image), frames=frame_count(opened(data, kind)))


def _opaque(image: Image.Image) -> Image.Image:
    """As L, RGB or CMYK, with transparent parts white."""
    if image.has_transparency_data:
        layer = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        image = Image.new(layer.mode[:-1], image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _eight_bit_srgb(image: Image.Image, profile: bytes | None, reduction: int) -> np.ndarray:
    profile = profile if image.mode != "LAB" else None
    image = _opaque(image)
    if reduction > 1:
        image = image.reduce(reduction)
    if profile and (transform := icc.transform(profile, image.mode)):
        image = transform.apply(image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


class Decoder:
    """A picture that can be decoded more than once, at different sizes. Of several frames it is the first."""

    def __init__(self, source: bytes | Image.Image, name: str = "") -> None:
        self._jpeg: bytes | None = None  # which is decoded anew for each size
        with _explained():
            if isinstance(source, bytes):
                kind = formats.readable_kind(name, source)
                self._stored, self._jpeg = _read(source, kind), source if kind == "JPEG" else None
            else:
                frames = frame_count(source)
                source.load()  # PNG may keep its EXIF at the end, and TIFF turns itself as it loads
                self._stored = replace(Stored.of(source), frames=frames)
        self.frame, self.frames = self._stored.frame, self._stored.frames
        self._swap, self._down, self._along = _UPRIGHT.get(self._stored.orientation, (False, 1, 1))
        width, height = self._stored.content.size
        if not 0 < width * height <= MAX_PIXELS:
            raise PhotoError(f"the picture has {width} × {height} pixels; {TOO_LARGE}")
        self.size = (height, width) if self._swap else (width, height)

    def decode(self, reduction: int) -> tuple[np.ndarray, np.ndarray | None]:
        """Upright 8-bit sRGB (height, width, 3), each pixel the mean of `reduction` x `reduction` (1, 2, 4 or 8).

        With it comes the same in linear light, if the file is deeper or declares its colour without a profile.
        """
        with _explained():
            content, profile, encoding = self._stored.content, self._stored.profile, self._stored.encoding
            if self._jpeg:
                content = jpeg.decoded(self._jpeg, reduction)
                reduction = max(round(reduction * max(content.size) / max(self.size)), 1)
            if isinstance(content, Image.Image):
                if not is_deep(content) and (encoding is None or content.mode in ("CMYK", "LAB")):
                    return self._upright(_eight_bit_srgb(content, profile, reduction)), None
                content = Samples.of_image(content)
            if profile and not (encoding := icc.encoding(profile)):
                return self._upright(_eight_bit_srgb(content.eight_bit(), profile, reduction)), None
            linear = self._upright(content.linear(encoding or Encoding(), reduction))
            return srgb.encode(linear), linear

    def _upright(self, values: np.ndarray) -> np.ndarray:
        if self._swap:
            values = cv2.transpose(values)
        if self._down < 0:
            values = cv2.flip(values, 0)
        return cv2.flip(values, 1) if self._along < 0 else values
