"""What tests in several rooms need."""

import json
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

import numpy as np

from lightforensics.faces import proposals
from lightforensics.faces.detection import confirm
from lightforensics.faces.head import COLUMNS, ROWS, head, normals_of
from lightforensics.faces.skin import Skin
from lightforensics.maths import srgb

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "sample_images"
CONSISTENT, SPLICED = SAMPLES / "consistent.jpg", SAMPLES / "spliced.jpg"
PASTED_FACE = 3
COMMAND = shutil.which("lightforensics", path=sysconfig.get_path("scripts"))


def run(*arguments, **options):
    """The installed command. It never ends in a traceback, or in a failure that it didn't expect."""
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, timeout=300, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    assert "internal error" not in done.stderr
    return done


def records(*arguments, **options):
    return [json.loads(line) for line in run("check", "--format", "jsonl", *arguments, **options).stdout.splitlines()]


def copies(folder, count, source=CONSISTENT):
    folder.mkdir(exist_ok=True)
    return [Path(shutil.copy(source, folder / f"{number:03}.jpg")) for number in range(count)]


def relit(pixels, gains):
    """Encoded pixels with their linear light multiplied."""
    return srgb.encode(srgb.LINEAR[np.asarray(pixels)] * gains)


def lit_skin(towards, fill=0.15, rotation=None, colour=(0.5, 0.33, 0.25)):
    """The mean head under one lamp: Lambert's law with no cast shadows, which is not the model that is fitted."""
    rotation = np.eye(3) if rotation is None else rotation
    normals = normals_of(head().surface)
    shading = np.maximum(normals @ rotation.T @ towards, 0) + fill
    texture = (0.6 * shading[..., None] * colour).astype(np.float32).reshape(ROWS, COLUMNS, 3)
    return Skin.seen(texture, normals, rotation, head().face)


def detect(pixels):
    """The upright faces in an array."""
    return confirm(pixels := np.ascontiguousarray(pixels), (x for x in proposals.search(pixels, 2) if not x.turn))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
