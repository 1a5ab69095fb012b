import os
import time
from functools import partial

from lightforensics.workers.pool import LocalPool


def test_a_pool_survives_a_crash_a_hang_a_bug_and_stray_output():
    jobs = [os.abort, partial(time.sleep, 99), partial(int, "x"), partial(os.write, 1, b"noise"), partial(abs, -7)]
    with LocalPool(2, len(jobs)) as pool:
        crash, hang, bug, *rest = pool.map(jobs, 3)
    assert "crashed" in str(crash)
    assert "longer than the limit of 3 s" in str(hang)
    assert "ValueError" in str(bug)
    assert rest == [5, 7]
