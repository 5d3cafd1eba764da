import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from gbdtbots.search.errands import run_alone, run_together


def squaring(numbers, results, threads):
    for number in numbers:
        results.append((yield partial(pow, number, 2)))
        threads.add(threading.get_ident())
        yield None


def test_a_job_alone_gets_its_results_in_order():
    results = []
    run_alone(squaring(range(4), results, set()))
    assert results == [0, 1, 4, 9]


def test_an_errands_own_stop_iteration_is_not_taken_for_the_jobs_end():
    def job():
        yield partial(next, iter([]))

    with pytest.raises(StopIteration):
        run_alone(job())


@pytest.mark.parametrize("count", [1, 4])
def test_jobs_get_their_own_results_and_stay_on_the_calling_thread(count):
    results, threads = [[] for _ in range(5)], set()
    with ThreadPoolExecutor(count) as helpers:
        run_together([squaring(range(job, 200), results[job], threads) for job in range(5)], helpers)
    assert results == [[number**2 for number in range(job, 200)] for job in range(5)]
    assert threads == {threading.get_ident()}


def test_one_helper_and_the_caller_run_two_errands_at_once():
    meeting, arrivals = threading.Barrier(2, timeout=30), []

    def job():
        arrivals.append((yield meeting.wait))

    with ThreadPoolExecutor(1) as helpers:
        run_together([job(), job()], helpers)
    assert sorted(arrivals) == [0, 1]


def test_a_job_with_nothing_to_do_waits_instead_of_spinning():
    finished, tries = [], []

    def slow():
        finished.append((yield partial(threading.Event().wait, 0.05)))

    def blocked():
        while not finished:
            tries.append(1)
            yield None

    with ThreadPoolExecutor(1) as helpers:
        run_together([slow(), blocked()], helpers)
    assert len(tries) <= 1


def test_an_errands_error_reaches_the_caller():
    def job():
        yield lambda: 1 / 0

    with ThreadPoolExecutor(2) as helpers, pytest.raises(ZeroDivisionError):
        run_together([job(), job()], helpers)
