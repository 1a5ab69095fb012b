"""PNG files, with the colour chunk and the depth that Pillow leaves out."""

import struct
from collections.abc import Iterator
from dataclasses import replace

from PIL import PngImagePlugin

from lightforensics.core.errors import PhotoError
from lightforensics.photos.colour import CodePoints, by_code_points
from lightforensics.photos.samples import Samples
from lightforensics.photos.stored import DEEP_BYTES_A_PIXEL, Stored, frame_count, opened, require_room

PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # Photoshop's editing history outgrows Pillow's 1 MB

_SIGNATURE_BYTES = 8
_DEPTH_AT = 24
_PICTURE_CHUNKS = (b"IHDR", b"tRNS", b"IDAT")
_END = b"\0\0\0\0IEND\xaeB`\x82"


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's name, and all of it: length, name, body and checksum."""
    at = _SIGNATURE_BYTES
    while at + 8 <= len(data) and not data.startswith(_END, at):
        length, name = struct.unpack_from(">I4s", data, at)
        yield name, memoryview(data)[at : at + length + 12]
        at += length + 12


def read(data: bytes) -> Stored:
    try:
        image = opened(data, "PNG")
        deep = data[_DEPTH_AT] == 16
        if deep:
            require_room(image.size, "16-bit PNG", DEEP_BYTES_A_PIXEL)
        image.load()  # EXIF may come after the pixels
    except ValueError as failure:
        if "MAX_TEXT" not in str(failure):
            raise
        limit = PngImagePlugin.MAX_TEXT_MEMORY // 2**20
        raise PhotoError(f"the file's metadata is past the limit of {limit} MB: save a copy without it") from failure
    stored = replace(Stored.of(image), frames=frame_count(image))
    chunks = list(_chunks(data))
    if cicp := next((chunk[8:-4] for name, chunk in chunks if name == b"cICP"), None):  # it overrules all others
        primaries, transfer, _, full_range = cicp
        stored = replace(stored, profile=None, encoding=by_code_points(CodePoints(primaries, transfer, not full_range)))
    if not deep:
        return stored
    bare = b"".join(chunk for name, chunk in chunks if name in _PICTURE_CHUNKS)  # libpng would print about the others
    return replace(stored, content=Samples.by_opencv(data[:_SIGNATURE_BYTES] + bare + _END) or image)
