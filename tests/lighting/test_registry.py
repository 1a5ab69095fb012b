"""A new kind of evidence takes one module and one line in the registry."""

from dataclasses import replace

import numpy as np
import pytest

from lightforensics import Model, Settings, check
from lightforensics.evidence.metric import Metric
from lightforensics.examination.examine import examine
from lightforensics.faces.person import Person
from lightforensics.lighting import registry
from lightforensics.output.documents import documents
from lightforensics.output.filing import Filing, Reports

import trial_kind
from support import SPLICED


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setitem(registry.KINDS, "sides", trial_kind.KIND)
    base = Model.load()
    weights = np.array([[1.0, 0, 0]])
    calibration = replace(base.calibrations["combined"], kinds=("sides",), weights=weights, biases=np.zeros(1))
    parts = {
        "estimators": trial_kind.Sides(),
        "metrics": Metric.direct(np.array([[30.0]])),
        "calibrations": calibration,
    }
    return Model.from_bytes(
        replace(base, **{name: getattr(base, name) | {"sides": x} for name, x in parts.items()}).data
    )


def test_it_scores_one_face_alone(model, spliced):
    own, pasted = (check(spliced, model=model, method="sides", region=(x, 0, 320, 560)) for x in (320, 640))
    assert (len(own.faces), own.verdict, list(own.contributions)) == (1, "consistent", ["sides"])
    assert pasted.flagged == [1]


def test_a_face_that_lacks_it_is_listed_with_the_reason(model, spliced):
    result = check(spliced, model=model, method="sides", region=(0, 0, 1280, 322))
    assert {face.reason for face in result.faces} == {None, "the shoulders are out of the picture"}
    assert result.assessed


def test_a_report_shows_it(model):
    examination = examine(SPLICED, "a.jpg", model, model.terms(Settings("sides")))
    (page,) = documents(examination, model, "a.jpg", Filing(Reports("out"), single=True)).values()
    assert b"Side against the shoulders" in page


def test_a_pasted_head_keeps_its_face_and_takes_its_hosts_body(model):
    seen = examine(SPLICED, None, model, model.terms(Settings()))
    host, donor = (Person.seen(seen.photo.light, face.landmarks, face.skin, model.views) for face in seen.faces[:2])
    pasted = donor.recoloured(np.float32(0.5)).pasted_onto(host)
    np.testing.assert_allclose(pasted.views[trial_kind.FACE].light, donor.views[trial_kind.FACE].light / 2)
    assert pasted.views[trial_kind.BODY] is host.views[trial_kind.BODY]
