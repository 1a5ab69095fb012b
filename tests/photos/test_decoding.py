"""One photo, saved in every ordinary way, gives one result; a broken file gives an error."""

import io
import struct
import subprocess
import sys
import zlib

import colour
import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from lightforensics import PhotoError, check
from lightforensics.maths import srgb

from support import SPLICED, records

T = Image.Transpose
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def assert_same(result, clean, zoom=1, palette=False):
    """A palette of 256 colours changes the picture itself, enough to move the distances a little more."""
    assert (result.verdict, result.flagged) == (clean.verdict, clean.flagged)
    np.testing.assert_allclose(np.array([x.box for x in result.faces]) / zoom, [x.box for x in clean.faces], atol=6)
    assert result.log10_lr == pytest.approx(clean.log10_lr, abs=0.4)
    distances = ([pair.distance for pair in x.pairs] for x in (result, clean))
    np.testing.assert_allclose(*distances, atol=0.6 if palette else 0.35)


def heic(image):
    pillow_heif.from_pillow(image).save(file := io.BytesIO(), quality=80)
    return file.getvalue()


SAVERS = {
    "progressive": lambda x: saved(x, "JPEG", progressive=True),
    "cmyk": lambda x: saved(x.convert("CMYK"), "JPEG", quality=90),
    "broken exif": lambda x: saved(x, "JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\x7fjunk"),
    "broken profile": lambda x: saved(x, "JPEG", icc_profile=b"junk"),
    "trailing video": lambda x: saved(x, "JPEG") + b"\0\0\0\x18ftypmp42" * 99,
    "palette": lambda x: saved(x.quantize(), "PNG"),
    "alpha": lambda x: saved(x.convert("RGBA"), "PNG"),
    "16-bit png": lambda x: cv2.imencode(".png", np.asarray(x)[..., ::-1].astype(np.uint16) * 257)[1].tobytes(),
    "tiff": lambda x: saved(x, "TIFF", compression="tiff_lzw"),
    "lab": lambda x: saved(x.convert("LAB"), "TIFF"),
    "webp": lambda x: saved(x, "WEBP", quality=90),
    "avif": lambda x: saved(x, "AVIF", quality=85, speed=9),
    "bmp": lambda x: saved(x, "BMP"),
    "gif": lambda x: saved(x, "GIF"),
    "heic": heic,
}


@pytest.mark.parametrize("way", SAVERS)
def test_every_format(spliced, spliced_result, way):
    assert_same(check(SAVERS[way](spliced)), spliced_result, palette=way in ("palette", "gif"))


@pytest.mark.parametrize("kind", ["PNG", "PPM", "TIFF"])
def test_sixteen_bit_grey_is_not_clipped(spliced, kind):
    grey = spliced.convert("L")
    assert check(saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), kind)).faces == check(grey).faces


@pytest.mark.parametrize(
    ("kind", "tag"), [*(("JPEG", tag) for tag in STORED), ("PNG", 6), ("TIFF", 6), ("WEBP", 8), ("AVIF", 6)]
)
def test_every_orientation(spliced, spliced_result, kind, tag):
    (exif := Image.Exif())[0x0112] = tag
    options = {} if kind == "TIFF" else {"quality": 90, "speed": 9}
    result = check(saved(spliced.transpose(STORED[tag]), kind, exif=exif, **options))
    assert result.picture.turned == 0
    assert_same(result, spliced_result)


def profile_with(matrix):
    """The sRGB profile with other primaries."""
    data = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    places = [struct.unpack_from(">I", data, data.index(tag) + 4)[0] + 8 for tag in (b"rXYZ", b"gXYZ", b"bXYZ")]
    primaries = np.array([struct.unpack_from(">3i", data, place) for place in places]).T @ matrix
    for place, primary in zip(places, primaries.T.round().astype(int), strict=True):
        struct.pack_into(">3i", data, place, *primary)
    return bytes(data)


@pytest.mark.parametrize("space", ["Display P3", "Adobe RGB (1998)"])
def test_wide_gamut_profiles_are_applied(spliced, spliced_result, space):
    to_srgb = colour.matrix_RGB_to_RGB(space, "sRGB")
    wide = Image.fromarray(srgb.encode(srgb.LINEAR[np.asarray(spliced)] @ np.linalg.inv(to_srgb).T))

    def error(result):
        pairs = zip(result.faces, spliced_result.faces, strict=True)
        return max(abs(np.subtract(a.lighting["colour"]["rgb"], b.lighting["colour"]["rgb"])).max() for a, b in pairs)

    assert error(check(saved(wide, "PNG", icc_profile=profile_with(to_srgb)))) < 0.02 < error(check(wide))


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_camera_sized_copy(spliced, spliced_result, kind):
    assert_same(check(saved(spliced.resize((5120, 2240), Image.Resampling.BICUBIC), kind)), spliced_result, 4)


@pytest.mark.parametrize("kind", ["MPO", "TIFF", "GIF"])
def test_the_record_says_which_frame_was_examined(spliced, spliced_result, kind):
    result = check(saved(spliced, kind, save_all=True, append_images=[spliced.rotate(180)]))
    assert (result.picture.frame, result.picture.frames) == (1, 2)
    assert_same(result, spliced_result, palette=kind == "GIF")


@pytest.mark.parametrize("way", ["progressive", "broken exif", "alpha", "tiff", "webp", "avif", "bmp", "gif", "heic"])
def test_a_truncated_file_is_an_error(spliced, way):
    data = SAVERS[way](spliced.reduce(2))
    with pytest.raises(PhotoError, match="cut short"):
        check(data[: len(data) * 3 // 4])


@pytest.mark.parametrize("ending", [bytes(200000), b"\xff\xd9"], ids=["zeros", "end marker"])
@pytest.mark.parametrize("share", [0.2, 0.4, 0.9])
def test_a_cut_jpeg_that_was_patched_up_is_an_error(ending, share):
    data = SPLICED.read_bytes()
    with pytest.raises(PhotoError, match="cut short"):
        check(data[: int(share * len(data))] + ending)


def test_a_grey_border_is_not_a_cut(spliced):
    framed = Image.new("RGB", (1400, 700), (128, 128, 128))
    framed.paste(spliced, (0, 0))
    assert check(saved(framed, "JPEG")).verdict == "inconsistent"


@pytest.mark.parametrize("seed", range(40))
def test_random_damage_gives_a_result_or_a_clear_error(spliced, seed):
    rng = np.random.default_rng(seed)
    data = np.frombuffer(saved(spliced.reduce(16), ["JPEG", "PNG", "TIFF", "WEBP", "GIF"][seed % 5]), np.uint8).copy()
    data[rng.integers(min(len(data), 700), size=4)] = rng.integers(256, size=4)
    try:
        assert check(data.tobytes()).verdict == "not_assessable"
    except PhotoError as error:
        assert "damaged" in str(error) or "not a JPEG" in str(error) or "limit" in str(error)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 3), (16, 16, 4), (47, 49, 3)])
def test_icons_and_slivers_have_no_faces(shape):
    assert check(np.zeros(shape, np.uint8)).verdict == "not_assessable"


def test_camera_raw_is_not_judged_by_its_preview(tmp_path, spliced):
    spliced.save(tmp_path / "a.NEF", "TIFF")
    spliced.save(tmp_path / "b.tif", tiffinfo={50706: b"\1\4\0\0"})
    assert [record["reason"] for record in records(tmp_path)] == [
        "this is a camera raw file: export it as JPEG or TIFF first"
    ] * 2


def test_heic_without_the_extra_says_what_to_install(spliced, monkeypatch):
    data = heic(spliced.reduce(8))
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(PhotoError, match="pip install pillow-heif"):
        check(data)


def test_postscript_is_never_opened():
    with pytest.raises(PhotoError, match="not a JPEG"):
        check(b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 10 10\n")


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
def test_limits_hold_under_a_memory_cap(tmp_path, spliced):
    import resource

    for name, side in (("a.png", 16000), ("b.png", 60000)):
        data = bytearray(saved(Image.new("RGB", (1, 1)), "PNG"))
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        (tmp_path / name).write_bytes(data)
    with (tmp_path / "c.jpg").open("wb") as file:
        file.truncate(3_000_000_000)
    make = "from PIL import Image; import sys; Image.open(sys.argv[1]).resize((21400, 9362), 0).save(sys.argv[2])"
    subprocess.run([sys.executable, "-c", make, SPLICED, tmp_path / "d.jpg"], check=True)
    *refused, phone = records(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)))
    assert ["the limit is" in record["reason"] for record in refused] == [True] * 3
    assert [face["flagged"] for face in phone["faces"]] == [False, False, True, False]
