"""The parts of `training/` that need no PyTorch."""

import importlib
import sys
from functools import partial

import numpy as np
import pytest

from training.__main__ import promote
from training.workspace import Workspace, key


def test_a_key_follows_data_and_settings(tmp_path):
    (file := tmp_path / "labels").write_text("one")
    before = key(file, tmp_path, {"steps": 5})
    assert key(file, tmp_path, {"steps": 5}) == before != key(file, tmp_path, {"steps": 6})
    file.write_text("two")
    changed = key(file, tmp_path, {"steps": 5})
    (tmp_path / "another.jpg").touch()
    assert len({before, changed, key(file, tmp_path, {"steps": 5})}) == 3


def test_a_key_follows_constants_in_the_code_but_not_comments(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def key_of(name, text):
        (tmp_path / f"{name}.py").write_text(f"{text}\ndef main(): pass\n")
        importlib.invalidate_caches()
        module = importlib.import_module(name)
        module.__name__ = "recipe"
        monkeypatch.setitem(sys.modules, name, module)
        return key(module.main)

    assert (
        key_of("first", "RATE = 1") == key_of("second", '"""Words."""\nRATE = 1  # why') != key_of("third", "RATE = 2")
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_rows_are_made_in_order_and_go_on_after_an_interruption(tmp_path, jobs):
    def interrupted(chunk):
        if chunk == 2:
            raise KeyboardInterrupt
        return np.array([-1 - chunk], np.int64)

    with pytest.raises(KeyboardInterrupt):
        Workspace(tmp_path, tmp_path).rows(place := tmp_path / "rows", interrupted, 5)
    file = Workspace(tmp_path, tmp_path, jobs).rows(place, partial(np.array, dtype=np.int64), 5)
    assert np.fromfile(file, np.int64).tolist() == [-1, -2, 2, 3, 4]


def test_only_the_named_candidates_are_promoted(tmp_path, capsys):
    candidates, models = tmp_path / "candidates", tmp_path / "models"
    for folder, text in ((candidates, "new"), (models, "old")):
        folder.mkdir()
        for name in ("a.onnx", "b.onnx"):
            (folder / name).write_text(text)
    promote(candidates, ["a.onnx"], models)
    promote(candidates, [], models)
    assert [(models / name).read_text() for name in ("a.onnx", "b.onnx")] == ["new", "old"]
    assert capsys.readouterr().out == "b.onnx\n"
