"""Pictures whose light is known, ways to store them, and checks that the light comes back."""

import io
import struct
import zlib
from functools import cache

import colour
import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms

from lightforensics import check
from lightforensics.maths import srgb
from lightforensics.photos.decoding import Decoder
from lightforensics.photos.photo import Photo

from support import CONSISTENT, SPLICED

SPLICED_SHARE = 0.3  # of the mix: the pasted face's light differs a little, so the ratio is free to move either way
DEGREES, KELVIN, LOG_RATIO = 5, 100, 0.4  # they leave room for landmarks that move by a pixel
FACE_LIGHT = 0.03  # of the mean light in each quarter of a face, in each channel. No landmark enters this one

# Patches of 16 px, most of them dark: 8-bit sRGB can't hold their light to within 1%.
_LEVELS = np.geomspace(0.004, 0.9, 6)[None, :, None] * np.array([[1, 1, 1], [1, 0.6, 0.4], [0.5, 0.7, 1]])[:, None]
CHART = _LEVELS.repeat(16, 0).repeat(16, 1)


@cache
def mixed():
    consistent, spliced = (srgb.LINEAR[np.asarray(Image.open(path))] for path in (CONSISTENT, SPLICED))
    return Image.fromarray(srgb.encode((1 - SPLICED_SHARE) * consistent + SPLICED_SHARE * spliced))


@cache
def mixed_result():
    return check(mixed())


def mixed_light():
    return srgb.LINEAR[np.asarray(mixed())].astype(float)


def light_of(source):
    light = Photo.of(Decoder(source), reduction=1).light
    return srgb.LINEAR[light] if light.dtype == np.uint8 else light


def assert_chart(source, expected=CHART, within=0.01):
    """The middle of each patch."""
    light = light_of(source)
    assert light.shape == expected.shape
    np.testing.assert_allclose(light[8::16, 8::16], expected[8::16, 8::16], rtol=within)


def _quarters(light, box, zoom=1):
    x, y, width, height = zoom * np.array(box)
    return cv2.resize(light[y : y + height, x : x + width], (2, 2), interpolation=cv2.INTER_AREA)


def _direction(face):
    azimuth, elevation = np.radians([face.light.bearing.azimuth, face.light.bearing.elevation])
    return np.array([np.sin(azimuth) * np.cos(elevation), np.sin(elevation), np.cos(azimuth) * np.cos(elevation)])


def assert_same_light(source, twin=None, zoom=1):
    found, expected = light_of(source), light_of(twin or mixed())
    for face in mixed_result().faces:
        np.testing.assert_allclose(_quarters(found, face.box, zoom), _quarters(expected, face.box), rtol=FACE_LIGHT)


def assert_same_result(source, twin=None, zoom=1):
    result, clean = check(source), check(twin) if twin else mixed_result()
    np.testing.assert_allclose(np.array([x.box for x in result.faces]) / zoom, [x.box for x in clean.faces], atol=6)
    for face, known in zip(result.faces, clean.faces, strict=True):
        assert _direction(face) @ _direction(known) > np.cos(np.radians(DEGREES)), "direction"
        assert face.light.colour.temperature == pytest.approx(known.light.colour.temperature, abs=KELVIN), "temperature"
    assert result.log10_lr == pytest.approx(clean.log10_lr, abs=LOG_RATIO)
    assert (result.verdict, result.flagged) == (clean.verdict, clean.flagged)
    return result


def assert_same(source, twin=None, zoom=1):
    """That `source` has the light and the result of `twin`, which is the mixed photo unless given."""
    assert_same_light(source, twin, zoom)
    return assert_same_result(source, twin, zoom)


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def whole(values, bits=16):
    return np.rint(np.clip(values, 0, 1) * (2**bits - 1)).astype(np.uint16 if bits > 8 else np.uint8)


def in_space(light, space):
    return light @ colour.matrix_RGB_to_RGB("sRGB", space, "Bradford").T


def as_srgb(light):
    return colour.cctf_encoding(light, "sRGB")


def as_pq(light):
    return colour.models.eotf_inverse_ST2084(203 * in_space(light, "ITU-R BT.2020"))


def png(values, **chunks):
    """From grey, RGB or RGBA of 8 or 16 bits."""
    data = cv2.imencode(".png", values if values.ndim == 2 else values[..., [2, 1, 0, 3][: values.shape[2]]])[
        1
    ].tobytes()
    named = [name.encode() + body for name, body in chunks.items()]
    added = b"".join(struct.pack(">I", len(x) - 4) + x + struct.pack(">I", zlib.crc32(x)) for x in named)
    return data[:33] + added + data[33:]


def tiff(values, **options):
    tifffile.imwrite(file := io.BytesIO(), values, **{"photometric": "rgb", **options})
    return file.getvalue()


def heic(values, **options):
    """From RGB of 8 bits, or of 16, which is stored as 10."""
    values = np.asarray(values)
    picture = pillow_heif.from_bytes("RGB" if values.itemsize == 1 else "RGB;16", values.shape[1::-1], values.tobytes())
    picture.save(file := io.BytesIO(), **{"quality": 90, "enc_params": {"preset": "ultrafast"}, **options})
    return file.getvalue()


def profile_of(space="sRGB", curve=None):
    """The sRGB profile with the primaries of `space`, and the tag `curve` in place of its own."""
    data = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    places = [struct.unpack_from(">I", data, data.index(tag) + 4)[0] + 8 for tag in (b"rXYZ", b"gXYZ", b"bXYZ")]
    primaries = np.array([struct.unpack_from(">3i", data, place) for place in places]).T
    primaries = primaries @ colour.matrix_RGB_to_RGB(space, "sRGB", "Bradford")
    for place, primary in zip(places, primaries.T.round().astype(int), strict=True):
        struct.pack_into(">3i", data, place, *primary)
    if curve:
        for tag in (b"rTRC", b"gTRC", b"bTRC"):
            struct.pack_into(">II", data, data.index(tag) + 4, len(data), len(curve))
        data += curve
        struct.pack_into(">I", data, 0, len(data))
    return bytes(data)
