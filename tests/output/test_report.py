import hashlib
import html
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from lightforensics.output.filing import Filing, Reports
from lightforensics.output.pages import index
from lightforensics.output.text import wording

from support import CONSISTENT, SAMPLES, SPLICED, records, run

HOSTILE = "<img src=x onerror=alert(1)>.jpg"
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


def page_of(folder, *arguments, **options):
    run("check", "--report", folder, *arguments, **options)
    (page,) = folder.glob("*.html")
    return html.unescape(page.read_text("utf-8"))


@pytest.mark.parametrize(
    ("ratio", "words"),
    [(1.99, "inconclusive"), (2.01, "weak"), (9.99, "weak"), (11, "moderate"), (150, "moderately strong")],
)
def test_the_verbal_scale_serves_both_sides(spliced_result, ratio, words):
    towards, against = (
        wording.conclusion(replace(spliced_result, log10_lr=sign * math.log10(ratio))) for sign in (1, -1)
    )
    assert f": {words}" in towards
    assert f": {words}" in against
    assert "likely if one face came from another photo" in towards
    assert "likely if the faces were photographed together" in against


def test_a_page_holds_the_record_and_a_command_that_reproduces_it(tmp_path):
    options = ["--ignore-face", 1, "--false-alarm-rate", 0.05, SPLICED]
    page = page_of(tmp_path, "--case", "A-17", "--examiner", "R. Roe", *options)
    for words in (
        "A-17",
        "R. Roe",
        hashlib.sha256(SPLICED.read_bytes()).hexdigest(),
        "UTC",
        "not the probability of forgery",
        "Real splices",
        "Face 1 was not examined",
        "Relit",
    ):
        assert words in page
    assert "<script" not in page
    command = shlex.split(re.search(r"<code>lightforensics check (.*?)</code>", page)[1])
    (again,), (first,) = records(*command), records(*options)
    assert (again["log10_lr"], again["faces"], again["threshold"]) == (
        first["log10_lr"],
        first["faces"],
        first["threshold"],
    )


def test_a_page_shows_no_other_models_error_rates(tmp_path, trained):
    assert "None are on record for this model" in page_of(tmp_path, "--model", trained[0], CONSISTENT)


def test_a_photo_that_cannot_be_assessed_has_a_page(tmp_path):
    assert "could not be assessed" in page_of(tmp_path, next((SAMPLES / "faces").iterdir()))


def test_pictures_can_be_left_out(tmp_path):
    assert set(re.findall(r'<img [^>]*alt="(A sphere|.*?")', page_of(tmp_path, "--no-pictures", SPLICED))) == {
        "A sphere"
    }


def test_a_batch_reports_only_the_flagged_and_leaks_nothing(tmp_path, spliced):
    (exif := Image.Exif())[0x010E] = "secret-note"
    for name in ("secret-a", "secret-b"):
        (tmp_path / name).mkdir()
        spliced.save(tmp_path / name / "same.jpg", exif=exif)
    shutil.copy(CONSISTENT, tmp_path / "clean.jpg")
    for _ in range(2):  # the second run must not take the first's pictures for photos
        assert len(records(".", "--report", "out", "--annotate", "out", cwd=tmp_path)) == 3
    assert "secret-" not in (tmp_path / "out" / "index.html").read_text("utf-8")
    assert len(records(*(tmp_path / "out").glob("*.jpg"))) == 4  # but one that is named is examined
    assert run("check", ".", "--report", "out", "--no-pictures", cwd=tmp_path).returncode == 2
    written = [path for path in (tmp_path / "out").iterdir() if path.name != "index.html"]
    assert sorted(path.name.split(".", 1)[1] for path in written) == sorted(
        ["html", "lightforensics.jpg", "small.lightforensics.jpg"] * 2
    )
    assert not any(secret in path.read_bytes() for path in written for secret in (b"secret-", os.fsencode(tmp_path)))
    ranking = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert ranking.index("same.jpg") < ranking.index("clean.jpg")


def test_resuming_writes_the_pages_that_are_missing(tmp_path):
    arguments = ["check", SPLICED, CONSISTENT, "--output", tmp_path / "out.jsonl", "--resume"]
    run(*arguments)
    run(*arguments, "--report", tmp_path / "report")
    (page,) = (tmp_path / "report").glob("spliced-*.html")
    assert page.name in (tmp_path / "report" / "index.html").read_text("utf-8")


def test_someone_elses_index_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("my site")
    assert run("check", SPLICED, CONSISTENT, "--report", tmp_path).returncode == 2
    assert (tmp_path / "index.html").read_text() == "my site"


def test_ten_thousand_photos_make_small_pages(tmp_path, spliced_result):
    results = (replace(spliced_result, path=f"{n}.jpg", log10_lr=n / 5000 - 1) for n in range(10_000))
    names, filing = [f"{n}.jpg" for n in range(10_000)], Filing(Reports(tmp_path), batch_size=10_000)
    assert sum(1 for _ in index.indexed(results, names, filing, spliced_result.terms)) == 10_000
    assert max(path.stat().st_size for path in tmp_path.iterdir()) < 300_000
    assert ">9999.jpg<" in (tmp_path / "index.html").read_text("utf-8")
    assert ">0.jpg<" in (tmp_path / "index-40.html").read_text("utf-8")


PROBE = """<iframe></iframe><pre></pre><script>
const frame = document.querySelector("iframe");
frame.onload = () => {
  const page = frame.contentDocument, images = [...page.images];
  const links = [...page.querySelectorAll("[src], [href]")].map(x => x.src || x.href);
  document.querySelector("pre").textContent = [
    "loaded " + images.filter(x => x.naturalWidth > 0).length + " of " + images.length,
    "outside " + links.filter(x => !x.startsWith("data:") && !x.startsWith(location.origin)).length,
    "overflow " + (page.documentElement.scrollWidth > frame.clientWidth),
    "text " + page.body.innerText.includes("<img src=x onerror=alert(1)>.jpg"),
  ].join("; ");
};
frame.width = 375; frame.height = 2000; frame.src = location.hash.slice(1);
</script>"""


@pytest.mark.skipif(
    not BROWSER or sys.platform == "win32", reason="the pages are not tested in a browser: install Chromium"
)
def test_the_pages_in_a_browser_at_phone_width(tmp_path):
    shutil.copy(SPLICED, tmp_path / HOSTILE)
    run("check", HOSTILE, CONSISTENT, "--report", "out", "--case", "<script>alert(2)</script>", cwd=tmp_path)
    (page,), requested = (tmp_path / "out").glob("img-*.html"), []
    (tmp_path / "out" / "probe.html").write_text(PROBE)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requested.append(self.path[1:])

    quiet = "headless disable-gpu disable-quic no-first-run"
    quiet += " disable-background-networking disable-component-update disable-sync"
    flags = [f"--{flag}" for flag in quiet.split() + ["no-sandbox"] * (os.geteuid() == 0)]
    flags += [
        f"--user-data-dir={tmp_path / 'profile'}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--virtual-time-budget=5000",
    ]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "out")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            for name, images in ((page.name, 14), ("index.html", 1)):
                address = f"http://127.0.0.1:{server.server_port}/probe.html#{name}"
                shown = subprocess.run(
                    [BROWSER, *flags, "--dump-dom", address], capture_output=True, text=True, timeout=120
                ).stdout
                assert f"loaded {images} of {images}; outside 0; overflow false; text true" in shown
        finally:
            server.shutdown()
    assert set(requested) - {"favicon.ico"} == {path.name for path in (tmp_path / "out").iterdir()}
