import os
import signal
import threading
from functools import partial
from multiprocessing.connection import Connection

import pytest

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.workers import Workers


def test_a_slow_consumer_holds_back_the_tasks_so_results_do_not_pile_up():
    built = []

    def task(key):
        built.append(key)
        return partial(pow, key, 2)

    squares = {}
    for key, square in Workers(3).run(range(50), task):
        assert len(built) - len(squares) <= 4
        squares[key] = square
    assert squares == {key: key * key for key in range(50)}


def test_a_tasks_own_error_arrives_as_it_was_raised():
    def refuse():
        raise UsageError("Not like that.")

    with pytest.raises(UsageError, match="Not like that"):
        list(Workers(3).run([1], lambda key: refuse))


def test_a_worker_that_dies_halfway_through_sending_its_result_is_replaced(tmp_path):
    def task():
        def send_half(connection, content):
            os.write(connection.fileno(), len(content).to_bytes(4, "big") + bytes(content[:10]))
            os.kill(os.getpid(), signal.SIGKILL)

        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            Connection._send_bytes = send_half
        return "whole"

    assert list(Workers(2).run(["key"], lambda key: task)) == [("key", "whole")]
    assert (tmp_path / "died").exists()


def test_a_task_that_always_kills_its_worker_ends_with_advice():
    with pytest.raises(GbdtbotsError, match="Lower --workers"):
        list(Workers(2).run([1], lambda key: partial(os._exit, 9)))


def test_background_work_is_stopped_when_the_foreground_fails():
    submitted = threading.Event()

    def endless(key):
        submitted.set()
        return signal.pause

    with pytest.raises(ZeroDivisionError), Workers(2).meanwhile(lambda pool: list(pool.run([1], endless))):
        submitted.wait()
        raise ZeroDivisionError


def test_a_failure_of_background_work_is_raised_after_the_foreground():
    with pytest.raises(ZeroDivisionError), Workers(2).meanwhile(lambda pool: 1 / 0):
        pass
