"""Against a real Dask scheduler and workers, all on 127.0.0.1."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from lightforensics import Model

from support import COMMAND, SPLICED, copies, run, wait_for


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1", "--no-dashboard"]
            local = ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", tmp_path / "scheduler.json"]
            log = tmp_path / f"{len(list(tmp_path.glob('*.log')))}.log"
            process = stack.enter_context(
                subprocess.Popen([*command, *local, *options], stderr=stack.enter_context(log.open("w")))
            )
            stack.callback(process.kill)
            wait_for(lambda: ("Registered to" if role == "worker" else "dashboard at") in log.read_text())
            return process

        def worker(*options):
            return start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path / "dask", *options)

        start("scheduler", "--port", "0")
        wait_for((tmp_path / "scheduler.json").exists)
        first = worker()
        yield json.loads((tmp_path / "scheduler.json").read_text())["address"], first, worker


def test_a_cluster_gives_the_same_records_though_a_worker_is_lost(cluster, tmp_path):
    address, first, worker = cluster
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


@pytest.mark.parametrize("change", ["version.VERSION = '9.9'", "shipped.LIGHTING = pathlib.Path({other!r})"])
def test_a_worker_with_another_version_or_model_is_refused(cluster, tmp_path, change):
    address, _, worker = cluster
    shipped = Model.load()
    Model(shipped.estimators, shipped.metrics, shipped.calibrations, []).save(other := tmp_path / "other.lfm")
    (preload := tmp_path / "change.py").write_text(
        f"import pathlib\nfrom lightforensics.core import shipped, version\n{change.format(other=str(other))}"
    )
    worker("--preload", preload)
    done = run("check", SPLICED, "--scheduler", address)
    assert (done.returncode, done.stdout) == (2, "")
    assert "is refused: it has version" in done.stderr
