import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
import skimage.data
from PIL import Image

import lightforensics
from lightforensics import Model
from lightforensics.core.errors import DataError
from lightforensics.lab.reference import reference
from lightforensics.lab.spectra import read_spectra
from lightforensics.lighting.illuminant import WAVELENGTHS
from lightforensics.model.fingerprints import Fingerprints

from support import CONSISTENT, SAMPLES, SPLICED, detect, records, relit, run

FACES = sorted((SAMPLES / "faces").iterdir())


def test_a_trained_model_is_usable_at_once(trained):
    path, done = trained
    assert "Variance explained" in done.stdout
    assert Model.load(path).history[0]["faces"] == len(FACES)
    clean, forged = records("--model", path, CONSISTENT, SPLICED)
    assert (clean["method"], clean["verdict"], forged["verdict"]) == ("eigenface", "consistent", "inconsistent")
    assert forged["model"] == Model.load(path).sha256 != Model.load().sha256
    assert forged["threshold"] != records("--method", "eigenface", SPLICED)[0]["threshold"]


def test_an_uncalibrated_method_says_how_to_calibrate(trained):
    done = run("check", "--model", trained[0], "--method", "combined", SPLICED)
    assert done.returncode == 2
    assert "lightforensics calibrate" in done.stderr


def test_a_model_is_replaced_only_by_force(tmp_path):
    (path := tmp_path / "mine.lfm").write_text("precious")
    assert run("train", SAMPLES / "faces", "--output", path).returncode == 2
    assert path.read_text() == "precious"
    assert run("train", SAMPLES / "faces", "--output", path, "--force").returncode == 0
    assert Model.load(path).methods == ["eigenface"]


def past_a_door(frame):
    return relit(frame, (np.arange(frame.shape[1]) < 0.43 * frame.shape[1])[:, None] + 0.001)


def test_frames_too_harsh_for_the_detector_are_used_and_junk_is_named(tmp_path):
    folder = shutil.copytree(SAMPLES / "faces", tmp_path / "faces")
    frame = np.asarray(Image.open(FACES[0]))
    harsh = past_a_door(frame)
    assert not detect(harsh)
    Image.fromarray(harsh).save(folder / "harsh.png")
    Image.fromarray(frame * 0 + 128).save(folder / "blank.png")
    Image.fromarray(skimage.data.brick()).resize(frame.shape[1::-1]).save(folder / "wall.png")
    (folder / "notes.txt").write_text("lights")
    shutil.copy(FACES[0], folder / "frame.jpg.bad")
    done = run("train", folder, "--output", tmp_path / "out.lfm")
    assert Model.load(tmp_path / "out.lfm").history[0]["faces"] == len(FACES) + 1
    for name, reason in (
        ("blank.png", "no face was found"),
        ("wall.png", "no face was found"),
        ("notes.txt", "not a photo"),
        ("frame.jpg.bad", "its name marks it"),
    ):
        assert f"{name}: {reason}" in done.stderr


def strangers(size, hopper):
    """Pictures of a series' size that don't hold its face, most of them as harsh as its worst frames."""
    rng, shape = np.random.default_rng(0), size[::-1]
    for width in (3, 6, 12, 24):
        clouds = cv2.GaussianBlur(rng.normal(size=shape), (0, 0), width)
        yield np.where(clouds > 0.5 * clouds.std(), 220, 8)
        yield 40 + 80 * clouds / clouds.std()
        yield rng.normal(3 * width, width, shape)
    yield np.zeros(shape)
    yield past_a_door(np.asarray(Image.fromarray(hopper).resize(size)))
    yield past_a_door(np.asarray(Image.open(CONSISTENT).crop((645, 70, 945, 420)).resize(size)))


def test_a_frame_takes_its_place_from_a_series_only_if_it_holds_that_face(hopper):
    frames = [Image.open(path) for path in FACES]
    harsh = [past_a_door(np.asarray(frame)) for frame in frames[:3]]
    others = [np.clip(picture, 0, 255).astype(np.uint8) for picture in strangers(frames[0].size, hopper)]
    built = lightforensics.train([*frames, *harsh, *others], jobs=1)
    assert built.model.history[0]["faces"] == len(frames) + len(harsh)
    assert [item.path for item in built.skipped] == [f"image {number}" for number in range(25, 25 + len(others))]


def test_tight_crops_in_memory():
    (face,) = detect(np.asarray(Image.open(SAMPLES / "faces" / "azimuth+00_elevation+05.jpg")))
    inner = slice(17, None)
    (width, left), (height, top) = (
        np.polyfit(reference().crop_landmarks[inner, i], face.landmarks[inner, i], 1) for i in (0, 1)
    )
    crops = [
        Image.open(path).convert("L").resize((84, 96), box=(left, top, left + width, top + height)) for path in FACES
    ]
    built = lightforensics.train(crops)
    assert not built.skipped
    assert built.model.eigenfaces.basis.explained[5] > 0.9


def test_too_few_faces_and_unvarying_light_are_refused():
    with pytest.raises(DataError, match="3 usable faces"):
        lightforensics.train(FACES[:3])
    with pytest.raises(DataError, match="hardly varies"):
        lightforensics.train([relit(Image.open(FACES[4]), gain) for gain in np.linspace(0.4, 1.2, 12)])


def spectra_rows():
    """Daylights that are exact sums of the CIE's two components, at any brightness."""
    rng = np.random.default_rng(0)
    spectra = Model.load().illuminant.daylight.reconstruct(rng.normal(0, 0.8, (30, 2))) * rng.uniform(0.01, 9, (30, 1))
    return [
        ["nm", *(f"sky {n}" for n in range(30))],
        *([str(nm), *map(repr, row.tolist())] for nm, row in zip(WAVELENGTHS, spectra.T, strict=True)),
    ]


def test_train_daylight_recovers_the_span_of_its_spectra(tmp_path):
    rows = "\r\n".join(";".join(row).replace(".", ",") for row in spectra_rows())
    (path := tmp_path / "skies.csv").write_text(f"Roof survey\r\n\r\n{rows}\r\n;;;\r\n", "utf-16", newline="")
    done = run("train-daylight", path, "--output", output := tmp_path / "skies.lfm")
    assert "100.00%" in done.stdout
    ours, cie = Model.load(output).illuminant.daylight.components, Model.load().illuminant.daylight.components
    np.testing.assert_allclose(cie @ ours.T @ ours, cie, atol=1e-6)
    assert records("--model", output, CONSISTENT)[0]["method"] == "colour"


@pytest.mark.parametrize(
    ("row", "column", "cell", "words"),
    [
        (5, 3, "n/a", "row 6, sky 2: 'n/a' is not a number"),
        (1, 1, "n/a", "row 2, sky 0"),
        (5, 1, "", "row 6, sky 0: an empty cell"),
        (5, 0, "400", "row 6 repeats"),
        (17, 4, "0", "sky 3 has no light"),
        (1, 0, "405", "must cover"),
    ],
)
def test_a_mistake_in_the_spectra_is_named(tmp_path, row, column, cell, words):
    rows = spectra_rows()
    rows[row][column] = cell
    (path := tmp_path / "skies.csv").write_text("\n".join(map(",".join, rows)))
    with pytest.raises(DataError, match=words):
        lightforensics.train_daylight(path)


def test_a_second_column_of_wavelengths_is_not_a_spectrum(tmp_path):
    (path := tmp_path / "skies.csv").write_text("\n".join(",".join([*row, row[0]]) for row in spectra_rows()))
    with pytest.raises(DataError, match="column 32 repeats the wavelengths"):
        lightforensics.train_daylight(path)
    assert "input, which is never replaced" in run("train-daylight", path, "--output", path, "--force").stderr


@pytest.mark.parametrize("column", [0, 1, 31])
@pytest.mark.parametrize("remarks", [["hazy, then clear."] * 31, ["", "2nd try", "", "?", "7", *[""] * 26]])
def test_a_column_of_remarks_does_no_harm(tmp_path, column, remarks):
    rows = spectra_rows()
    (clean := tmp_path / "clean.csv").write_text("\n".join(map(";".join, rows)))
    for row, remark in zip(rows, ["Remarks", *remarks], strict=True):
        row.insert(column, remark)
    (path := tmp_path / "skies.csv").write_text("\n".join(map(";".join, rows)))
    spectra, expected = read_spectra(path), read_spectra(clean)
    np.testing.assert_array_equal(spectra.values, expected.values)
    assert (spectra.names, spectra.remarks) == (expected.names, ["Remarks"])


def test_a_new_basis_inherits_the_shipped_models_fingerprints(monkeypatch):
    known = Fingerprints(np.ones((2, 2, 32), np.uint8), np.array([2]))
    shipped = replace(Model.load(), fingerprints=known)
    monkeypatch.setattr(Model, "load", lambda: shipped)
    assert lightforensics.train(FACES, jobs=1).model.fingerprints is known
