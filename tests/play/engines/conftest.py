import io
import queue
import shlex
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

PATIENCE = 120


class Fake:
    """Names fake_engine.py as a player, and reads what it leaves in its folder."""

    def __init__(self, folder):
        self.folder = folder

    def player(self, behaviour, good_games=0):
        script = Path(__file__).with_name("fake_engine.py")
        return "uci:" + shlex.join(
            map(str, [sys.executable, "-S", script, behaviour, self.folder, good_games])
        )

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def alive(self):
        processes = []
        for pid in self.lines("pids"):
            with suppress(psutil.NoSuchProcess):
                if (process := psutil.Process(int(pid))).status() != psutil.STATUS_ZOMBIE:
                    processes.append(process)
        return processes


@pytest.fixture
def fake(tmp_path):
    (tmp_path / "with space").mkdir()
    made = Fake(tmp_path / "with space")
    yield made
    for process in made.alive():
        process.kill()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait


@pytest.fixture
def talk(cli, monkeypatch):
    """The output of `gbdtbots engine ...` for this piped input."""

    def run(text, *words, status=0):
        content = text if isinstance(text, bytes) else text.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return cli("engine", *words, status=status)

    return run


class Conversation:
    """A UCI-like engine in a thread, whose input stays open."""

    def __init__(self, env, player):
        from gbdtbots.loading.discovery import load_game
        from gbdtbots.play.engines.uci_server import UciServer
        from gbdtbots.play.players.agent import Limit
        from gbdtbots.play.players.thinker import Thinker
        from gbdtbots.roster.names import load_player

        game, self.input, self.output = load_game(env), queue.Queue(), queue.Queue()
        server = UciServer(Thinker(game, load_player(game, player, Limit()), 0), self.output.put)
        self.thread = threading.Thread(target=server.serve, args=[iter(self.input.get, ...)], daemon=True)
        self.thread.start()

    def until(self, start, *commands):
        for command in commands:
            self.input.put(command)
        lines = [self.output.get(timeout=PATIENCE)]
        while not lines[-1].startswith(start):
            lines.append(self.output.get(timeout=PATIENCE))
        return lines


@pytest.fixture
def converse():
    started = []
    yield lambda env, player: started.append(Conversation(env, player)) or started[-1]
    for conversation in started:
        conversation.input.put("quit")
        conversation.thread.join(PATIENCE)
        assert not conversation.thread.is_alive()
