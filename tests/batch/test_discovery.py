"""No picture is passed over in silence, and nothing else is taken for one."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from lightforensics import PhotoError, check
from lightforensics.batch.discovery import Selection, discover

from support import CONSISTENT, records, run

UNREAD = {
    "a.jxl": (b"\xff\x0a\x58\x84", "JPEG XL picture: convert"),
    "b": (b"\0\0\0\x0cJXL \r\n\x87\n", "JPEG XL picture: convert"),
    "c.jpg": (b"8BPS\0\1", "Photoshop document: export"),
    "d.tga": (b"\0\0\2\0", "format that we don't read: export"),
    "e": (bytes(128) + b"DICM", "DICOM picture: export"),
    "f.kdc": (b"II*\0", "camera raw file: export"),
    ".IMG_3.HEIC.icloud": (b"bplist00", "placeholder for a photo: download"),
}
CONTAINERS = {
    "a.mp4": (b"\0\0\0\x18ftypmp42", "ffmpeg"),
    "b": (b"\x1aE\xdf\xa3", "ffmpeg"),
    "c.MTS": (b"\0\0\0\0G@", "ffmpeg"),
    "d.pdf": (b"%PDF-1.7", "pdfimages"),
}


def fill(folder, files):
    for name, (data, _) in files.items():
        (folder / name).write_bytes(data)


def names(items):
    return [Path(item.path).name for item in items]


def test_a_picture_that_we_do_not_read_gets_an_error_record_with_the_remedy(tmp_path):
    fill(tmp_path, UNREAD)
    (tmp_path / ".letter.txt.icloud").write_bytes(b"bplist00")
    reasons = {Path(record["path"]).name: record["reason"] for record in records("-j1", tmp_path)}
    assert reasons.keys() == UNREAD.keys()
    assert [name for name, (_, words) in UNREAD.items() if words not in reasons[name]] == []


def test_a_video_or_pdf_says_how_to_extract_the_picture(tmp_path):
    fill(tmp_path, CONTAINERS)
    found = discover([tmp_path])
    assert found.inputs == []
    for skipped, (name, (_, tool)) in zip(found.skipped, CONTAINERS.items(), strict=True):
        assert tool in skipped.reason
        with pytest.raises(PhotoError, match=tool):
            check(tmp_path / name)


def test_the_side_files_of_a_nas_and_a_mac_are_not_photos(tmp_path):
    for name in ("a.jpg", "@eaDir/a.jpg/SYNOPHOTO_THUMB_XL.jpg", ".@__thumb/s800a.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CONSISTENT, tmp_path / name)
    (tmp_path / ".AppleDouble").mkdir()
    for name in (".AppleDouble/a.jpg", "._a.jpg", "._b.psd"):
        (tmp_path / name).write_bytes(b"\0\5\x16\7")
    done = run("check", "-j1", "--format", "jsonl", tmp_path)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 1)
    assert names(discover([tmp_path / "@eaDir"]).inputs) == ["SYNOPHOTO_THUMB_XL.jpg"]


def test_our_own_picture_is_examined_only_if_named(tmp_path):
    own = tmp_path / "a.lightforensics.jpg"
    own.touch()
    assert discover([tmp_path]).inputs == []
    assert names(discover([tmp_path, own]).inputs) == [own.name]


@pytest.mark.parametrize(("tag", "link"), [(0xA0000003, True), (0x9000001A, False)], ids=["junction", "OneDrive"])
def test_a_junction_is_a_link_but_a_synced_folder_is_not(tmp_path, monkeypatch, tag, link):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "a.jpg").touch()
    lstat = os.lstat

    def as_on_windows(path):
        status = lstat(path)
        return SimpleNamespace(st_mode=status.st_mode, st_reparse_tag=tag) if Path(path).name == "inner" else status

    monkeypatch.setattr(os, "lstat", as_on_windows)
    assert names(discover([tmp_path]).skipped) == (["inner"] if link else [])
    assert names(discover([tmp_path], Selection(follow_links=True)).inputs) == ["a.jpg"]
    assert names(discover([tmp_path / "inner"]).inputs) == ["a.jpg"]
