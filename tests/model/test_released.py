"""What users stored with earlier releases opens whole, and means what it meant. See tests/released/README.md."""

import io
import json
import tarfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from lightforensics import Model, Result, Settings, check
from lightforensics.evidence.verdict import judge
from lightforensics.faces.head import head
from lightforensics.faces.person import Person
from lightforensics.faces.skin import sample_skin
from lightforensics.lighting import registry
from lightforensics.output.text.writers import writer

import trial_kind
from support import ROOT

RELEASE = ROOT / "tests" / "released" / "0.1.0"


def lines(name):
    return [json.loads(line) for line in (RELEASE / name).read_text().splitlines()]


each_score = pytest.mark.parametrize("then", lines("scores.jsonl"), ids=lambda x: f"{x['model']}-{x['method']}")


@pytest.fixture(scope="module", params=["as released", "with one more kind"])
def models(request):
    with pytest.MonkeyPatch.context() as patch, tarfile.open(RELEASE / "models.tar.xz") as archive:
        if request.param == "with one more kind":
            patch.setitem(registry.KINDS, "sides", trial_kind.KIND)
        yield {member.name: Model.from_bytes(archive.extractfile(member).read()) for member in archive}


@each_score
def test_a_stored_model_gives_the_same_scores_for_the_same_landmarks(models, then):
    """This pins all that a model relies on in the release: the head, the grid, the inputs, the metric, the verdict."""
    model, pixels = models[then["model"]], np.asarray(Image.open(RELEASE / "photos" / then["photo"]))
    faces = np.array(lines("landmarks.json")[0][then["photo"]])
    people = [Person(sample_skin(pixels, points, head().fit(points))) for points in faces]
    terms = model.terms(Settings(then["method"]))
    now = judge(model.measure(people), model.metrics, model.calibrations[terms.method], terms.threshold)
    assert (terms.model, terms.threshold) == (then["sha256"], then["threshold"])
    np.testing.assert_allclose([now.log10_lr, *now.face_ratios], [then["log10_lr"], *then["faces"]], atol=0.01)
    np.testing.assert_allclose(now.distances[np.triu_indices(len(faces), 1)], then["distances"], atol=0.01)


@each_score
def test_a_stored_model_gives_about_the_same_ratio_with_todays_face_finder(models, then):
    result = check(RELEASE / "photos" / then["photo"], model=models[then["model"]], method=then["method"])
    assert result.log10_lr == pytest.approx(then["log10_lr"], abs=0.25)


def test_a_stored_model_is_whole_after_saving_in_todays_format(models):
    photo = RELEASE / "photos" / "mixed-44.jpg"
    for old in models.values():
        new = Model.from_bytes(replace(old).data)
        assert (new.methods, new.history) == (old.methods, old.history)
        assert check(photo, model=new).faces == check(photo, model=old).faces


def assert_holds(now, then):
    """Everything in `then` is in `now`, which may have more fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv.records.jsonl"])
def test_stored_records_open_whole(name):
    stored = lines(name)
    assert len(stored) == 4
    assert_holds([json.loads(Result.from_record(record).line()) for record in stored], stored)


def test_a_stored_journal_gives_its_csv_again():
    write = writer("csv", text := io.StringIO(), brief=True)
    for record in lines("results.csv.records.jsonl"):
        write(Result.from_record(record))
    assert text.getvalue() == (RELEASE / "results.csv").read_text("utf-8-sig")
