"""What the reader of any format hands over, and what readers share."""

import io
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from PIL import ExifTags, Image

from lightforensics.core.errors import PhotoError
from lightforensics.core.limits import MAX_DECODED_BYTES, MAX_PIXELS
from lightforensics.photos import colour, icc
from lightforensics.photos.colour import CodePoints, Encoding
from lightforensics.photos.samples import Samples

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit refuses 200 MP phone photos

TOO_LARGE = f"the limit is {MAX_PIXELS // 10**6} MP: save a smaller copy"
CUT = "the file is damaged or cut short: part of the picture is missing"
_BYTES_A_PIXEL = {"WEBP": 16, "AVIF": 12, "HEIF": 12, "JPEG2000": 16}  # these decoders keep copies; others need 4
DEEP_BYTES_A_PIXEL = 8  # four channels of 16 bits


@dataclass(frozen=True)
class Stored:
    """A picture as its file holds it: not yet upright, and in the file's own colours."""

    content: Image.Image | Samples
    profile: bytes | None = None  # ICC
    encoding: Encoding | None = None  # colour that is declared in another way. With neither, it is sRGB
    orientation: int = 1  # as EXIF numbers it
    frame: int = 1
    frames: int = 1

    @classmethod
    def of(cls, image: Image.Image, codes: CodePoints | None = None) -> Self:
        """With what Pillow knows of `image`, and the code points that its file has, if any."""
        exif, orientation, info = Image.Exif(), 1, image.info
        with suppress(Exception):  # broken EXIF says nothing, and a sideways photo is still found by turning it
            exif = image.getexif()
            orientation = int(exif.get(ExifTags.Base.Orientation, 1))
        if nclx := info.get("nclx_profile"):
            codes = CodePoints(nclx["color_primaries"], nclx["transfer_characteristics"])
        stored = cls(image, orientation=orientation, frame=image.tell() + 1).with_profile(info.get("icc_profile"))
        if stored.profile or stored.encoding or "srgb" in info:
            return stored
        if codes:
            return replace(stored, encoding=colour.by_code_points(codes))
        encoding = colour.by_gamma(info.get("gamma"), info.get("chromaticity")) or colour.by_exif(exif)
        return replace(stored, encoding=encoding)

    def with_profile(self, profile: object) -> Self:
        if not isinstance(profile, bytes) or not icc.is_profile(profile):
            return self
        if (codes := icc.code_points(profile)) and codes.transfer in colour.HDR_TRANSFERS:
            return replace(self, profile=None, encoding=colour.by_code_points(codes))
        return replace(self, profile=profile, encoding=None)


def require_room(size: tuple[int, int], kind: str, bytes_a_pixel: int) -> None:
    pixels, most = size[0] * size[1], MAX_DECODED_BYTES // bytes_a_pixel
    if pixels > MAX_PIXELS:
        raise PhotoError(f"the picture has {pixels / 1e6:.0f} MP; {TOO_LARGE}")
    if pixels > most:
        raise PhotoError(f"the picture has {pixels / 1e6:.0f} MP; {kind} is limited to {most // 10**6} MP")


def opened(data: bytes, *kinds: str) -> Image.Image:
    """With its header read, if it is in one of Pillow's formats `kinds` and within the limits."""
    image = Image.open(io.BytesIO(data), formats=kinds)
    kind = image.format or ""
    require_room(image.size, kind, _BYTES_A_PIXEL.get(kind, 4))
    return image


def frame_count(image: Image.Image) -> int:
    with suppress(Exception):  # a broken later frame leaves the first whole
        return getattr(image, "n_frames", 1)
    return 1
