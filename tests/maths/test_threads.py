import cv2
from threadpoolctl import threadpool_info, threadpool_limits

import lightforensics
from lightforensics.maths.threads import one_thread

from support import SPLICED


def threads():
    return {cv2.getNumThreads(), *(library["num_threads"] for library in threadpool_info())}


def test_a_call_uses_one_thread_and_leaves_the_callers_settings(monkeypatch):
    during, measure = [], lightforensics.Model.measure
    monkeypatch.setattr(lightforensics.Model, "measure", lambda *given: during.append(threads()) or measure(*given))
    with one_thread(), threadpool_limits(2):  # the first puts OpenCV's setting back after the test
        cv2.setNumThreads(2)
        before = threads()
        lightforensics.check(SPLICED)
        assert (during, threads()) == ([{1}], before)
        assert 2 in before
