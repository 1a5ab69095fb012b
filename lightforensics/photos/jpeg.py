"""JPEG files: decoding at a reduced size, and telling a whole picture from a cut one.

The end marker doesn't tell. Some phones leave it out, and recovery tools append one to whatever they found.
"""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from lightforensics.core.errors import PhotoError
from lightforensics.photos.stored import CUT, Stored, opened

_START, _END = b"\xff\xd8\xff", b"\xff\xd9"
_SCAN = 0xDA
_FRAME_HEADERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_BARE = (0x01, 0xD8, 0xD9)  # markers with no length: in a file that is open, each ends the picture
_PROGRESSIVE, _ARITHMETIC = (0xC2, 0xCA), (0xC9, 0xCA)
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # within a scan, FF is followed by 00 or a restart marker
_COEFFICIENTS = 64
_FILLING = (127, 128)  # libjpeg's mid-grey where a scan's data ran out, and its inverse in CMYK
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")  # they count from 0 to 7, over and over
_NOISE = bytes(range(7, 255, 5)) * 4  # enough for some blocks, and free of markers
_LONGEST_TRAILER = 1024  # unknown bytes after a scan with no end marker: more could pass for the missing picture
_PADDING = bytes(16)
_AUXILIARY = re.compile(rb"hdr-?gain-?map|iso:ts:21496|AuxiliaryImageType", re.IGNORECASE)


class _Segment(NamedTuple):
    marker: int
    body: bytes
    end: int


def _segments(data: bytes, start: int = 0) -> Iterator[_Segment]:
    """Those of the picture that begins at `start`, for as long as they are whole."""
    at = start + 2
    while (found := _MARKER.search(data, at)) and (marker := found[0][1]) not in _BARE:
        at = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        if at > len(data):
            return
        yield _Segment(marker, data[found.end() + 2 : at], at)


def _header(data: bytes, start: int = 0) -> list[_Segment]:
    """The segments up to and with that of the first scan."""
    segments = []
    for segment in _segments(data, start):
        segments.append(segment)
        if segment.marker == _SCAN:
            break
    return segments


def _frame_header(segments: list[_Segment]) -> _Segment | None:
    return next((segment for segment in segments if segment.marker in _FRAME_HEADERS), None)


def _from_start(data: bytes) -> bytes:
    """Without the blank line that a web server may have put first."""
    return data[data.index(_START) :]


def read(data: bytes) -> Stored:
    """Only the header: `decoded` gives the pixels."""
    data = _from_start(data)
    try:
        image = opened(data, "JPEG")
    except UnidentifiedImageError:
        if (frame := _frame_header(_header(data))) and (bits := frame.body[0]) in (12, 16):
            raise PhotoError(f"this is a {bits}-bit JPEG, which we don't read: export it as TIFF first") from None
        raise
    return replace(Stored.of(image), frames=1 + _other_frames(data, image))


def _other_frames(data: bytes, image: Image.Image) -> int:
    """Gain maps, depth maps and previews are stored as further pictures, but are not other frames."""
    count = 0
    with suppress(Exception):  # a broken or stripped later picture leaves the first whole
        for number, entry in enumerate(getattr(image, "mpinfo", {}).get(0xB002, [])[1:], 1):
            other = opened(data, "JPEG")
            other.seek(number)
            auxiliary = any(_AUXILIARY.search(segment.body) for segment in _header(data, other.offset))  # type: ignore[attr-defined]
            preview = "Thumbnail" in entry["Attribute"]["MPType"]
            if not auxiliary and not preview and (other.mode, other.size) == (image.mode, image.size):
                count += 1
    return count


def _drafted(data: bytes, reduction: int) -> Image.Image:
    image = opened(data, "JPEG")
    image.draft(None, (max(image.width // reduction, 1), max(image.height // reduction, 1)))
    return image


def decoded(data: bytes, reduction: int) -> Image.Image:
    """Reduced by `reduction`, or by less if it is tiny. A whole file of a usual kind is decoded only once."""
    data = _from_start(data)
    image, header = _drafted(data, reduction), _header(data)
    frame, scan = _frame_header(header), header[-1]
    if frame is None or scan.marker != _SCAN:
        raise PhotoError(CUT)
    one_scan = frame.marker not in _PROGRESSIVE and scan.body[0] == len(image.getbands())
    if one_scan and data.rfind(_END, scan.end) >= 0:
        with suppress(OSError):
            if not np.isin(image.getpixel((image.width - 1, image.height - 1)), _FILLING).all():  # type: ignore[arg-type]
                return image
    scans = [scan] if one_scan else [segment for segment in _segments(data) if segment.marker == _SCAN]
    _require_every_scan(frame, scans)
    after = _MARKER.search(data, scans[-1].end)
    ended = after is not None and after[0] == _END
    stream = data[: after.start()] if after and ended else _without_trailer(data, scans[-1].end)
    if frame.marker in _PROGRESSIVE and (strict := _strictly(stream + _END, image)):
        return strict
    image = _drafted(stream + _END, reduction)
    if frame.marker in _ARITHMETIC and ended:  # its decoder reads past the end of whole data too
        return image
    if _wants_more(stream, image, reduction):
        raise PhotoError(CUT)
    if not ended and len(stream) - scans[-1].end > _LONGEST_TRAILER and one_scan:
        shorter = stream[:-_LONGEST_TRAILER]
        if not _wants_more(shorter, _drafted(shorter + _END, reduction), reduction):
            raise PhotoError("the file may be cut short: it has no end marker, and other data runs into the picture's")
    return image


def _require_every_scan(frame: _Segment, scans: list[_Segment]) -> None:
    """Every coefficient of every component must have been sent down to its last bit."""
    finished: dict[int, set[int]] = defaultdict(set)
    for scan in scans:
        first, last, bits = scan.body[-3:] if frame.marker in _PROGRESSIVE else (0, _COEFFICIENTS - 1, 0)
        if bits & 0x0F == 0:
            for component in scan.body[1:-3:2]:
                finished[component].update(range(first, last + 1))
    if any(len(finished[component]) < _COEFFICIENTS for component in frame.body[6::3]):
        raise PhotoError(CUT)


def _without_trailer(data: bytes, last_scan: int) -> bytes:
    """A file with no end marker, up to where its last scan may end."""
    if data.endswith(b"SEFT"):  # Samsung's: a directory, whose entries count back from it to their data
        with suppress(struct.error, ValueError):
            directory = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
            if data.startswith(b"SEFH", directory):
                data = data[
                    : directory - max(back for (back,) in struct.iter_unpack("<4xI4x", data[directory + 12 : -8]))
                ]
    if after := _MARKER.search(data, last_scan):
        data = data[: after.start()]
    if data.endswith(_PADDING):  # what a download that stopped leaves
        data = data.rstrip(b"\0")
        return data + b"\0" if data.endswith(b"\xff") else data
    return data.rstrip(b"\xff")


def _strictly(data: bytes, draft: Image.Image) -> Image.Image | None:
    """The pixels that `draft` would have, from the same library with its warnings heard. None if that can't tell."""
    import simplejpeg

    space = {"L": "GRAY", "RGB": "RGB", "CMYK": "CMYK"}[draft.mode]
    try:
        values = simplejpeg.decode_jpeg(data, space, min_width=draft.width, min_height=draft.height)
    except ValueError as warning:
        if re.search("premature end|0xd9 instead of RST", str(warning), re.IGNORECASE):
            raise PhotoError(CUT) from warning
        return None
    if draft.mode == "CMYK" or values.shape[1::-1] != draft.size:
        return None
    return Image.fromarray(values[..., 0] if draft.mode == "L" else values)


def _wants_more(stream: bytes, image: Image.Image, reduction: int) -> bool:
    """Whether `image`, decoded from `stream`, changes when noise is appended. A whole picture has no use for it."""
    restarts = len(_RESTART.findall(stream, stream.rfind(bytes([0xFF, _SCAN]))))
    awaited = bytes([0xFF, 0xD0 + restarts % 8])  # if the cut fell just before one
    return image.tobytes() != _drafted(stream + _NOISE + awaited + _NOISE + _END, reduction).tobytes()
