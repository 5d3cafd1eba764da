"""`python watchdog.py REFEREE_PID PROGRAM...` runs an engine, and leaves none of its processes behind.

A referee that is killed cannot stop its engine. This process can, since it outlives the referee.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

CANNOT_START = 127
SIGNALLED = 128
"""Added to the number of the signal that ended the engine, as a shell does."""
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
POLL_SECONDS = 0.2


def kill_descendants(pid: int) -> list[psutil.Process]:
    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(pid).children(recursive=True)
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()
    return descendants


def _start(command: list[str]) -> "subprocess.Popen[bytes]":
    if sys.platform != "linux":
        return subprocess.Popen(command, start_new_session=True)
    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans stay descendants, even those that turn into daemons
    return subprocess.Popen(
        command, start_new_session=True, preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    )


def _kill_after(referee_pid: int) -> None:
    with suppress(psutil.Error):
        referee = psutil.Process(referee_pid)
        while referee.is_running() and referee.status() != psutil.STATUS_ZOMBIE:
            time.sleep(POLL_SECONDS)
    kill_descendants(os.getpid())


def _run(referee_pid: int, command: list[str]) -> int:
    try:
        engine = _start(command)
    except OSError as error:
        sys.stderr.write(f"{command[0]}: {error.strerror}\n")
        return CANNOT_START
    signal.signal(signal.SIGTERM, lambda number, frame: kill_descendants(os.getpid()))
    threading.Thread(target=_kill_after, args=(referee_pid,), daemon=True).start()
    status = engine.wait()
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(engine.pid, signal.SIGKILL)
    while killed := kill_descendants(os.getpid()):
        if psutil.wait_procs(killed, timeout=1)[1] == killed:
            break  # they belong to another user
    return status if status >= 0 else SIGNALLED - status


if __name__ == "__main__":
    sys.exit(_run(int(sys.argv[1]), sys.argv[2:]))
