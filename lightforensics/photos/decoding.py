"""From the bytes of a file to upright 8-bit sRGB, at no more resolution than is asked for."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from lightforensics.core import formats
from lightforensics.core.errors import PhotoError
from lightforensics.core.limits import MAX_DECODED_BYTES, MAX_PIXELS

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit refuses 200 MP phone photos

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_DRAFTABLE = ("JPEG", "MPO")  # in other formats `draft` may give an embedded thumbnail of another picture
_BYTES_A_PIXEL = {"WEBP": 16, "AVIF": 12, "HEIF": 12}  # these decoders keep copies; the others need 4
_FILLING, _TALLEST_BLOCK = 128, 32
_TOO_LARGE = f"the limit is {MAX_PIXELS // 10**6} MP: save a smaller copy"
_RAW = "this is a camera raw file: export it as JPEG or TIFF first"


@contextmanager
def _explained(data: bytes) -> Iterator[None]:
    """Decoders fail on damaged files with every kind of exception, and warn about metadata that we don't use."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except PhotoError:
        raise
    except Image.DecompressionBombError as failure:
        raise PhotoError(f"the picture is too large; {_TOO_LARGE}") from failure
    except MemoryError as failure:
        raise PhotoError("there is not enough memory to decode the picture: save a smaller copy") from failure
    except UnidentifiedImageError as failure:
        if formats.has_photo_signature(data):
            raise PhotoError("the file is damaged or cut short: its header can't be read") from failure
        raise PhotoError("not a JPEG, PNG, TIFF, WebP, AVIF, HEIC, BMP, GIF or PGM picture") from failure
    except Exception as failure:
        raise PhotoError(f"the file is damaged or cut short ({str(failure).strip()})") from failure


def _open(data: bytes, name: str) -> Image.Image:
    if formats.is_raw(name, data):
        raise PhotoError(_RAW)
    accepted: tuple[str, ...] = formats.PILLOW_FORMATS
    if formats.is_heic(data):
        try:
            import pillow_heif
        except ImportError:
            raise PhotoError("reading HEIC needs the heic extra: pip install pillow-heif") from None
        pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        accepted = ("HEIF",)
    file = io.BytesIO(data)
    image = Image.open(file, formats=accepted)
    pixels = image.width * image.height
    if pixels > MAX_PIXELS:
        raise PhotoError(f"the picture has {pixels / 1e6:.0f} MP; {_TOO_LARGE}")
    most = MAX_DECODED_BYTES // _BYTES_A_PIXEL.get(image.format or "", 4)
    if pixels > most:
        raise PhotoError(f"the picture has {pixels / 1e6:.0f} MP; {image.format} is limited to {most // 10**6} MP")
    if image.format in _DRAFTABLE and data.rfind(b"\xff\xd9", file.tell()) < 0:
        raise PhotoError("the file is cut short: the picture's end marker is missing")
    if image.format == "TIFF":
        tags = image.getexif()
        if ExifTags.Base.DNGVersion in tags or (
            ExifTags.Base.SubIFDs in tags and tags.get(ExifTags.Base.NewSubfileType)
        ):
            raise PhotoError(_RAW)
    return image


def _require_whole(jpeg: Image.Image) -> None:
    """Where a JPEG's data ends before its end marker, libjpeg says nothing and fills in exact mid-grey.

    A grey border looks the same, but it starts on one row. The filling starts partway along a row of blocks.
    """
    tail = np.asarray(jpeg.getpixel((jpeg.width - 1, jpeg.height - 1)))
    if (tail == _FILLING).all():
        filled = (np.atleast_3d(np.asarray(jpeg)) == _FILLING).all(2)
        depths = np.cumprod(filled[::-1, [0, -1]], 0).sum(0)  # of the grey at the bottom, on the left and the right
        if 0 < depths[1] - depths[0] <= _TALLEST_BLOCK:
            raise PhotoError("the file is cut short: the bottom of the picture is missing")


def _orientation(image: Image.Image) -> int:
    with suppress(Exception):  # broken EXIF says nothing, and a sideways photo is still found by turning it
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the pixels are sRGB already. So it is, as in any viewer, where the profile is unusable."""
    with suppress(OSError, ImageCms.PyCMSError):
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
        probe = Image.fromarray(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8))
        if mode != "RGB" or abs(np.asarray(transform.apply(probe), int) - np.asarray(probe)).max() > 1:
            return transform
    return None


def _eight_bit(image: Image.Image) -> Image.Image:
    """As L, RGB or CMYK, with transparent parts white."""
    if image.mode.startswith(("I", "F")):  # `convert` would clip these to white
        values = np.asarray(image)
        return Image.fromarray(
            (values.clip(0, 1) * 255 if image.mode == "F" else values >> 8).clip(0, 255).astype(np.uint8)
        )
    if image.has_transparency_data:
        layer = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        image = Image.new(layer.mode[:-1], image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


class Decoder:
    """A picture that can be decoded more than once, at different sizes. Of several frames it is the first."""

    def __init__(self, source: bytes | Image.Image, name: str = "") -> None:
        self._data, self._name = source if isinstance(source, bytes) else b"", name
        with _explained(self._data):
            self._image = _open(source, name) if isinstance(source, bytes) else source
            self._drafts = bool(self._data) and self._image.format in _DRAFTABLE
            self.frames: int = 1
            with suppress(Exception):  # a broken later frame, such as a stripped gain map, leaves the first whole
                self.frames = getattr(_open(source, name) if isinstance(source, bytes) else source, "n_frames", 1)
            self.frame: int = self._image.tell() + 1
            if not self._drafts:
                self._image.load()  # PNG may keep its EXIF at the end, and TIFF turns itself as it loads
            self._turn = _UPRIGHT.get(orientation := _orientation(self._image))
        self._sideways = 5 <= orientation <= 8
        width, height = self._image.size
        if not 0 < width * height <= MAX_PIXELS:
            raise PhotoError(f"the picture has {width} × {height} pixels; {_TOO_LARGE}")
        self.size = (height, width) if self._sideways else (width, height)

    def decode(self, reduction: int) -> tuple[np.ndarray, np.ndarray | None]:
        """Upright sRGB (height, width, 3), with each pixel the mean of `reduction` x `reduction` (1, 2, 4 or 8)."""
        with _explained(self._data):
            image = self._image
            if self._drafts:
                image = _open(self._data, self._name)
                image.draft(None, (max(image.width // reduction, 1), max(image.height // reduction, 1)))
                _require_whole(image)
                reduction = max(round(reduction * max(image.size) / max(self.size)), 1)
            profile = image.info.get("icc_profile") if image.mode != "LAB" else None
            image = _eight_bit(image)
            if reduction > 1:
                image = image.reduce(reduction)
            if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
                image = transform.apply(image)
            if self._turn is not None:
                image = image.transpose(self._turn)
            return np.asarray(image if image.mode == "RGB" else image.convert("RGB")), None
