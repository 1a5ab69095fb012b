"""A caller may close any of the standard streams."""

import json
import os
import sys
from functools import partial

import pytest

from support import SPLICED, run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="closes descriptors between fork and exec")


@pytest.mark.parametrize(
    ("closed", "arguments", "words"),
    [
        (0, ["check", "-"], "standard input, which is closed"),
        (1, ["check", SPLICED], "standard output is closed"),
        (1, ["check", SPLICED, "--format", "csv"], "standard output is closed"),
        (1, ["model"], "standard output is closed"),
    ],
)
def test_a_closed_stream_that_is_needed_is_named(closed, arguments, words):
    done = run(*arguments, preexec_fn=partial(os.close, closed))
    assert done.returncode == 2
    assert words in done.stderr


def test_a_run_with_an_output_needs_none_of_them(tmp_path):
    done = run("check", SPLICED, "-o", output := tmp_path / "out.jsonl", preexec_fn=partial(os.closerange, 0, 3))
    assert (done.returncode, json.loads(output.read_text())["verdict"]) == (1, "inconsistent")
