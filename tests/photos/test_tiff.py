"""TIFF in every depth and layout, with the codecs extra and without."""

import io
import subprocess
import sys

import colour
import numpy as np
import pytest
import tifffile
from photos.picture_files import CHART, as_srgb, assert_chart, light_of, profile_of, tiff, whole
from PIL import Image

from lightforensics import PhotoError
from lightforensics.maths import srgb
from lightforensics.photos.decoding import Decoder

RGB, GREY_LIGHT = as_srgb(CHART), CHART[..., [1, 1, 1]]
GREY, EIGHT, OPAQUE = RGB[..., 1], srgb.encode(CHART), np.ones(CHART.shape[:2])
EIGHT_LIGHT = srgb.LINEAR[EIGHT]
HALF_WHITE = (CHART + 1) / 2


def grey(values, **options):
    return tiff(values, **{"photometric": "minisblack", **options})


def planar(values, **options):
    return tiff(np.moveaxis(values, 2, 0), planarconfig="separate", **options)


def lab():
    d50 = colour.CCS_ILLUMINANTS["CIE 1931 2 Degree Standard Observer"]["D50"]
    values = colour.XYZ_to_Lab(colour.sRGB_to_XYZ(RGB, d50, "Bradford"), d50)
    return np.rint(values * [655.35, 256, 256]).astype(int).astype(np.uint16)


def sideways(**options):
    return tiff(np.rot90(whole(RGB)), extratags=[(274, "H", 1, 6)], **options)


LAYOUTS = {
    "16-bit": (lambda: tiff(whole(RGB)), CHART),
    "big-endian BigTIFF": (lambda: tiff(whole(RGB), byteorder=">", bigtiff=True), CHART),
    "lzw": (lambda: tiff(whole(RGB), compression="lzw", predictor=True), CHART),
    "tiles": (lambda: tiff(whole(RGB), tile=(32, 32), compression="zlib"), CHART),
    "planes": (lambda: planar(whole(RGB)), CHART),
    "8-bit planes": (lambda: planar(EIGHT), EIGHT_LIGHT),
    "8-bit lzw planes": (lambda: planar(EIGHT, compression="lzw"), EIGHT_LIGHT),
    "sideways": (sideways, CHART),
    "sideways lzw": (lambda: sideways(compression="lzw"), CHART),
    "32-bit": (lambda: tiff(np.rint(RGB * (2**32 - 1)).astype(np.uint32)), CHART),
    "signed": (lambda: tiff(whole(RGB, 15).astype(np.int16)), CHART),
    "half float": (lambda: tiff(RGB.astype(np.float16)), CHART),
    "float": (lambda: tiff(RGB.astype(np.float32), compression="zlib", predictor=True), CHART),
    "linear float": (lambda: tiff(CHART.astype(np.float32), iccprofile=profile_of(curve=b"curv" + bytes(8))), CHART),
    "float to 255": (lambda: grey(255 * GREY), GREY_LIGHT),
    "float to 65535": (lambda: grey(65535 * GREY), GREY_LIGHT),
    "12-bit": (lambda: grey(whole(GREY, 12), bitspersample=12), GREY_LIGHT),
    "white is zero": (lambda: grey(whole(1 - GREY), photometric="miniswhite"), GREY_LIGHT),
    "8-bit white is zero": (lambda: grey(255 - EIGHT[..., 1], photometric="miniswhite"), EIGHT_LIGHT[..., [1, 1, 1]]),
    "grey and alpha": (lambda: grey(whole(np.dstack([GREY, OPAQUE])), extrasamples=["unassalpha"]), GREY_LIGHT),
    "alpha": (lambda: tiff(whole(np.dstack([RGB, OPAQUE / 2])), extrasamples=["unassalpha"]), HALF_WHITE),
    "premultiplied": (lambda: tiff(whole(np.dstack([RGB, OPAQUE]) / 2), extrasamples=["assocalpha"]), HALF_WHITE),
    "a scanner's infrared": (lambda: tiff(whole(np.dstack([RGB, 0 * OPAQUE])), extrasamples=["unspecified"]), CHART),
    "lab": (lambda: tiff(lab(), photometric="cielab"), CHART),
    "cmyk": (lambda: tiff(whole(np.dstack([1 - EIGHT / 255, 0 * OPAQUE])), photometric="separated"), EIGHT_LIGHT),
    "webp": (lambda: tiff(EIGHT, compression="webp", compressionargs={"lossless": True}), EIGHT_LIGHT),
    "jpeg xl": (lambda: tiff(EIGHT, compression="jpegxl", compressionargs={"lossless": True}), EIGHT_LIGHT),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(layout):
    make, light = LAYOUTS[layout]
    assert_chart(make(), light)


def test_uncompressed_ycbcr():
    image = Image.fromarray(EIGHT).convert("YCbCr")
    assert_chart(tiff(np.asarray(image), photometric="ycbcr", subsampling=(1, 1)), light_of(image.convert("RGB")))


def test_without_the_extra_a_file_is_read_right_or_the_extra_is_named(tmp_path):
    for layout, (make, _) in LAYOUTS.items():
        (tmp_path / layout).write_bytes(make())
    program = """
import pathlib, sys
sys.modules["imagecodecs"] = None
import numpy
from lightforensics import PhotoError
from lightforensics.maths import srgb
from lightforensics.photos.decoding import Decoder
for path in sorted(pathlib.Path().iterdir()):
    try:
        pixels, linear = Decoder(path.read_bytes()).decode(1)
        numpy.save(path, srgb.LINEAR[pixels] if linear is None else linear)
    except PhotoError as error:
        print(path, error, sep=": ")
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True, text=True)
    refused = dict(line.split(": ", 1) for line in done.stdout.splitlines())
    assert set(refused) == {"webp", "jpeg xl"}
    assert all("pip install imagecodecs" in reason for reason in refused.values())
    for layout in LAYOUTS.keys() - refused.keys():
        np.testing.assert_allclose(np.load(tmp_path / f"{layout}.npy"), LAYOUTS[layout][1], rtol=0.01, err_msg=layout)


@pytest.mark.parametrize(("values", "light"), [(EIGHT, EIGHT_LIGHT), (whole(RGB), CHART)], ids=["8-bit", "16-bit"])
def test_a_thumbnail_before_the_picture_is_passed_over(values, light):
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(EIGHT[::4, ::4], photometric="rgb", subfiletype=1)
        writer.write(values, photometric="rgb")
    assert_chart(file.getvalue(), light)
    picture = Decoder(file.getvalue())
    assert (picture.frame, picture.frames) == (1, 1)


@pytest.mark.parametrize("layout", ["16-bit", "lzw", "tiles", "planes", "webp"])
def test_a_cut_file_is_an_error(layout):
    with pytest.raises(PhotoError, match="cut short"):
        light_of(LAYOUTS[layout][0]()[:-40])


def test_a_layout_that_is_not_read_is_not_called_damaged():
    with pytest.raises(PhotoError, match="we don't read this kind of TIFF"):
        light_of(grey(GREY.astype(np.complex64)))
