"""One thread does all the work on the trees, and hands out what the game and the evaluator do as errands.

The trees then need no lock and stay in one core's cache.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

Errand = Callable[[], Any]
Job = Generator[Errand | None, Any, None]
"""Yields an errand and is sent its result, or yields None where it may as well wait for other jobs."""


def run_alone(job: Job) -> None:
    result = None
    while True:
        try:
            errand = job.send(result)
        except StopIteration:
            return
        result = errand() if errand else None


def run_together(jobs: Iterable[Job], helpers: ThreadPoolExecutor) -> None:
    """A waiting job goes on only while no result does, so no more are under way than keep threads busy."""
    waiting = deque(jobs)
    sent: dict[Future[Any], tuple[Job, Errand]] = {}

    def sends_errand(job: Job, result: Any) -> bool:
        with suppress(StopIteration):
            if errand := job.send(result):
                sent[helpers.submit(errand)] = job, errand
                return True
            waiting.append(job)
        return False

    while waiting or sent:
        if waiting and not any(map(Future.done, sent)) and sends_errand(waiting.popleft(), None):
            continue
        if sent:
            sends_errand(*_next_result(sent))


def _next_result(sent: dict[Future[Any], tuple[Job, Errand]]) -> tuple[Job, Any]:
    """Rather than wait for the helpers, this thread takes back an errand that none has begun."""
    future = next(filter(Future.done, sent), None) or next(filter(Future.cancel, reversed(sent)), None)
    future = future or wait(sent, return_when=FIRST_COMPLETED).done.pop()
    job, errand = sent.pop(future)
    return job, errand() if future.cancelled() else future.result()
