"""TIFF files. Pillow reads the 8-bit ones, and tifffile the other depths and layouts."""

import io
import logging
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from PIL import ExifTags, Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, SAMPLEFORMAT, TIFF, TiffFile, TiffPage

from lightforensics.core import formats
from lightforensics.core.errors import PhotoError
from lightforensics.photos import colour
from lightforensics.photos.samples import Samples
from lightforensics.photos.stored import CUT, Stored, opened, require_room

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # or it prints about tags that we don't use

_GREYS = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK)
_LABS = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
_JPEGS = (COMPRESSION.OJPEG, COMPRESSION.JPEG)
_CHANNELS = {
    **dict.fromkeys((*_GREYS, PHOTOMETRIC.PALETTE), 1),
    **dict.fromkeys((PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR, *_LABS), 3),
    PHOTOMETRIC.SEPARATED: 4,
}
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_MOST_PAGES = 10_000  # looked through
_NEEDS_CODECS = "reading this kind of TIFF needs the codecs extra: pip install imagecodecs"


def read(data: bytes) -> Stored:
    with TiffFile(io.BytesIO(data)) as file:
        first, pages = file.pages.first, []
        with suppress(Exception):  # a broken later page leaves the earlier ones whole
            for number in range(_MOST_PAGES):
                pages.append(file.pages.get(number, aspage=True).aspage())
        pictures = [page for page in pages if not page.is_reduced and not page.is_mask]
        page = pictures[0] if pictures else first
        sensor_data = page.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
        if first.is_dng or sensor_data or (first.subifds and first.is_reduced):
            raise PhotoError(formats.RAW)
        stored = _by_pillow(data, page) or _by_tifffile(data, page)
        return replace(stored, frame=1, frames=max(len(pictures), 1))


def _by_pillow(data: bytes, page: TiffPage) -> Stored | None:
    """None for a page that Pillow would cut to 8 bits, misread or refuse."""
    if np.max(page.bitspersample) > 8 or page.sampleformat != SAMPLEFORMAT.UINT:
        return None
    require_room((page.imagewidth, page.imagelength), "TIFF", 4)
    if page.compression == COMPRESSION.NONE and (page.photometric == PHOTOMETRIC.YCBCR or page.axes[0] == "S"):
        return None
    if page.compression == COMPRESSION.WEBP:  # its libtiff would print that it has no such codec
        return None
    with suppress(OSError, SyntaxError, ValueError):
        image = opened(data, "TIFF")
        image.seek(page.index)
        image.load()  # which also turns it upright
        return Stored.of(image)
    return None


def _by_tifffile(data: bytes, page: TiffPage) -> Stored:
    if page.photometric not in _CHANNELS or page.dtype is None or page.dtype.kind not in "buif":
        raise _unread(page)
    kind = f"a TIFF of {page.samplesperpixel} × {page.bitspersample} bits"
    require_room(
        (page.imagewidth, page.imagelength * page.imagedepth), kind, page.samplesperpixel * page.dtype.itemsize
    )
    if any(start + count > len(data) for start, count in zip(page.dataoffsets, page.databytecounts, strict=False)):
        raise PhotoError(CUT)
    try:
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # (planes, height, width, channels)
    except (ValueError, NotImplementedError, ImportError) as failure:
        if find_spec("imagecodecs") is None and ("imagecodecs" in str(failure) or not isinstance(failure, ValueError)):
            return _by_opencv(data, page)
        if page.compression not in TIFF.DECOMPRESSORS or isinstance(failure, NotImplementedError):
            raise _unread(page) from failure
        raise
    values = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, 2)
    if values.dtype == bool:
        values = values.astype(np.uint8)
    stored = _described(data, page, _content(values, page), page.tags.valueof(ExifTags.Base.Orientation, 1))
    return replace(stored, profile=None, encoding=colour.LAB) if page.photometric in _LABS else stored


def _by_opencv(data: bytes, page: TiffPage) -> Stored:
    """Without imagecodecs: the layouts in which photo editors save deep files, LZW above all."""
    plain = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) and page.axes[0] != "S"
    alpha = page.photometric == PHOTOMETRIC.RGB and page.extrasamples in [(kind,) for kind in _ALPHAS]
    usual = plain and np.min(page.bitspersample) > 8 and (alpha or not page.extrasamples)
    samples = Samples.by_opencv(data, page=page.index) if usual else None
    if samples is None:
        raise PhotoError(_NEEDS_CODECS)
    samples = replace(samples, premultiplied=EXTRASAMPLE.ASSOCALPHA in page.extrasamples)
    return _described(data, page, samples, orientation=1)  # OpenCV has turned it upright


def _described(data: bytes, page: TiffPage, content: Samples | Image.Image, orientation: int) -> Stored:
    if page.iccprofile and page.sampleformat == SAMPLEFORMAT.IEEEFP and isinstance(content, Samples):
        content = replace(content, white=1)  # however bright its highlights
    exif = Image.Exif()
    with suppress(Exception):  # broken EXIF says nothing
        exif.load(data)
    return Stored(content, encoding=colour.by_exif(exif), orientation=orientation).with_profile(page.iccprofile)


def _content(values: np.ndarray, page: TiffPage) -> Samples | Image.Image:
    """`values` (height, width, channels) as grey, RGB or Lab with any alpha, or as an image in other inks."""
    channels = _CHANNELS[PHOTOMETRIC(page.photometric)]
    alpha = bool(page.extrasamples) and page.extrasamples[0] in _ALPHAS and channels != 4
    values = values[..., : channels + alpha]
    if values.shape[2] < channels:
        raise ValueError("it has fewer channels than its colours need")
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return Samples.of(page.colormap.T[values[..., 0]])
    bits = page.bitspersample if isinstance(page.bitspersample, int) else None  # tifffile scales up mixed depths
    samples = Samples.of(values, bits, premultiplied=alpha and page.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        values[..., 0] = samples.white - values[..., 0]
    elif page.photometric in _LABS:
        if values.dtype.kind != "u":
            raise _unread(page)
        if page.photometric == PHOTOMETRIC.CIELAB:  # a* and b* are signed
            values[..., 1:3] += (int(samples.white) + 1) // 2
    elif page.photometric == PHOTOMETRIC.SEPARATED:
        return Image.frombytes("CMYK", samples.size, samples.eight_bit().tobytes())
    elif page.photometric == PHOTOMETRIC.YCBCR and page.compression not in _JPEGS:
        return Image.frombytes("YCbCr", samples.size, replace(samples, values=values[..., :3]).eight_bit().tobytes())
    return samples


def _unread(page: TiffPage) -> PhotoError:
    colours, packing = (getattr(code, "name", code) for code in (page.photometric, page.compression))
    return PhotoError(
        f"we don't read this kind of TIFF ({page.bitspersample} bits, colours {colours}, compression {packing}): "
        "export it as RGB first"
    )
