import warnings

import numpy as np
import pytest
import skimage.data
from matplotlib import cbook
from PIL import Image

import lightforensics

from support import SAMPLES, SPLICED, run

with np.printoptions(), warnings.catch_warnings(action="ignore"):
    import colour  # noqa: F401 (its first import changes how numpy prints, which the doctests would see)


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
