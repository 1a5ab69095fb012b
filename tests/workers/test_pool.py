import os
import time
from functools import partial

from lightforensics import PhotoError
from lightforensics.workers.pool import LocalPool


def test_a_pool_survives_a_crash_a_hang_a_bug_and_stray_output():
    jobs = [os.abort, partial(time.sleep, 99), partial(int, "x"), partial(os.write, 1, b"noise"), partial(abs, -7)]
    with LocalPool(2, len(jobs)) as pool:
        crash, hang, bug, *rest = pool.map(jobs, 3)
    assert "crashed" in str(crash)
    assert "longer than the limit of 3 s" in str(hang)
    assert "internal error (ValueError" in str(bug)
    assert rest == [5, 7]


def test_an_error_in_a_jobs_place_keeps_its_turn_and_is_not_sent():
    known = PhotoError("can't list the folder")
    with LocalPool(1, 3) as pool:
        first, second, third = pool.map([partial(abs, -1), known, partial(abs, -3)])
    assert (first, third) == (1, 3)
    assert second is known  # a copy would have been to the worker and back


def test_a_library_that_reads_standard_input_finds_nothing_there():
    with LocalPool(1, 1) as pool:
        assert list(pool.map([partial(os.read, 0, 1)], 10)) == [b""]
