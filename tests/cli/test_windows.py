"""What differs on Windows. `make test-windows` runs these under Wine, from an installation whose path isn't ASCII."""

import html
import json
import os
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from support import COMMAND, CONSISTENT, PASTED_FACE, SPLICED, copies, records, run, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="for Windows: `make test-windows` runs it")


def test_wildcards_are_expanded_in_paths_and_nowhere_else(tmp_path):
    (tmp_path / "case [1]").mkdir()
    for name, source in {"b.JPG": CONSISTENT, "a사진.jpg": SPLICED, "case [1]/c.jpg": CONSISTENT}.items():
        shutil.copy(source, tmp_path / name)
    found = records("*.jpg", r"case [1]\?.jpg", "*.png", "--exclude", "b.*", cwd=tmp_path)
    assert [(record["path"], record["verdict"]) for record in found] == [
        ("a사진.jpg", "inconsistent"),
        (r"case [1]\c.jpg", "consistent"),
        ("*.png", "error"),
    ]
    assert [face["id"] for face in found[0]["faces"] if face["flagged"]] == [PASTED_FACE]


@pytest.mark.parametrize("style", ["table", "jsonl"])
def test_a_closed_pipe(style):
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run([COMMAND, "check", "--format", style, SPLICED], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (141, b"")


def test_a_reports_command_runs_in_cmd(tmp_path):
    shutil.copy(SPLICED, tmp_path / (name := "Tom & Ann's %OS%.jpg"))
    run("check", name, "--region", "0,0,2000,2000", "--report", "out", cwd=tmp_path)
    (page,) = (tmp_path / "out").glob("*.html")
    arguments = html.unescape(re.search(r"<code>lightforensics (check .*?)</code>", page.read_text("utf-8"))[1])
    done = subprocess.run(f'"{COMMAND}" {arguments} --format jsonl', shell=True, cwd=tmp_path, capture_output=True)
    assert (done.returncode, json.loads(done.stdout)["path"]) == (1, name)


def test_a_killed_run_leaves_no_worker_and_is_resumed(tmp_path):
    photos, journal = copies(tmp_path / "photos", 30), tmp_path / "out.csv.records.jsonl"
    arguments = ["check", "-j1", "photos", "-o", "out.csv"]
    with subprocess.Popen([sys.executable, "-m", "lightforensics", *arguments], cwd=tmp_path) as process:
        wait_for(lambda: journal.exists() and journal.stat().st_size)
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert workers
    wait_for(lambda: not any(worker.is_running() for worker in workers))
    assert run(*arguments, "--resume", cwd=tmp_path).returncode == 0
    assert (tmp_path / "out.csv").read_text("utf-8-sig").count('"consistent"') == len(photos)


def test_a_junction_is_followed_only_on_request(tmp_path):
    import _winapi

    copies(tmp_path / "elsewhere", 1)
    (tmp_path / "disk").mkdir()
    try:
        _winapi.CreateJunction(str(tmp_path / "elsewhere"), str(tmp_path / "disk" / "junction"))
    except OSError as failure:
        pytest.skip(f"this system makes no junctions: {failure}")
    assert records(tmp_path / "disk") == []
    assert len(records(tmp_path / "disk", "--follow-links")) == 1
