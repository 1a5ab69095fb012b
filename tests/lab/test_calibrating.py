import json

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

import lightforensics
from lightforensics import Model
from lightforensics.core.errors import DataError, SettingsError
from lightforensics.lighting.registry import methods

from support import CONSISTENT, SPLICED, records, relit, run

PHOTOS = 104
SIDE = 192  # of the square in which one person stands


@pytest.fixture(scope="module")
def heads():
    """Four people under one lamp, each with the face in the middle of a square."""
    with Image.open(CONSISTENT) as group:
        squares = [(x - 170, y - 170, x + 170, y + 170) for x, y in ((190, 235), (485, 205), (790, 250), (1105, 215))]
        return [np.asarray(group.crop(square).resize((SIDE, SIDE))) for square in squares]


def scene(heads, seed, variety=1.0):
    """Two of the people, in a place of their own, under a light that they share. `variety` is that of the light."""
    rng, x = np.random.default_rng(seed), np.linspace(-1, 1, SIDE)
    slope, rise = variety * rng.normal(0, 1.6, 2)
    tint = np.exp(variety * rng.normal(0, 0.15, 3))
    oval = np.clip(8 * (1 - np.hypot(x / 0.5, x[:, None] / 0.62)), 0, 1)[..., None]
    people = []
    for person in rng.choice(len(heads), 2, replace=False):
        place = cv2.resize(rng.uniform(20, 235, (12, 12, 1)) * rng.uniform(0.8, 1, 3), (SIDE, SIDE))
        light = 0.5 * tint * np.exp((slope + rng.normal(0, 0.1)) * x + rise * x[:, None])[..., None]
        people.append(oval * relit(heads[person], light) + (1 - oval) * place)
    return Image.fromarray(np.hstack(people).astype(np.uint8))


@pytest.fixture(scope="module")
def lab(trained, tmp_path_factory, heads):
    folder = tmp_path_factory.mktemp("lab")
    for number in range(PHOTOS):
        scene(heads, number).save(folder / f"{number}.jpg", quality=90)
    ImageOps.mirror(scene(heads, 0)).resize((320, 160)).save(folder / "copy.jpg")
    done = run(
        "calibrate", folder, "--no-panels", "--model", trained[0], "--output", output := folder.parent / "lab.lfm"
    )
    assert done.returncode == 0, done.stderr
    return folder, output, done


def test_calibrating_a_trained_model_on_a_labs_photos(lab):
    folder, output, done = lab
    model = Model.load(output)
    assert f"copy.jpg: a near-copy of {folder / '0.jpg'}" in done.stderr
    assert model.methods == methods()
    assert [step["command"] for step in model.history] == ["train", "calibrate"]
    assert model.history[-1]["photos"] == PHOTOS
    assert folder.name.encode() not in model.data
    verdicts = [
        record["verdict"] for record in records("--model", output, "--no-panels", "--include", "[0-9]*", folder)
    ]
    assert verdicts.count("inconsistent") <= 1 < PHOTOS - 2 < verdicts.count("consistent")
    with pytest.raises(SettingsError):
        lightforensics.check(SPLICED, model=model, false_alarm_rate=0.01)


def test_evaluate_leaves_out_the_calibration_photos(lab, heads, tmp_path):
    folder, output, _ = lab
    Image.fromarray(relit(scene(heads, 7).crop((30, 20, 370, 180)), np.array([1.2, 1, 0.6]))).save(tmp_path / "7.png")
    scene(heads, PHOTOS).save(tmp_path / "new.jpg")
    known = [str(folder / "3.jpg"), str(tmp_path / "7.png")]
    labels = tmp_path / "labels.csv"
    labels.write_text("path,label\n" + "".join(f"{path},authentic\n" for path in known))
    with pytest.raises(DataError, match="was calibrated on every one"):
        lightforensics.evaluate(labels, model=output)
    labels.write_text(f"{labels.read_text()}new.jpg,authentic\n{SPLICED},spliced\n")
    figures = json.loads(run("evaluate", labels, "--model", output, "--format", "json").stdout)
    assert (figures["left_out"], figures["overall"]["authentic"], figures["overall"]["spliced"]) == (known, 1, 1)
    said = run("evaluate", labels, "--model", output).stdout
    assert "Left out: 2 " in said
    assert known[1] in said


def test_few_photos_saved_many_times_are_refused(heads):
    saved = [
        image.resize((round(2 * SIDE * scale), round(SIDE * scale)))
        for image in (scene(heads, number) for number in range(5))
        for scale in np.linspace(0.8, 1.3, 21)
    ]
    with pytest.raises(DataError, match=r"105 photos .* leaves 5, and at least 100"):
        lightforensics.calibrate(saved, panels=False)
    with pytest.raises(DataError, match=r"1 photos have two or more usable faces, and at least 100"):
        lightforensics.calibrate([CONSISTENT])
    with pytest.raises(DataError, match="fewer than two usable faces in one photo"):
        lightforensics.calibrate(saved[:1])  # portraits side by side are a collage


def test_photos_under_one_light_are_refused(heads, monkeypatch):
    monkeypatch.setattr("lightforensics.lab.forgers.SWAPS", 100)
    with pytest.raises(DataError, match="under other light"):
        lightforensics.calibrate((scene(heads, n, 0) for n in range(PHOTOS)), panels=False)
