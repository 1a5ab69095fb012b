import csv
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import lightforensics
from lightforensics.batch import discovery
from lightforensics.lighting.registry import KINDS, methods

from support import COMMAND, CONSISTENT, PASTED_FACE, SAMPLES, SPLICED, copies, records, run

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and special files")
PORTRAIT = SAMPLES / "faces" / "azimuth+00_elevation+05.jpg"


@pytest.mark.parametrize("method", [method for method in methods() if method != "colour"])
def test_the_samples(method):
    assert run("check", "--method", method, CONSISTENT).returncode == 0
    done = run("check", "--method", method, SPLICED)
    assert done.returncode == 1
    assert "face 3 is lit differently from faces 1, 2 and 4" in done.stdout


def test_colour_alone_misses_the_sample_splice():
    """A known miss: that the donor's lamp is a little warmer is not enough."""
    assert [record["verdict"] for record in records("--method", "colour", CONSISTENT, SPLICED)] == ["consistent"] * 2


def test_the_samples_true_lights_are_recovered(spliced_result):
    for face in spliced_result.faces:
        light = face.lighting["harmonics"]["main_light"]
        truth = (48, 12) if face.id == PASTED_FACE else (-38, 24)
        np.testing.assert_allclose((light["azimuth"], light["elevation"]), truth, atol=16)


def test_the_record(spliced_result):
    (record,) = records(SPLICED)
    assert record == json.loads(json.dumps(spliced_result.record()))
    assert lightforensics.Result.from_record(record) == spliced_result
    assert record["sha256"] == hashlib.sha256(SPLICED.read_bytes()).hexdigest()
    assert record["model"] == hashlib.sha256((SAMPLES.parent / "models" / "default.lfm").read_bytes()).hexdigest()
    assert (record["method"], record["version"]) == ("combined", lightforensics.__version__)
    assert record["log10_lr"] > record["threshold"] >= 0
    assert set(record["contributions"]) == set(record["faces"][0]["lighting"]) == set(KINDS)
    assert sorted(face["box"] for face in record["faces"]) == [face["box"] for face in record["faces"]]
    assert [pair["light_angle"] > 50 for pair in record["pairs"]] == [
        PASTED_FACE in pair["faces"] for pair in record["pairs"]
    ]


def test_the_api_takes_a_path_bytes_an_image_or_an_array_from_any_thread(spliced, spliced_result):
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(lightforensics.check, [str(SPLICED), SPLICED.read_bytes(), spliced, np.asarray(spliced)])
    assert [result.faces for result in results] == [spliced_result.faces] * 4
    with pytest.raises(lightforensics.PhotoError, match="uint8"):
        lightforensics.check(np.zeros((9, 9, 3)))


def test_a_batch_goes_on_after_a_bad_file():
    results = lightforensics.Batch([SPLICED, "missing.jpg", CONSISTENT])
    assert [result.verdict for result in results] == ["inconsistent", "error", "consistent"]


def test_headlines_give_the_coverage():
    expected = "no lighting difference between faces 1, 3 and 4; face 2 not examined"
    table = run("check", "--ignore-face", 2, CONSISTENT).stdout
    assert expected in table
    assert "does not prove a photo authentic" in table
    (row,) = csv.DictReader(io.StringIO(run("check", "--ignore-face", 2, "--format", "csv", CONSISTENT).stdout))
    assert row["headline"] == expected


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([PORTRAIT], 3),
        ([PORTRAIT, CONSISTENT], 0),
        (["missing.jpg", CONSISTENT], 2),
        (["missing.jpg", SPLICED], 1),
        ([], 2),
        (["--method", "seams", SPLICED], 2),
        (["--false-alarm-rate", "0.0001", SPLICED], 2),
        (["--false-alarm-rate", "nan", SPLICED], 2),
        (["--region", "1,2,3", SPLICED], 2),
        (["--resume", SPLICED], 2),
    ],
)
def test_exit_codes(arguments, code):
    assert run("check", *arguments).returncode == code


@posix
@pytest.mark.parametrize("style", ["table", "jsonl", "csv"])
def test_a_closed_pipe_and_a_full_disk(style):
    reader, writer = os.pipe()
    os.close(reader)
    command = [COMMAND, "check", "--format", style, SPLICED]
    closed = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (141, b"")
    with open("/dev/full", "wb") as device:  # noqa: PTH123
        full = subprocess.run(command, stdout=device, stderr=subprocess.PIPE)
    assert (full.returncode, full.stderr) == (2, b"lightforensics: error: no space left on device\n")


def test_help_imports_no_numeric_library():
    imported = run("check", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.split("|")[-1].strip() for line in imported.splitlines()}
    assert "click" in modules
    assert not modules & {"numpy", "scipy", "cv2", "dlib", "PIL"}


def test_shell_completion():
    asked = {"_LIGHTFORENSICS_COMPLETE": "bash_complete", "COMP_WORDS": "lightforensics cal", "COMP_CWORD": "1"}
    assert "calibrate" in run(env=os.environ | asked).stdout


def test_results_are_the_same_for_any_number_of_jobs(tmp_path, spliced):
    for number in range(9):
        spliced.resize((700 + 70 * (number * 5 % 9), 420)).save(tmp_path / f"{number}.jpg")
    one, three = (run("check", "--format", "jsonl", "--jobs", jobs, tmp_path).stdout for jobs in (1, 3))
    assert one == three
    assert [json.loads(line)["path"] for line in one.splitlines()] == [str(tmp_path / f"{n}.jpg") for n in range(9)]


@posix
def test_a_seized_disk(tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("deep/no-extension", "UPPER.JPG", "wrong.png"):
        shutil.copy(CONSISTENT, tmp_path / name)
    Image.new("RGB", (16, 16)).save(tmp_path / "favicon.ico")
    (tmp_path / "._UPPER.JPG").write_bytes(b"\0\5\x16\7")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "link.jpg").symlink_to(SPLICED)
    os.mkfifo(tmp_path / "pipe.jpg")
    done = run("check", "--list-skipped", ".", cwd=tmp_path)
    assert done.returncode == 2
    assert (
        "0 flagged; fewer than 1 expected if none were spliced. 3 consistent, 0 not assessable, 1 failed, 6 skipped"
        in done.stderr
    )
    assert "skipped ./link.jpg: a link" in done.stderr
    assert [record["path"] for record in records("--follow-links", "--only-flagged", ".", cwd=tmp_path)] == [
        "./link.jpg"
    ]
    assert [x["path"] for x in records("--include", "*.jpg", "--exclude", "e*", ".", cwd=tmp_path)] == ["./UPPER.JPG"]
    assert "not a file" in records(tmp_path / "pipe.jpg")[0]["reason"]


def test_a_folder_that_cannot_be_listed_gives_an_error_record(tmp_path, monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(discovery.os, "scandir", refuse)
    (result,) = lightforensics.Batch(tmp_path)
    monkeypatch.undo()
    assert (result.verdict, result.reason) == ("error", "can't list the folder: permission denied")


@posix
def test_any_file_name_stays_text(tmp_path):
    names = [
        "=cmd|'x'.jpg",
        "[red]a :smile: b.jpg",
        "new\nline.jpg",
        "\x1b[2Jwipe.jpg",
        "写真.jpg",
        os.fsdecode(b"\xff.jpg"),
        "-dash.jpg",
    ]
    for name in names:
        shutil.copy(PORTRAIT, tmp_path / name)
    listed = {"input": b"".join(os.fsencode(name) + b"\0" for name in names), "cwd": tmp_path}
    assert [record["path"] for record in records("-", **listed)] == names
    shown = [
        "=cmd|'x'.jpg",
        "[red]a :smile: b.jpg",
        r"new\nline.jpg",
        r"\x1b[2Jwipe.jpg",
        "写真.jpg",
        r"\xff.jpg",
        "-dash.jpg",
    ]
    assert run("check", "-", **listed).stdout.splitlines()[::2] == shown
    rows = csv.DictReader(io.StringIO(run("check", "--format", "csv", "-", **listed).stdout))
    assert [row["path"] for row in rows] == ["'" + shown[0], *shown[1:-1], "'-dash.jpg"]


def test_a_list_of_lines_from_windows(tmp_path):
    paths = copies(tmp_path, 2)
    listed = "".join(f"{path}\r\n" for path in [*paths, paths[0]]).encode()
    assert [record["path"] for record in records("-", input=listed)] == list(map(str, paths))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_as_editors_save_them(encoding):
    assert discovery.listed_paths("b/é.jpg\r\nc.png\r\n".encode(encoding)) == ["b/é.jpg", "c.png"]


@pytest.mark.parametrize(
    "data", [SPLICED.read_bytes(), "b/c.jpg\n".encode("utf-16-le"), b"PK\3\4\0\0/\0"], ids=["photo", "wide", "zip"]
)
def test_what_is_not_a_list_is_refused(data):
    with pytest.raises(lightforensics.LightForensicsError, match="list of paths"):
        discovery.listed_paths(data)


def test_a_named_file_is_tried_even_if_its_folder_skipped_it(tmp_path):
    (tmp_path / "notes").write_text("text")
    found = discovery.discover([tmp_path, tmp_path / "notes"])
    assert (len(found.inputs), found.skipped) == (1, [])
