import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from lightforensics import Model
from lightforensics.core.errors import ModelError

from support import SPLICED, run


def rewritten(changes):
    with (
        zipfile.ZipFile(io.BytesIO(replace(Model.load()).data)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name, data in ({name: old.read(name) for name in old.namelist()} | changes).items():
            new.writestr(name, data)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (SPLICED.read_bytes, "not a lightforensics model"),
        (lambda: npy(np.zeros(3)), "not a lightforensics model"),
        (lambda: Model.load().data[:-5000], "damaged"),
        (lambda: Model.load().data[:9000] + b"!!!!" + Model.load().data[9004:], "damaged"),
        (lambda: rewritten({"metrics/colour/axes.npy": npy(np.zeros((3, 3)))}), "damaged"),
        (lambda: rewritten({"metrics/colour/mean.npy": npy(np.array([print], object))}), "damaged"),
        (lambda: rewritten({"fingerprints/faces.npy": npy(np.array([2]))}), "damaged"),
        (
            lambda: rewritten({"header.json": json.dumps({"signature": "lightforensics model", "format": 99})}),
            "upgrade",
        ),
        (lambda: rewritten({"padding": bytes(70_000_000)}), "unpacks to more"),
    ],
)
def test_a_bad_model_file_gets_a_clear_error(tmp_path, make, words):
    (path := tmp_path / "model.lfm").write_bytes(make())
    with pytest.raises(ModelError, match=words):
        Model.load(path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda model: {"calibrations": {}},
        lambda model: {
            "metrics": model.metrics | {"colour": replace(model.metrics["colour"], mean=np.full(8, np.nan))}
        },
        lambda model: {"history": [{"command": print}]},
        lambda model: {"history": [{"notes": "x" * 70_000_000}]},
    ],
    ids=["uncalibrated", "not finite", "not JSON", "too large"],
)
def test_a_model_that_could_not_be_loaded_is_not_saved(tmp_path, spoil):
    with pytest.raises(ModelError, match="not written"):
        replace(Model.load(), **spoil(Model.load())).save(tmp_path / "model.lfm")
    assert not list(tmp_path.iterdir())


def test_a_file_names_each_calibrations_kinds_and_each_networks_inputs():
    with np.load(io.BytesIO(replace(Model.load()).data)) as members:
        assert members["calibrations/learned/kinds"].tolist() == ["learned", "learned_detail", "learned_colour"]
        assert members["estimators/learned_colour/inputs"].tolist() == ["halves", "turns", "tint"]


def test_evidence_from_a_later_release_asks_for_an_upgrade():
    model = Model.load()
    with pytest.raises(ModelError, match=r"lacks \(shadows\): upgrade"):
        Model.from_bytes(replace(model, estimators=model.estimators | {"shadows": model.eigenfaces}).data)


def test_model_describes_and_draws(tmp_path):
    done = run("model", "--plot", tmp_path / "model.png")
    assert Model.load().sha256 in done.stdout
    with Image.open(tmp_path / "model.png") as picture:
        assert picture.format == "PNG"
