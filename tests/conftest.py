import json
import shutil
import subprocess
import sysconfig
import warnings
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from matplotlib import cbook
from PIL import Image

import lightforensics
from lightforensics import srgb
from lightforensics.faces.head import COLUMNS, ROWS, head, normals_of
from lightforensics.faces.skin import Skin

with np.printoptions(), warnings.catch_warnings(action="ignore"):
    import colour  # noqa: F401 (its first import changes how numpy prints, which the doctests would see)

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


@pytest.fixture(scope="session")
def spliced():
    return Image.open(SPLICED).convert("RGB")


@pytest.fixture(scope="session")
def spliced_result():
    return lightforensics.check(SPLICED)


@pytest.fixture(scope="session")
def astronaut():
    """Eileen Collins, by NASA: public domain."""
    return skimage.data.astronaut()[:256, 96:352]


@pytest.fixture(scope="session")
def hopper():
    """Grace Hopper, by the US Navy: public domain."""
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        return np.asarray(Image.open(file).crop((40, 20, 488, 468)).resize((256, 256)))


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "faces.lfm"
    done = run("train", SAMPLES / "faces", "--output", path)
    assert done.returncode == 0, done.stderr
    return path, done
