"""A whole JPEG is read with or without its end marker, and a cut one is refused with or without."""

import re
import struct

import numpy as np
import pytest
from photos.picture_files import mixed, saved
from PIL import Image

from lightforensics import PhotoError
from lightforensics.photos import jpeg
from lightforensics.photos.decoding import Decoder

END = b"\xff\xd9"
KINDS = {
    "baseline": ("RGB", {}),
    "grey": ("L", {"optimize": True}),
    "restarts": ("RGB", {"restart_marker_rows": 1}),
    "cmyk": ("CMYK", {}),
    "progressive": ("RGB", {"progressive": True}),
    "progressive grey": ("L", {"progressive": True, "restart_marker_rows": 1}),
    "progressive cmyk": ("CMYK", {"progressive": True}),
}
_FIELD = b"\0\0\x01\x0a\x0e\0\0\0Image_UTC_Data" + b"15" * 2000
SAMSUNG = _FIELD + b"SEFH" + struct.pack("<IIIIII", 107, 1, 0x0A010000, len(_FIELD), len(_FIELD), 24) + b"SEFT"


def small(kind="baseline", **more):
    mode, options = KINDS[kind]
    return saved(mixed().crop((100, 100, 429, 343)).convert(mode), "JPEG", quality=90, **options, **more)


def pixels(data, reduction=1):
    return Decoder(data).decode(reduction)[0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_whole_picture_needs_no_end_marker(kind):
    data = small(kind)
    for ending in (b"", b"\xff", SAMSUNG, b"a note", bytes(5000), b"\xff" * 5000, small()):
        for reduction in (1, 8):
            np.testing.assert_array_equal(pixels(data[:-2] + ending, reduction), pixels(data, reduction))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("ending", [b"", END, bytes(50000), SAMSUNG], ids=["bare", "end marker", "zeros", "trailer"])
def test_a_cut_picture_is_an_error_however_it_was_patched_up(kind, ending):
    data = small(kind)
    for share in np.linspace(0.1, 0.98, 12):
        for reduction in (1, 8):
            with pytest.raises(PhotoError, match="cut short"):
                pixels(data[: int(share * len(data))] + ending, reduction)


@pytest.mark.parametrize(("kind", "marker"), [("progressive", rb"\xff\xda"), ("restarts", rb"\xff[\xd0-\xd7]")])
def test_a_cut_between_two_scans_or_rows_is_an_error(kind, marker):
    data = small(kind)
    places = [found.start() for found in re.finditer(marker, data)]
    assert len(places) >= 10
    for place in places:
        with pytest.raises(PhotoError, match="cut short"):
            pixels(data[:place] + END)


def test_other_data_does_not_pass_for_the_rest_of_the_picture():
    with pytest.raises(PhotoError, match="cut short"):
        pixels(small()[:5000] + b"some other file's text " * 5000)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("reduction", [1, 2, 4, 8])
def test_the_pixels_are_pillows_own(kind, reduction):
    data = small(kind)
    np.testing.assert_array_equal(jpeg.decoded(data, reduction), jpeg._drafted(data, reduction))


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_grey_border_is_not_a_cut(mode):
    framed = Image.new("RGB", (400, 300), (128, 128, 128))
    framed.paste(mixed().crop((100, 100, 300, 392)), (0, 0))
    assert pixels(saved(framed.convert(mode), "JPEG"))[-1, -1].tolist() == [128] * 3


def test_a_blank_line_before_the_picture():
    np.testing.assert_array_equal(pixels(b"\r\n" + small()), pixels(small()))


def test_twelve_bits_are_named_as_the_cause():
    with pytest.raises(PhotoError, match="12-bit JPEG"):
        pixels(small().replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c"))


@pytest.mark.parametrize(
    ("size", "xmp", "frames"),
    [
        ((64, 48), b"", 2),
        ((32, 24), b"", 1),
        ((64, 48), b'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/"', 1),
        ((64, 48), b"urn:com:apple:photo:2020:aux:hdrgainmap", 1),
    ],
    ids=["stereo", "preview", "Ultra HDR", "Apple"],
)
def test_a_gain_map_is_not_a_frame(size, xmp, frames):
    second = Image.new("RGB", size)
    second.encoderinfo = {"xmp": xmp}
    assert Decoder(saved(Image.new("RGB", (64, 48)), "MPO", save_all=True, append_images=[second])).frames == frames
