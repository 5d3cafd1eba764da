import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from support.paths import EXAMPLES, SAMPLE_GAMES
from web.pages import DESKTOP, EXAMPLE_GAMES, PATIENCE_MS, settled

from gbdtbots.cli.main import main
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.replays import Replay, encode_replays

MARKUP = "<script>window.injected=1</script><img src=x>"

MARKUP_GAME = """
from dataclasses import dataclass

from gbdtbots.game import Position


@dataclass(frozen=True)
class Tags(Position):
    played: int = 0

    def mover(self):
        return self.played % 2

    def legal_moves(self):
        return ["<script>", "=1+1", "undo"]

    def apply(self, move):
        return Tags(self.played + 1)

    def outcome(self):
        return (1, -1) if self.played == 3 else None

    def features(self, seat):
        return {"played": self.played}

    def __str__(self):
        return f"<img src=x> {self.played}"
"""


def train(env, folder):
    sets = ["self_play.games=64", "search.simulations=16", "arena.games=2", "arena.baseline_games=0"]
    sets += ["arena.threshold=0", "value.trees=8", "policy.trees=8"]
    options = ["--workers=1", "--device=cpu", f"--data-dir={folder}", *(f"--set={entry}" for entry in sets)]
    with pytest.raises(SystemExit) as stop:
        main(["train", env, "gbdt", "2", *options])
    assert not stop.value.code


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A data folder with a small run of Connect Four. Batch 2 is one game between oddly named players."""
    folder = tmp_path_factory.mktemp("runs")
    train("connect_four", folder)

    replay = Replay(
        id="odd",
        game="connect_four",
        players=[MARKUP, "=1+1\x1b[2J"],
        returns=[1, -1],
        moves=list("1212121"),
        seats=[0, 1, 0, 1, 0, 1, 0],
        values=[0.25, -0.5, None, None, None, None, 1],
        policies=[{"4": 1, "1": 3}, {"2": 8}, None, None, None, None, None],
    )
    batch = folder / "connect_four_gbdt" / "self_play" / "batch_000002"
    batch.mkdir()
    (batch / "odd.jsonl.gz").write_bytes(encode_replays([replay]))
    return folder


@pytest.fixture(scope="session")
def bluff():
    return str(EXAMPLES / "bluff.py")


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def markup_game(tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "<script>.py"
    path.write_text(MARKUP_GAME)
    return str(path)


@pytest.fixture(scope="session")
def grid_game(runs):
    """A user's game whose pieces move, with a small run."""
    path = str(SAMPLE_GAMES / "racers.py")
    train(path, runs)
    return path


@pytest.fixture(scope="session")
def site(runs, markup_game, grid_game):
    """The address of a real server."""
    from gbdtbots.web.catalog import Catalog
    from gbdtbots.web.server import create_app, http_server, listen

    games = [*map(str, EXAMPLE_GAMES), markup_game, grid_game]
    server = http_server(create_app(Catalog(games, DataFolder(runs))))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if not path and not os.environ.get("CI"):
        pytest.skip("chromium is not installed")
    assert path, "CI needs chromium"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as launched:
        yield launched


@pytest.fixture
def faults():
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, site, faults):
    """Opens tabs of one window."""
    windows = []

    def open_tab(query, device=DESKTOP):
        if not windows:
            windows.append(browser.new_context(reduced_motion="reduce", **device))
            windows[0].set_default_timeout(PATIENCE_MS)
        page = windows[0].new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        page.goto(f"{site}/?{query}")
        return settled(page)

    yield open_tab
    for window in windows:
        window.close()
