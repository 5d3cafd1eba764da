"""An outside program to talk to in lines. No exchange with it can block for ever or fill the memory."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, cast

from gbdtbots.play.engines import watchdog
from gbdtbots.play.engines.lines import MAX_LINE, printable, read_lines

MAX_REPLY_LINES = 100_000
QUIT_SECONDS = 1.0
STDERR_LINES, STDERR_WIDTH = 3, 400
TIMEOUT_VARIABLE = "GBDTBOTS_ENGINE_TIMEOUT"


class MisbehaviourError(Exception):
    """What the engine did, as a clause that follows its name."""


class EngineProcess:
    def __init__(self, command: Sequence[str]) -> None:
        """Raises FileNotFoundError if the command names no program."""
        words = [os.path.expanduser(word) for word in command]  # noqa: PTH111 (a Path would lose "./")
        if not shutil.which(words[0]):
            raise FileNotFoundError(words[0])
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", Path(watchdog.__file__), str(os.getpid()), *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # a signal to the referee's whole group must spare the watchdog
        )
        self._stdin, self._stdout = cast(IO[str], self._watchdog.stdin), cast(IO[str], self._watchdog.stdout)
        self._lines = read_lines(self._stdout)
        self._overdue = False
        self._stderr_tail: deque[str] = deque(maxlen=STDERR_LINES)
        self._drain = threading.Thread(target=self._keep_stderr_tail, daemon=True)
        self._drain.start()

    @contextmanager
    def exchange(self, *commands: str, seconds: float) -> Iterator[Iterator[str]]:
        """Send the commands, and give the lines that follow. These end only in a MisbehaviourError."""
        with self._deadline(seconds):
            self._send(commands)
            yield self._replies(commands[-1], seconds)

    def close(self) -> None:
        try:
            with self._deadline(QUIT_SECONDS):
                self._send(["quit"])
                with suppress(OSError):
                    self._stdin.close()
                self._watchdog.wait()
        finally:
            self._kill()
            self._stdout.close()

    def last_words(self) -> str:
        """The end of its standard error. It is complete once the process is closed."""
        self._drain.join(QUIT_SECONDS)
        return " | ".join(printable(line) for line in self._stderr_tail.copy())

    def _send(self, commands: Sequence[str]) -> None:
        with suppress(OSError, ValueError):  # it has gone, and the read that follows will say how
            self._stdin.write("".join(f"{command}\n" for command in commands))
            self._stdin.flush()

    def _replies(self, command: str, seconds: float) -> Iterator[str]:
        count, last = 0, ""
        for line in islice(self._lines, MAX_REPLY_LINES):
            if line is None:
                raise MisbehaviourError(f"wrote a line of over {MAX_LINE:,} characters after '{command}'")
            count, last = count + 1, line or last
            yield line.removeprefix("\ufeff")
        awaited = f"'{command}'" + (f" (it last wrote '{printable(last, 200)}')" if last else "")
        if count == MAX_REPLY_LINES:
            raise MisbehaviourError(f"wrote {MAX_REPLY_LINES:,} lines without answering {awaited}")
        status = self._watchdog.wait()
        if self._overdue:
            raise MisbehaviourError(
                f"did not answer {awaited} within {seconds:.3g} seconds. If it is only slow, give "
                f"--move-time, or set {TIMEOUT_VARIABLE} to the seconds that it needs"
            )
        raise MisbehaviourError(f"{_ending(status)} before it answered {awaited}")

    @contextmanager
    def _deadline(self, seconds: float) -> Iterator[None]:
        """Killing the engine closes its pipes, which ends any read or write that waits on it."""

        def expire() -> None:
            self._overdue = True
            self._kill()

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _kill(self) -> None:
        if self._watchdog.poll() is None:
            watchdog.kill_descendants(self._watchdog.pid)
            self._watchdog.terminate()  # it may not have started the engine yet

    def _keep_stderr_tail(self) -> None:
        with cast(IO[str], self._watchdog.stderr) as stream:
            while line := stream.readline(STDERR_WIDTH):
                if line.strip():
                    self._stderr_tail.append(line)


def _ending(status: int) -> str:
    number = -status if status < 0 else status - watchdog.SIGNALLED
    if number in list(signal.Signals):
        return f"was killed by {signal.Signals(number).name}"
    return "could not start" if status == watchdog.CANNOT_START else f"exited with status {status}"
