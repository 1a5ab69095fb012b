"""The formats that are made of ISO boxes: HEIC, AVIF and JPEG 2000. Each may be deeper than 8 bits."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lightforensics.core.errors import PhotoError
from lightforensics.photos.colour import CodePoints
from lightforensics.photos.samples import Samples
from lightforensics.photos.stored import Stored, frame_count, opened

_VERSION_BYTES = 4  # a version and flags, with which some boxes begin
_CODESTREAM = b"\xff\x4f\xff\x51"  # the start of JPEG 2000 data, and of its SIZ segment
_SIZ_DEPTH_AT = 42


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(data) >= 8:
        (size, name), header = struct.unpack_from(">I4s", data), 8
        if size == 1:
            size, header = int.from_bytes(data[8:16]), 16
        size = max(size or len(data), header)
        yield name, data[header:size]
        data = data[size:]


def _properties(data: bytes) -> list[tuple[bytes, memoryview]]:
    """Those of the primary picture, and not of its alpha, thumbnail or gain map (ISO/IEC 23008-12)."""
    meta = dict(_boxes(dict(_boxes(memoryview(data)))[b"meta"][_VERSION_BYTES:]))
    primary = int.from_bytes(meta[b"pitm"][_VERSION_BYTES:])
    holder = dict(_boxes(meta[b"iprp"]))
    properties, links = list(_boxes(holder[b"ipco"])), holder[b"ipma"]
    id_bytes, index_bytes = 4 if links[0] else 2, 2 if links[3] & 1 else 1
    at = _VERSION_BYTES + 4
    while True:
        item, count = int.from_bytes(links[at : at + id_bytes]), links[at + id_bytes]
        at += id_bytes + 1
        if item == primary:
            numbers = np.frombuffer(links, f">u{index_bytes}", count, at) % 2 ** (8 * index_bytes - 1)  # less a flag
            return [properties[number - 1] for number in numbers if number]
        at += count * index_bytes


def read_avif(data: bytes) -> Stored:
    image, codes, bits = opened(data, "AVIF"), None, 8
    with suppress(LookupError):  # an animation need have no primary picture
        for name, body in _properties(data):
            if name == b"colr" and body[:4] == b"nclx":
                codes = CodePoints(*struct.unpack_from(">HH", body, 4))
            elif name == b"pixi":
                bits = body[_VERSION_BYTES + 1]
    image.load()
    stored = replace(Stored.of(image, codes), frames=frame_count(image))
    samples = (Samples.by_opencv(data, bits) or _by_imagecodecs(data, bits)) if bits > 8 else None
    return replace(stored, content=samples) if samples and samples.size == image.size else stored


def _by_imagecodecs(data: bytes, bits: int) -> Samples | None:
    """Not every build of OpenCV reads AVIF."""
    try:
        from imagecodecs import avif_decode
    except ImportError:
        return None
    return Samples.of(avif_decode(data, index=0), bits)


def read_heic(data: bytes) -> Stored:
    try:
        import pillow_heif
    except ImportError:
        raise PhotoError("reading HEIC needs the heic extra: pip install pillow-heif") from None
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    image = opened(data, "HEIF")
    stored = replace(Stored.of(image), frames=frame_count(image))
    if (bits := image.info["bit_depth"]) <= 8:
        image.load()
        return stored
    deep = pillow_heif.open_heif(data, convert_hdr_to_8bit=False)
    full_scale = (2**bits - 1) << (16 - bits)  # the decoder shifts values up to 16 bits
    return replace(stored, content=Samples(np.atleast_3d(np.array(deep)), full_scale, deep.premultiplied_alpha))


def read_jpeg2000(data: bytes) -> Stored:
    image = opened(data, "JPEG2000")
    image.load()
    stored = Stored.of(image)
    if not data.startswith(_CODESTREAM):
        boxes = dict(_boxes(memoryview(data)))
        stored = stored.with_profile(bytes(dict(_boxes(boxes[b"jp2h"])).get(b"colr", b"")[3:]))
    bits = (data[data.index(_CODESTREAM) + _SIZ_DEPTH_AT] & 0x7F) + 1
    if bits > 8 and image.mode in ("RGB", "RGBA"):
        return replace(stored, content=Samples.by_opencv(data, bits) or image)
    return stored
