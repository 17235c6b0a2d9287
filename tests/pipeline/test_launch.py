import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from genewinnow.pipeline.launch import exit_status


@pytest.mark.parametrize(("method", "jobs"), [("forkserver", 96), ("spawn", 16)])
def test_jobs_that_end_while_others_start_each_report_their_own_status(method, jobs):
    context, statuses = multiprocessing.get_context(method), [job % 3 for job in range(jobs)]
    processes = [context.Process(target=os._exit, args=(status,)) for status in statuses]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(exit_status, processes)) == statuses
