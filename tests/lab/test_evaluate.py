import json
import re
import shutil
from dataclasses import replace
from unicodedata import normalize

import pytest
from PIL import Image

from lightforensics import Model, evaluate
from lightforensics.core.errors import DataError
from lightforensics.evidence.error_rates import Label
from lightforensics.lab.labels import read_labels
from lightforensics.model.fingerprints import Fingerprints

from support import CONSISTENT, SAMPLES, SPLICED, run


@pytest.fixture
def folder(tmp_path):
    for name, source in {"a": CONSISTENT, "b": SPLICED, "c": SPLICED, "é": next((SAMPLES / "faces").iterdir())}.items():
        shutil.copy(source, tmp_path / f"{name}.jpg")
    return tmp_path


def test_the_command(folder):
    (labels := folder / "labels.csv").write_text(
        "path,label,group\na.jpg,authentic,x\nb.jpg,spliced,x\nc.jpg,authentic,[y]\né.jpg,spliced,[y]\n", "utf-8"
    )
    figures = json.loads(run("evaluate", labels, "--format", "json", "--plot", folder / "plot.png").stdout)
    assert [figures["overall"][name]["value"] for name in ("assessed", "detected", "false_alarms", "auc")] == [
        0.75,
        0.5,
        0.5,
        0.625,
    ]
    assert [group["false_alarms"]["value"] for group in figures["groups"].values()] == [1, 0]
    with Image.open(folder / "plot.png") as picture:
        assert picture.format == "PNG"
    assert figures["overall"]["detected_among_assessed"]["value"] == 1
    among_all, among_assessed = run("evaluate", labels).stdout.split("that were assessed")
    assert "[y]" in among_all
    assert re.search(r"all +100% +50.0%", among_assessed)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("path,label\r\na.jpg,authentic\r\né.jpg,spliced\r\n", "utf-8-sig"),
        ("Study 12;\n\n Label ;PATH\nAuthentic ;a.jpg\n;\nSPLICED;é.jpg\n", "utf-8"),
        ('\tpath\tlabel\t\n\t"a.jpg"\tauthentic\t\n\t.\\é.jpg\tspliced\t\n', "utf-16"),
    ],
)
def test_labels_as_spreadsheets_save_them(folder, text, encoding):
    (labels := folder / "labels.csv").write_text(text, encoding, newline="")
    assert read_labels(labels) == (
        [Label(str(folder / "a.jpg"), False, ""), Label(str(folder / "é.jpg"), True, "")],
        None,
    )


@pytest.mark.parametrize(("stored", "listed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_names_match_in_either_normal_form(tmp_path, stored, listed):
    photo = tmp_path / normalize(listed, "año") / normalize(stored, "niño.jpg")
    photo.parent.mkdir()
    photo.touch()
    (labels := tmp_path / "labels.csv").write_text(
        normalize(listed, "path,label,group\naño/niño.jpg,spliced,São"), "utf-8"
    )
    (label,), _ = read_labels(labels)
    assert photo.samefile(label.path)
    assert label.group == "São"


def test_a_code_page_is_never_assumed_in_silence(folder):
    (labels := folder / "labels.csv").write_text("path,label,group\né.jpg,authentic,São Paulo\n", "cp1252")
    figures = json.loads(run("evaluate", labels, "--format", "json").stdout)
    assert list(figures["groups"]) == ["São Paulo"]
    assert "read as Windows-1252" in figures["notes"][0]
    labels.write_text("path,label\nМосква.jpg,authentic\n", "cp1251")
    with pytest.raises(DataError, match=r"row 2: .* read as Windows-1252"):
        read_labels(labels)


def test_a_model_that_does_not_know_its_photos_says_so(folder):
    replace(Model.load(), fingerprints=Fingerprints.joined()).save(model := folder / "old.lfm")
    (labels := folder / "labels.csv").write_text("path,label\na.jpg,authentic\n")
    assert "doesn't know its calibration photos" in run("evaluate", labels, "--model", model).stdout
    assert evaluate(labels, model=model).left_out is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file,class\na.jpg,authentic", "columns path and label"),
        ("path,label\na.jpg,authentic\nb.jpg,fake", "row 3: the label is 'fake'"),
        ("path,label\n\nz.jpg,spliced", "row 3: there is no file 'z.jpg'"),
        ("path,label\na.jpg,spliced\n./a.jpg,authentic", "row 3 repeats the photo of row 2"),
        ("path,label\n", "no photos"),
    ],
)
def test_a_mistake_in_the_labels_is_named(folder, text, words):
    (labels := folder / "labels.csv").write_text(text)
    with pytest.raises(DataError, match=words):
        read_labels(labels)
