"""Nothing that a user or an earlier run has made is lost without --force, and an input not even then."""

import json
import os
import shutil

import cv2
import pytest

import lightforensics
from lightforensics.core import shipped

from support import CONSISTENT, SAMPLES, SPLICED, run

MARK = '"reason": "kept"'


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def check(*arguments, **options):
    return run("check", "-j1", *arguments, **options)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run on relative paths. Its good records are marked, so that one which is made again shows."""
    case = tmp_path_factory.mktemp("finished")
    (case / "photos" / "deep").mkdir(parents=True)
    for name, source in {"a.jpg": CONSISTENT, "b.jpg": SPLICED, "deep/a.jpg": CONSISTENT}.items():
        shutil.copy(source, case / "photos" / name)
    (case / "photos" / "empty.jpg").touch()
    assert check("photos", "-o", "out.csv", "--report", "report", cwd=case).returncode == 1
    lines = (case / "out.csv.records.jsonl").read_text().splitlines(keepends=True)
    (case / "out.jsonl").write_text("".join(line.replace('"reason": null', MARK, 1) for line in lines))
    return case


@pytest.fixture
def case(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "case")


@pytest.mark.parametrize("option", ["--force", "--resume"])
def test_a_second_run_on_one_output_is_refused(tmp_path, option):
    first = iter(lightforensics.Batch([CONSISTENT, SPLICED], output=tmp_path / "out.jsonl"))
    next(first)
    second = check(SPLICED, "-o", "out.jsonl", option, cwd=tmp_path)
    assert second.returncode == 2
    assert "another run is writing out.jsonl" in second.stderr
    list(first)
    assert [record["verdict"] for record in read(tmp_path / "out.jsonl")] == ["consistent", "inconsistent"]
    assert [path.name for path in tmp_path.iterdir()] == ["out.jsonl"]


def test_a_run_that_ended_meanwhile_is_not_overwritten(tmp_path):
    late = lightforensics.Batch([CONSISTENT], output=tmp_path / "out.jsonl")
    (tmp_path / "out.jsonl").write_text("theirs")
    with pytest.raises(lightforensics.LightForensicsError, match="exists"):
        list(late)
    assert (tmp_path / "out.jsonl").read_text() == "theirs"


@pytest.mark.parametrize("paths", [["photos"], ["photos/a.jpg", "photos/b.jpg"]])
def test_resuming_with_the_disk_unplugged_keeps_the_records(case, paths):
    before = (case / "out.jsonl").read_text()
    (case / "photos").rename(case / "unplugged")
    done = check(*paths, "-o", "out.jsonl", "--resume", "--report", "new", cwd=case)
    assert "can't be read now" in done.stderr or done.returncode == 2
    assert (case / "out.jsonl").read_text().count(MARK) == 3
    (case / "unplugged").rename(case / "photos")
    check("photos", "-o", "out.jsonl", "--resume", cwd=case)
    assert (case / "out.jsonl").read_text() == before


@pytest.mark.parametrize(("directory", "folder"), [("..", "case/photos"), ("photos", "."), ("report", "../photos")])
def test_resuming_from_another_directory_and_back(case, directory, folder):
    shutil.copy(SPLICED, case / "photos" / "deep" / "a.jpg")
    for where, given in ((case / directory, folder), (case, "photos")):
        check(given, "-o", case / "out.jsonl", "--resume", cwd=where)
        records = read(case / "out.jsonl")
        assert [record["path"] for record in records] == [
            given + f"/{name}".replace("/", os.sep) for name in ("a.jpg", "b.jpg", "deep/a.jpg", "empty.jpg")
        ]
        assert [record["reason"] for record in records] == ["kept", "kept", None, "the file is empty"]


def test_a_copy_of_a_photo_does_not_take_over_its_record(case):
    shutil.copytree(case / "photos", case / "backup" / "photos")
    check("backup/photos/a.jpg", "-o", "out.jsonl", "--resume", cwd=case)
    assert [record["reason"] for record in read(case / "out.jsonl")][:4] == [None, "kept", "kept", "kept"]


def test_other_photos_with_the_same_names_do_not_replace_records(case, tmp_path):
    before = (case / "out.jsonl").read_text()
    (tmp_path / "photos").mkdir()
    shutil.copy(SPLICED, tmp_path / "photos" / "a.jpg")
    done = check("photos", "-o", case / "out.jsonl", "--resume", cwd=tmp_path)
    assert (done.returncode, (case / "out.jsonl").read_text()) == (2, before)
    assert "Resume from the directory where it began" in done.stderr


def test_records_from_other_libraries_are_not_resumed(case):
    text = (case / "out.jsonl").read_text()
    (case / "out.jsonl").write_text(text.replace(f'"opencv": "{cv2.__version__}"', '"opencv": "3.0"'))
    done = check("photos", "-o", "out.jsonl", "--resume", cwd=case)
    assert done.returncode == 2
    assert f"another version of opencv: 3.0, not {cv2.__version__}" in done.stderr


def test_an_edited_csv_is_replaced_only_by_force(case):
    written = (case / "out.csv").read_bytes()
    assert check("photos", "-o", "out.csv", "--resume", cwd=case).returncode == 1
    (case / "out.csv").write_bytes(written + b"my note\n")
    done = check("photos", "-o", "out.csv", "--resume", cwd=case)
    assert (done.returncode, (case / "out.csv").read_bytes()) == (2, written + b"my note\n")
    assert "out.csv was edited" in done.stderr
    assert check("photos", "-o", "out.csv", "--resume", "--force", cwd=case).returncode == 1
    assert (case / "out.csv").read_bytes() == written


def test_a_csv_that_is_edited_during_the_run_stays(case):
    results = iter(lightforensics.Batch([CONSISTENT], output=case / "out.csv", resume=True))
    next(results)
    (case / "out.csv").write_text("my note")
    with pytest.raises(lightforensics.LightForensicsError, match="was edited"):
        list(results)
    assert (case / "out.csv").read_text() == "my note"


@pytest.mark.parametrize(("pattern", "code"), [("b-*.html", 1), ("b-*.jpg", 1), ("index.html", 2)])
def test_an_edited_report_is_replaced_only_by_force(case, pattern, code):
    (edited,) = (case / "report").glob(pattern)
    edited.write_bytes(edited.read_bytes() + b"my note")
    done = check("photos", "--report", "report", cwd=case)
    assert done.returncode == code
    assert edited.read_bytes().endswith(b"my note")
    assert done.stderr.count("was edited") == 1
    check("photos", "--report", "report", "--force", cwd=case)
    assert b"my note" not in edited.read_bytes()


def test_no_pictures_refuses_a_folder_with_a_page_that_has_them(tmp_path):
    for options in (["--no-pictures"], ["--no-pictures"], []):
        assert check(SPLICED, "--report", tmp_path, *options).returncode == 1
    done = check(CONSISTENT, "--report", tmp_path, "--no-pictures")
    assert done.returncode == 2
    assert "holds pictures from an earlier run" in done.stderr


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("check photo.png --model m.lfm -o m.lfm", "m.lfm"),
        ("check photo.png --model m.lfm -o link", "m.lfm"),
        ("check photo.png --model x.csv.records.jsonl -o x.csv", "x.csv.records.jsonl"),
        ("check faces -o faces/damaged.jpg", "faces/damaged.jpg"),
        ("check photo.png faces/index.html --report faces", "faces/index.html"),
        ("check - -o list", "list"),
        ("train faces -o faces/damaged.jpg", "faces/damaged.jpg"),
        ("train-daylight labels.csv -o labels.csv", "labels.csv"),
        ("calibrate faces -o faces/damaged.jpg", "faces/damaged.jpg"),
        ("calibrate faces --model m.lfm -o link", "m.lfm"),
        ("model m.png --plot m.png", "m.png"),
        ("evaluate labels.csv --plot photo.png", "photo.png"),
        ("evaluate labels.csv --model m.png --plot m.png", "m.png"),
    ],
)
def test_no_input_is_ever_an_output(tmp_path, command, victim):
    (tmp_path / "faces").mkdir()
    shutil.copy(CONSISTENT, tmp_path / "photo.png")
    shutil.copy(shipped.LIGHTING, tmp_path / "m.lfm")
    for name in ("link", "m.png", "x.csv.records.jsonl"):
        os.link(tmp_path / "m.lfm", tmp_path / name)
    texts = {"labels.csv": "path,label\nphoto.png,authentic\n", "list": "photo.png\n"}
    for name, text in (texts | {"faces/damaged.jpg": "?", "faces/index.html": "?"}).items():
        (tmp_path / name).write_text(text)
    before = (tmp_path / victim).read_bytes()
    with (tmp_path / "list").open() as listed:
        done = run(*command.split(), "--force", cwd=tmp_path, stdin=listed)
    assert (done.returncode, (tmp_path / victim).read_bytes()) == (2, before)
    assert "is this command's input" in done.stderr


def test_the_api_protects_its_inputs_too(tmp_path):
    model = shutil.copy(shipped.LIGHTING, tmp_path)
    with pytest.raises(lightforensics.LightForensicsError, match="input"):
        lightforensics.Batch(SPLICED, model=model, output=model, force=True)


def test_a_new_model_is_not_saved_over_what_it_was_made_from(tmp_path):
    (damaged := tmp_path / "damaged.jpg").write_text("?")
    built = lightforensics.train([SAMPLES / "faces", damaged], jobs=1)
    with pytest.raises(lightforensics.LightForensicsError, match="input"):
        built.model.save(damaged, force=True)
    assert damaged.read_text() == "?"
