"""Crashes, hangs, kills and full disks, injected into real runs."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from support import COMMAND, SPLICED, copies, run, wait_for

if sys.platform == "win32":  # a mark would come too late: the parameters name signals that it lacks
    pytest.skip("injects faults with POSIX signals", allow_module_level=True)

PHOTOS = 30


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def under_way(folder, output, *arguments):
    """A run that has stored three records, and its workers, none of which may outlive it."""
    command = [COMMAND, "check", folder, "--output", output, *map(str, arguments)]
    journal = output if output.suffix == ".jsonl" else output.with_name(output.name + ".records.jsonl")
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        wait_for(lambda: journal.exists() and journal.read_bytes().count(b"\n") >= 3)
        workers = psutil.Process(process.pid).children()
        yield process, workers
    wait_for(lambda: not any(map(alive, workers)))


@pytest.fixture
def folder(tmp_path):
    copies(tmp_path / "photos", PHOTOS)
    return tmp_path / "photos"


@pytest.mark.parametrize(("fault", "words"), [(signal.SIGKILL, "killed"), (signal.SIGSTOP, "longer than")])
def test_a_lost_worker_costs_one_record(folder, tmp_path, fault, words):
    with under_way(folder, output := tmp_path / "out.jsonl", "--jobs", 1, "--timeout", 5) as (process, workers):
        wait_for(lambda: workers[0].status() == psutil.STATUS_RUNNING or workers[0].cpu_percent(0.01))
        workers[0].suspend()
        time.sleep(0.3)  # by now it holds a job, even if it was between two
        workers[0].send_signal(fault)
    assert process.returncode == 2
    (failed,) = [record for record in read(output) if record["verdict"] == "error"]
    assert words in failed["reason"]
    assert len(read(output)) == PHOTOS


@pytest.mark.parametrize(("fault", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_resuming_gives_what_an_unbroken_run_gives(folder, tmp_path, fault, code):
    with under_way(folder, output := tmp_path / "out.jsonl") as (process, _):
        (os.killpg if fault == signal.SIGINT else os.kill)(process.pid, fault)
    assert process.returncode == code
    assert len(read(output)) < PHOTOS
    with output.open("a") as file:
        file.write('{"path": "torn')
    shutil.copy(SPLICED, folder / "001.jpg")
    assert run("check", folder, "--output", output, "--resume").returncode == 1
    assert output.read_text() == run("check", folder, "--format", "jsonl").stdout


def test_a_csv_is_resumed_too(folder, tmp_path):
    with under_way(folder, output := tmp_path / "out.csv") as (process, _):
        process.kill()
    assert not output.exists()
    assert run("check", folder, "--output", output, "--resume").returncode == 0
    assert output.read_text("utf-8-sig") == run("check", folder, "--format", "csv").stdout


def test_resuming_examines_nothing_twice_and_loses_nothing(tmp_path):
    first, second = copies(tmp_path / "photos", 2)
    run("check", first, "--output", output := tmp_path / "out.jsonl")
    output.write_text(output.read_text().replace('"reason": null', '"reason": "kept"', 1))
    run("check", second, "--output", output, "--resume")
    run("check", tmp_path / "photos", "--output", output, "--resume")
    assert [record["reason"] for record in read(output)] == ["kept", None]
    run("check", "./photos/", "--output", output, "--resume", cwd=tmp_path)
    assert len(read(output)) == 2


def test_results_are_neither_mixed_nor_overwritten(tmp_path, trained):
    run("check", SPLICED, "--output", output := tmp_path / "out.jsonl")
    before = output.read_bytes()
    for options in (
        [],
        ["--resume", "--method", "colour"],
        ["--resume", "--false-alarm-rate", 0.05],
        ["--resume", "--model", trained[0]],
    ):
        assert run("check", SPLICED, "--output", output, *options).returncode == 2
    assert output.read_bytes() == before


@pytest.mark.parametrize("option", ["--resume", "--force"])
def test_a_photo_is_never_taken_for_the_output(tmp_path, option):
    (photo,) = copies(tmp_path, 1, SPLICED)
    assert run("check", photo, "--output", photo, option).returncode == 2
    assert photo.read_bytes() == SPLICED.read_bytes()


def test_a_full_disk_leaves_whole_records(folder, tmp_path):
    import resource

    output = tmp_path / "out.jsonl"
    done = run(
        "check",
        folder,
        "--output",
        output,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)),
    )
    assert done.returncode == 2
    assert f"can't write {output}" in done.stderr
    assert 0 < len(read(output)) < PHOTOS
