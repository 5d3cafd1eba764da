"""Ctrl-C and SIGTERM end a command without a traceback, whatever code they arrive in."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

from gbdtbots.errors import GbdtbotsError, Terminated, interruption_behind

TERMINATED = 143
RETRY_SECONDS = 0.05


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Compiled code turns a handler's exception into another, and a callback or a finaliser drops it."""
    raised: list[BaseException] = []
    usual_hook, usual_handler = sys.unraisablehook, signal.getsignal(signal.SIGINT)

    def stop(number: int, frame: FrameType | None) -> NoReturn:
        raised[:] = [KeyboardInterrupt() if number == signal.SIGINT else Terminated(TERMINATED)]
        raise raised[0]

    def send_again(dropped: Any) -> None:
        if dropped.exc_value not in raised:
            usual_hook(dropped)
            return
        number = signal.SIGTERM if isinstance(dropped.exc_value, Terminated) else signal.SIGINT
        retry = threading.Timer(RETRY_SECONDS, _thread.interrupt_main, [number])
        retry.daemon = True
        retry.start()

    signal.signal(signal.SIGTERM, stop)
    if usual_handler is signal.default_int_handler:  # a shell has a background job ignore Ctrl-C
        signal.signal(signal.SIGINT, stop)
    sys.unraisablehook = send_again
    try:
        yield
    except Exception as error:
        if raised and (interruption_behind(error) or not isinstance(error, GbdtbotsError)):
            raise raised[0] from None
        raise
    finally:
        sys.unraisablehook = usual_hook
        if usual_handler is signal.default_int_handler:
            signal.signal(signal.SIGINT, usual_handler)
