"""One photo, saved in every ordinary way, gives one result; a broken file gives an error."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from photos.picture_files import assert_same, heic, light_of, mixed, mixed_result, png, saved
from PIL import Image

from lightforensics import PhotoError, check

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


SAVERS = {
    "progressive": lambda x: saved(x, "JPEG", quality=90, progressive=True),
    "cmyk": lambda x: saved(x.convert("CMYK"), "JPEG", quality=90),
    "broken exif": lambda x: saved(x, "JPEG", quality=90, exif=b"Exif\0\0II*\0\xff\xff\xff\x7fjunk"),
    "broken profile": lambda x: saved(x, "JPEG", quality=90, icc_profile=b"junk"),
    "trailing video": lambda x: saved(x, "JPEG", quality=90) + b"\0\0\0\x18ftypmp42" * 99,
    "palette": lambda x: saved(x.quantize(), "PNG"),
    "alpha": lambda x: saved(x.convert("RGBA"), "PNG"),
    "16-bit png": lambda x: png(np.asarray(x).astype(np.uint16) * 257),
    "tiff": lambda x: saved(x, "TIFF", compression="tiff_lzw"),
    "lab": lambda x: saved(x.convert("LAB"), "TIFF"),
    "webp": lambda x: saved(x, "WEBP", quality=90),
    "avif": lambda x: saved(x, "AVIF", quality=85, speed=9),
    "bmp": lambda x: saved(x, "BMP"),
    "gif": lambda x: saved(x, "GIF"),
    "heic": heic,
    "jpeg 2000": lambda x: saved(x, "JPEG2000", quality_layers=[8]),
    "long history": lambda x: png(np.asarray(x), zTXt=b"XML:com.adobe.xmp\0\0" + zlib.compress(b"edit " * 10**6)),
}


def test_the_photo_that_is_compared_has_a_middling_ratio():
    assert mixed_result().assessed
    assert not mixed_result().capped


@pytest.mark.parametrize("way", SAVERS)
def test_every_format(way):
    picture = mixed().quantize().convert("RGB") if way in ("palette", "gif") else None  # 256 colours change the light
    assert_same(SAVERS[way](picture or mixed()), picture)


@pytest.mark.parametrize("kind", ["PNG", "PPM", "TIFF"])
def test_sixteen_bit_grey_is_not_clipped(spliced, kind):
    grey = spliced.convert("L")
    assert check(saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), kind)).faces == check(grey).faces


@pytest.mark.parametrize(
    ("kind", "tag"), [*(("JPEG", tag) for tag in STORED), ("PNG", 6), ("TIFF", 6), ("WEBP", 8), ("AVIF", 6)]
)
def test_every_orientation(kind, tag):
    (exif := Image.Exif())[0x0112] = tag
    options = {} if kind == "TIFF" else {"quality": 90, "speed": 9}
    assert assert_same(saved(mixed().transpose(STORED[tag]), kind, exif=exif, **options)).picture.turned == 0


@pytest.mark.parametrize("way", ["png", "heic"])
def test_a_deep_file_is_turned_once(way):
    (exif := Image.Exif())[0x0112] = 6
    upright = np.kron([[200, 100, 50], [25, 150, 250]], np.ones((32, 32))).astype(np.uint8)
    deep = np.rot90(np.dstack([upright] * 3)).astype(np.uint16) * 257
    data = png(deep, eXIf=exif.tobytes()[6:]) if way == "png" else heic(deep, exif=exif.tobytes(), quality=-1)
    np.testing.assert_allclose(light_of(data), light_of(Image.fromarray(upright)), rtol=0.03)


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_camera_sized_copy(kind):
    assert_same(saved(mixed().resize((5120, 2240), Image.Resampling.BICUBIC), kind), zoom=4)


@pytest.mark.parametrize("kind", ["MPO", "TIFF", "GIF"])
def test_the_record_says_which_frame_was_examined(kind):
    first = mixed().quantize().convert("RGB") if kind == "GIF" else mixed().copy()
    options = {"quality": 90} if kind == "MPO" else {}
    result = assert_same(saved(first, kind, save_all=True, append_images=[first.rotate(180)], **options), first)
    assert (result.picture.frame, result.picture.frames) == (1, 2)


@pytest.mark.parametrize("way", [way for way in SAVERS if way != "trailing video"])
def test_a_truncated_file_is_an_error(spliced, way):
    data = SAVERS[way](spliced.reduce(2))
    with pytest.raises(PhotoError, match="cut short"):
        check(data[: len(data) * 3 // 4])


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
