"""`fake_engine.py BEHAVIOUR FOLDER [GOOD_GAMES]`: a tic-tac-toe engine that takes the first free square.

After GOOD_GAMES starts it shows the behaviour, at its second move. FOLDER gets its pids and what it heard.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

SQUARES = [file + row for row in "123" for file in "abc"]
behaviour, folder = sys.argv[1], Path(sys.argv[2])


def note(name, text):
    with (folder / name).open("a") as file:
        print(text, file=file)


def say(text):
    print(text, flush=True)


def misbehave(moves):
    if behaviour == "dies":
        sys.exit("out of cheese")
    if behaviour == "crashes":
        os.kill(os.getpid(), signal.SIGKILL)
    if behaviour == "hangs":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        note("hanging", os.getpid())
        time.sleep(600)
    while behaviour == "floods":
        sys.stdout.write("info string more\n" * 1000)
    while behaviour == "rambles":
        sys.stdout.write("x" * 4096)
    return {"cheats": moves[0], "babbles": "\x1b[31mz9", "gives_up": "(none)"}.get(behaviour)


note("pids", os.getpid())
note("starts", "")
if len((folder / "starts").read_text()) <= int("".join(sys.argv[3:]) or 0):
    behaviour = "plays"
# Two grandchildren: a plain one, and a daemon that has left both its parent and its session.
note("pids", subprocess.Popen(["sleep", "600"]).pid)
subprocess.run(["sh", "-c", 'sleep 600 & echo $! >> "$0"', folder / "pids"], start_new_session=True)

asked = 0
for line in sys.stdin:
    note("heard", line.strip())
    command, *words = line.split()
    if behaviour == "chatters":
        sys.stdout.buffer.write(b"\r\nWelcome \xff\xfe\r\ninfo string my bestmove is secret\r\n")
        sys.stderr.write("thinking\n" * 10_000)
    if command == "uci":
        say("id name fake\nuciok")
    elif command == "isready":
        say("readyok")
    elif command == "position":
        moves = words[2:]
        if behaviour == "objects":
            say("info string error no such square")
    elif command == "go":
        asked += 1
        move = misbehave(moves) if asked == 2 else None
        say(f"bestmove {move or next(square for square in SQUARES if square not in moves).upper()} ponder a1")
        if behaviour == "chatters":
            say("bestmove stale")
    elif command == "quit" and behaviour != "stays":
        break
if behaviour == "stays":
    time.sleep(600)
