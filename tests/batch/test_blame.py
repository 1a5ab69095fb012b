"""A broken installation stops the run, a bug is named as ours, and neither is put down to a photo."""

import json
import os
import shutil
import subprocess

import pytest

from lightforensics.core import shipped

from support import COMMAND, CONSISTENT, SAMPLES, SPLICED

CHECK = ["check", "-j1", "--format", "jsonl", CONSISTENT, SPLICED]
TRAIN = ["train", "-j1", SAMPLES / "faces"]
BUG = "import lightforensics.{module} as module\ndef broken(*_): return 1 / 0\nmodule.{function} = broken"


@pytest.fixture
def run_with(tmp_path):
    """The command, with `files` first on the import path of it and its workers."""

    def run(files, *arguments, **variables):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        environment = os.environ | {"PYTHONPATH": str(tmp_path)} | variables
        return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, env=environment, cwd=tmp_path)

    return run


@pytest.mark.parametrize(
    ("library", "text", "words"),
    [
        ("dlib", "raise ImportError('libX.so is missing')", "install lightforensics again: ImportError: libX.so"),
        ("dlib", "raise OSError('not a valid DLL')", "not a valid DLL"),
        ("dlib", "import os; os.write(2, b'no AVX here'); os._exit(9)", "died as it started (status 9): no AVX here"),
        ("click", "raise ImportError('no click')", "the installation is broken: no click"),
    ],
)
def test_a_broken_library_stops_the_run(run_with, library, text, words):
    done = run_with({f"{library}.py": text}, *CHECK)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr


def damaged_models(folder, name, fault):
    shutil.copytree(shipped.FOLDER, folder)
    if fault == "missing":
        (folder / name).unlink()
    else:
        os.truncate(folder / name, 100)
    return str(folder)


@pytest.mark.parametrize(
    ("command", "name", "fault"),
    [
        (CHECK, shipped.LIGHTING.name, "cut"),
        (CHECK, shipped.LANDMARKS.name, "cut"),
        (CHECK, shipped.DETECTOR.name, "missing"),
        (CHECK, shipped.HEAD.name, "cut"),
        (CHECK, shipped.PROPOSALS.name, "cut"),
        (CHECK, shipped.VERIFIER.name, "missing"),
        ([*CHECK[:-2], SPLICED, "--report", "report"], shipped.ACCURACY.name, "cut"),
        (TRAIN, shipped.REFERENCE.name, "cut"),
        (TRAIN, shipped.LANDMARKS.name, "missing"),
    ],
)
def test_a_broken_shipped_file_stops_the_run(run_with, tmp_path, command, name, fault):
    done = run_with({}, *command, LIGHTFORENSICS_MODELS=damaged_models(tmp_path / "models", name, fault))
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert "the installation is broken" in line
    assert name in line


@pytest.mark.parametrize("verbose", [[], ["--verbose"]])
def test_a_bug_in_a_worker_is_ours(run_with, verbose):
    bug = BUG.format(module="examination.examine", function="examine")
    done = run_with({"sitecustomize.py": bug}, *CHECK, *verbose)
    reasons = [json.loads(line)["reason"] for line in done.stdout.splitlines()]
    assert done.returncode == 2
    assert ["ZeroDivisionError" in reason and "a bug in lightforensics" in reason for reason in reasons] == [True] * 2
    assert ("in broken" in done.stderr) == bool(verbose)


@pytest.mark.parametrize("arguments", [["model"], ["model", "--verbose"], ["--verbose", "model"]])
def test_a_bug_in_the_main_process_is_ours(run_with, arguments):
    bug = BUG.format(module="output.text.model_summary", function="describe")
    done = run_with({"sitecustomize.py": bug}, *arguments)
    assert done.returncode == 2
    assert "a bug in lightforensics" in done.stderr
    assert ("in broken" in done.stderr) == ("--verbose" in arguments)


def test_a_page_that_cannot_be_drawn_leaves_the_record_good(run_with, tmp_path):
    bug = BUG.format(module="output.documents", function="documents")
    done = run_with({"sitecustomize.py": bug}, *CHECK[:-1], "--report", "report")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (2, "consistent")
    assert "can't draw the report" in done.stderr
    assert "Wrote" not in done.stderr
    assert not list((tmp_path / "report").iterdir())
