"""Against a real Dask scheduler and workers, all on 127.0.0.1."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from lightforensics import Model

from support import COMMAND, CONSISTENT, SPLICED, copies, run, wait_for

posix = pytest.mark.skipif(sys.platform == "win32", reason="injects faults with POSIX signals")
PHOTOS = 24


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(role, *options, env=None):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1", "--no-dashboard"]
            local = ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", tmp_path / "scheduler.json"]
            log = tmp_path / f"{len(list(tmp_path.glob('*.log')))}.log"
            process = stack.enter_context(
                subprocess.Popen([*command, *local, *options], stderr=stack.enter_context(log.open("w")), env=env)
            )
            stack.callback(process.kill)
            wait_for(lambda: ("Registered to" if role == "worker" else "dashboard at") in log.read_text())
            return process

        def worker(env=None):
            options = ["--no-nanny", "--nthreads", "1", "--local-directory", tmp_path / "dask"]
            return start("worker", *options, env=env)

        scheduler = start("scheduler", "--port", "0")
        wait_for((tmp_path / "scheduler.json").exists)
        first = worker()
        yield json.loads((tmp_path / "scheduler.json").read_text())["address"], scheduler, first, worker


def test_a_cluster_gives_the_same_records_though_a_worker_is_lost(cluster, tmp_path):
    address, _, first, worker = cluster
    second = worker()
    copies(folder := tmp_path / "photos", 40)
    shutil.copy(SPLICED, folder / "spliced.jpg")
    (folder / "empty.jpg").touch()
    command = [COMMAND, "check", folder, "--format", "jsonl", "--scheduler", address, "--report", tmp_path / "report"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        lines = [process.stdout.readline() for _ in range(4)]
        first.kill()
        lines += process.stdout.readlines()
    assert process.returncode == 1
    assert not psutil.Process(second.pid).children()
    assert "".join(lines) == run("check", folder, "--format", "jsonl").stdout
    assert len(list((tmp_path / "report").glob("spliced-*.html"))) == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("version.VERSION = '9.9'", "version 9.9"),
        ("shipped.LIGHTING = pathlib.Path({other!r})", "another model"),
        ("import cv2; cv2.__version__ = '3.0'", "another version of opencv: 3.0"),
    ],
)
def test_a_worker_with_other_terms_is_refused(cluster, tmp_path, change, words):
    address, _, _, worker = cluster
    shipped = Model.load()
    Model(shipped.estimators, shipped.metrics, shipped.calibrations, []).save(other := tmp_path / "other.lfm")
    (tmp_path / "sitecustomize.py").write_text(
        f"import pathlib\nfrom lightforensics.core import shipped, version\n{change.format(other=str(other))}"
    )
    worker(os.environ | {"PYTHONPATH": str(tmp_path)})
    done = run("check", SPLICED, "--scheduler", address)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"is refused: it has {words}" in done.stderr


@contextmanager
def under_way(address, folder):
    """A run that has printed its first record."""
    copies(folder, PHOTOS)
    command = [COMMAND, "check", folder, "--format", "jsonl", "--scheduler", address, "--timeout", "10"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


@posix
def test_the_work_of_a_stopped_worker_is_redone(cluster, tmp_path):
    address, _, first, worker = cluster
    worker()
    with under_way(address, tmp_path / "photos") as process:
        first.send_signal(signal.SIGSTOP)
        rest, _ = process.communicate(timeout=100)
    assert process.returncode == 0
    assert [json.loads(line)["verdict"] for line in rest.splitlines()] == ["consistent"] * (PHOTOS - 1)


@posix
@pytest.mark.parametrize(
    ("victim", "fault", "words"),
    [
        ("scheduler", "SIGKILL", "was lost, or stopped answering"),
        ("scheduler", "SIGSTOP", "was lost, or stopped answering"),
        ("worker", "SIGSTOP", "no worker that answers"),
    ],
)
def test_a_cluster_that_cannot_go_on_ends_the_run_in_one_line(cluster, tmp_path, victim, fault, words):
    address, scheduler, worker, _ = cluster
    with under_way(address, tmp_path / "photos") as process:
        (scheduler if victim == "scheduler" else worker).send_signal(signal.Signals[fault])
        said = process.communicate(timeout=100)[1].decode()
    assert process.returncode == 2
    assert words in said
    assert said.count("\n") == 1, said


@posix
def test_a_scheduler_that_is_stopped_from_the_start_is_not_waited_for(cluster):
    address, scheduler, _, _ = cluster
    scheduler.send_signal(signal.SIGSTOP)
    done = run("check", SPLICED, "--scheduler", address)
    assert done.returncode == 2
    assert "can't reach a Dask scheduler" in done.stderr


@posix
def test_one_interrupt_ends_a_run_whose_scheduler_is_stopped(cluster, tmp_path):
    address, scheduler, _, _ = cluster
    with under_way(address, tmp_path / "photos") as process:
        scheduler.send_signal(signal.SIGSTOP)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=100)[1]
    assert (process.returncode, said) == (130, b"lightforensics: interrupted\n")


def test_a_killed_client_leaves_no_process(cluster, tmp_path):
    address, _, worker, _ = cluster
    with under_way(address, tmp_path / "photos"):
        assert psutil.Process(worker.pid).children()
    wait_for(lambda: not psutil.Process(worker.pid).children())


def test_a_large_photo_draws_no_warning(cluster, tmp_path):
    (photo := tmp_path / "large.jpg").write_bytes(CONSISTENT.read_bytes() + bytes(18_000_000))
    done = run("check", photo, "--scheduler", cluster[0])
    assert (done.returncode, done.stderr) == (0, "")
