"""However a file declares its colour, and however deep it is, the light that was stored comes back."""

import struct
import sys
import zlib

import colour
import cv2
import imagecodecs
import numpy as np
import pytest
from photos.picture_files import (
    CHART,
    as_pq,
    as_srgb,
    assert_chart,
    assert_same,
    assert_same_light,
    assert_same_result,
    heic,
    in_space,
    light_of,
    mixed,
    mixed_light,
    png,
    profile_of,
    saved,
    tiff,
    whole,
)
from PIL import ExifTags, Image

from lightforensics import PhotoError
from lightforensics.maths import srgb
from lightforensics.photos.decoding import Decoder
from lightforensics.photos.photo import Photo

PQ = bytes([9, 16, 0, 1])
BT2020 = "ITU-R BT.2020"


def as_hlg(light):
    with np.errstate(invalid="ignore"):  # it works out both branches of the curve for every value
        return colour.models.eotf_inverse_BT2100_HLG(203 * in_space(light, BT2020))


SPACES = {  # primaries, transfer, and the way to stored values
    "sRGB": (1, 13, as_srgb),
    "PQ": (9, 16, as_pq),
    "HLG": (9, 18, as_hlg),
    "P3": (12, 13, lambda light: as_srgb(in_space(light, "Display P3"))),
    "BT.2020": (9, 14, lambda light: colour.models.oetf_BT2020(in_space(light, BT2020))),
}


def avif(values, primaries, transfer, bits):
    return imagecodecs.avif_encode(
        values, 100, bitspersample=bits, primaries=primaries, transfer=transfer, matrix=0, speed=10
    )


def nclx(primaries, transfer):
    return {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 0, "chroma": 444}


def test_a_pq_photo_gives_the_result_of_its_twin():
    assert_same(png(whole(as_pq(mixed_light())), cICP=PQ))


@pytest.mark.parametrize(
    "misread", [None, bytes([1, 16, 0, 1]), bytes([9, 18, 0, 1])], ids=["as sRGB", "wrong primaries", "wrong curve"]
)
def test_the_comparison_notices_a_wrongly_decoded_hdr_photo(misread):
    data = png(whole(as_pq(mixed_light())), **({"cICP": misread} if misread else {}))
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        assert_same_light(data)
    with pytest.raises(AssertionError, match=r"temperature|direction"):
        assert_same_result(data)


@pytest.mark.parametrize("space", SPACES)
def test_code_points_in_png_avif_and_heic(space):
    primaries, transfer, encoded = SPACES[space]
    cicp = bytes([primaries, transfer, 0, 1])
    assert_chart(png(whole(encoded(CHART)), cICP=cicp), within=0.005)
    ten_bits = whole(encoded(CHART), 10)
    rounded = light_of(png(whole(ten_bits / 1023), cICP=cicp))
    assert_chart(avif(ten_bits, primaries, transfer, 10), rounded, 0.002)
    assert_chart(heic(ten_bits << 6, quality=-1, **nclx(primaries, transfer)), rounded, 0.002)


@pytest.mark.parametrize("space", ["P3", "BT.2020"])
def test_code_points_on_eight_bits(space):
    primaries, transfer, encoded = SPACES[space]
    bright = CHART[:, 64:]
    assert_chart(avif(whole(encoded(bright), 8), primaries, transfer, 8), bright, 0.03)
    assert_chart(heic(whole(encoded(bright), 8), quality=-1, **nclx(primaries, transfer)), bright, 0.03)


def test_deep_avif_where_opencv_cannot_read_it(monkeypatch):
    data, bright = avif(whole(as_pq(CHART), 12), 9, 16, 12), CHART[:, 64:]
    shallow = avif(whole(as_pq(bright), 12), 9, 16, 12)
    monkeypatch.setattr(cv2, "imdecodemulti", lambda *_, **__: (False, ()))
    assert_chart(data, within=0.015)
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    assert_chart(shallow, bright, 0.08)


def test_narrow_range_in_png():
    assert_chart(png(whole((16 + 219 * as_srgb(CHART)) / 255), cICP=bytes([1, 13, 0, 0])))


def test_an_unknown_colour_space_is_named():
    with pytest.raises(PhotoError, match="primaries 1, transfer 9"):
        light_of(png(whole(CHART), cICP=bytes([1, 9, 0, 1])))


def gama(gamma):
    return struct.pack(">I", round(100_000 * gamma))


def chrm(space):
    known = colour.RGB_COLOURSPACES[space]
    return np.rint(100_000 * np.r_[known.whitepoint, known.primaries.ravel()]).astype(">u4").tobytes()


@pytest.mark.parametrize(("space", "gamma"), [("sRGB", 1), ("Adobe RGB (1998)", 2.2), ("ProPhoto RGB", 1.8)])
def test_gamma_and_chromaticities_in_png(space, gamma):
    assert_chart(
        png(whole(in_space(CHART, space) ** (1 / gamma)), gAMA=gama(1 / gamma), cHRM=chrm(space)), within=0.015
    )


@pytest.mark.parametrize(
    "chunks",
    [
        {"gAMA": gama(0.45455), "cHRM": chrm("sRGB")},
        {"sRGB": b"\0", "gAMA": gama(1)},
        {"cICP": bytes([1, 1, 0, 1]), "gAMA": gama(1)},
        {"iCCP": b"a\0\0" + zlib.compress(profile_of()), "gAMA": gama(1)},
        {"cICP": bytes([1, 13, 0, 1]), "iCCP": b"a\0\0" + zlib.compress(profile_of(BT2020))},
        {"gAMA": gama(0), "cHRM": bytes(32)},
    ],
    ids=["stand-in", "sRGB first", "video frame", "profile first", "cICP first", "nonsense"],
)
def test_png_chunks_that_leave_it_srgb(chunks):
    pixels = srgb.encode(CHART)
    np.testing.assert_array_equal(light_of(png(pixels, **chunks)), srgb.LINEAR[pixels])


def exif_with(space, index):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: space, ExifTags.IFD.Interop: {1: index}}
    return exif


def test_adobe_rgb_by_exif():
    adobe = Image.fromarray(whole(in_space(mixed_light(), "Adobe RGB (1998)").clip(0) ** (256 / 563), 8))
    assert_same(saved(adobe, "JPEG", quality=92, exif=exif_with(0xFFFF, "R03")))
    assert_same_light(saved(adobe, "JPEG", quality=92, exif=exif_with(2, "R98")))
    assert_same_light(saved(mixed(), "JPEG", quality=92, exif=exif_with(0xFFFF, "R98")))
    assert_same_light(saved(mixed(), "JPEG", quality=92, exif=exif_with(0xFFFF, "R03"), icc_profile=profile_of()))


@pytest.mark.parametrize("space", ["Display P3", "Adobe RGB (1998)"])
def test_wide_gamut_profiles_are_applied(space):
    wide = Image.fromarray(srgb.encode(in_space(mixed_light(), space)))
    assert_same(saved(wide, "TIFF", icc_profile=profile_of(space)))
    with pytest.raises(AssertionError):
        assert_same_light(wide)


CURVES = {
    "parametric": (None, as_srgb),
    "linear": (b"curv" + bytes(8), lambda light: light),
    "gamma": (b"curv" + struct.pack(">4xIH2x", 1, 461), lambda light: light ** (256 / 461)),
    "parametric gamma": (b"para" + struct.pack(">4xH2xi", 0, 2 * 65536), np.sqrt),
    "table": (b"curv" + struct.pack(">4xI", 256) + whole(np.linspace(0, 1, 256) ** 2).astype(">u2").tobytes(), np.sqrt),
}


@pytest.mark.parametrize("curve", CURVES)
def test_deep_files_keep_their_depth_through_a_profile(curve):
    tag, encoded = CURVES[curve]
    profile, values = profile_of("ProPhoto RGB", tag), whole(encoded(in_space(CHART, "ProPhoto RGB")))
    assert_chart(png(values, iCCP=b"a\0\0" + zlib.compress(profile)), within=0.02)
    assert_chart(tiff(values, iccprofile=profile), within=0.02)


def test_a_deep_heic_with_a_profile():
    values = whole(as_srgb(in_space(CHART, "Display P3")), 10) << 6
    assert_chart(heic(values, quality=-1, icc_profile=profile_of("Display P3"), **nclx(2, 2)), within=0.04)


def test_an_hdr_profile_is_read_by_its_code_points():
    profile = profile_of(curve=b"cicp" + bytes(4) + PQ).replace(b"bTRC", b"cicp")
    assert_chart(tiff(whole(as_pq(CHART)), iccprofile=profile))


def test_eight_bits_would_not_hold_the_chart():
    with pytest.raises(AssertionError):
        assert_chart(png(srgb.encode(CHART)), within=0.04)


def test_other_deep_formats():
    assert_chart(b"P6\n# by a scanner\n96 48\n4095\n" + whole(as_srgb(CHART), 12).astype(">u2").tobytes())
    assert_chart(
        imagecodecs.jpeg2k_encode(
            whole(as_srgb(CHART), 12), bitspersample=12, colorspace=imagecodecs.JPEG2K.CLRSPC.SRGB
        )
    )


def test_light_above_white_is_exposed_less_and_not_clipped():
    assert_chart(png(whole(as_pq(4 * CHART)), cICP=PQ), CHART / CHART.max())


def test_a_lamp_does_not_darken_the_picture_without_end():
    light = CHART.copy()
    light[:4] = 40
    assert_chart(png(whole(as_pq(light)), cICP=PQ), CHART * 203 / 1000)


def test_transparent_parts_of_an_hdr_picture_are_white():
    values = np.dstack([whole(as_pq(CHART)), np.full(CHART.shape[:2], 65535, np.uint16)])
    values[:16, :, 3] = 0
    assert_chart(png(values, cICP=PQ), np.vstack([np.ones_like(CHART[:16]), CHART[16:]]))


def test_light_is_cut_reduced_and_turned_with_the_pixels():
    light = np.random.default_rng(0).random((41, 63, 3))
    photo = Photo.of(Decoder(png(whole(light), gAMA=gama(1))), (10, 4, 30, 20), 2).turn(90)
    means = light[4:24, 10:40].reshape(10, 2, 15, 2, 3).mean((1, 3))
    for seen, expected in ((photo, means), (photo.finer(), light[4:24, 10:40])):
        assert (seen.light.dtype, seen.pixels.dtype) == (np.float32, np.uint8)
        np.testing.assert_allclose(seen.light, np.rot90(expected, -1), atol=1e-4)
        np.testing.assert_array_equal(seen.pixels, srgb.encode(seen.light))
