import asyncio
import json
import math
import re
import shutil
import signal
import subprocess
import sys
import threading

import httpx
import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.play.arena.line import Line
from gbdtbots.play.players.agent import Go
from gbdtbots.settings.pace import COMPILED
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.web import thinking
from gbdtbots.web.catalog import Catalog
from gbdtbots.web.server import create_app, own_names

PATIENCE = 300


@pytest.fixture(scope="module")
def client(site):
    with httpx.Client(base_url=site, timeout=PATIENCE, trust_env=False) as opened:
        yield opened


@pytest.fixture
def ask(client):
    def post(route, status=200, **query):
        body = json.dumps({"game": "connect_four", **query})
        response = client.post(
            f"/internal/{route}", content=body, headers={"Content-Type": "application/json"}
        )
        assert response.status_code == status, response.text
        return response.json()

    return post


@pytest.mark.parametrize(
    ("route", "query", "status", "reason"),
    [
        ("position", {"moves": "4444444"}, 400, "Move 7: '4' is not a legal move: that column is full"),
        ("position", {"moves": "44", "ply": 3}, 400, "has 2 moves"),
        ("position", {"seat": 2}, 400, "no seat 2"),
        ("position", {"moves": "\ud800"}, 422, "moves"),
        ("position", {"game": "conect_four"}, 400, "Did you mean 'connect_four'?"),
        ("position", {"game": "mnk:m=19,n=19,k=5"}, 400, "Unknown game"),
        ("position", {"data_dir": "elsewhere"}, 422, "data_dir"),
        ("move", {"player": "gbdt-9"}, 400, "Unknown player 'gbdt-9'"),
        ("move", {"player": "human"}, 400, "Unknown player"),
        ("move", {}, 400, "Name its player"),
        ("move", {"player": "random", "moves": "1212121"}, 400, "is over"),
        (
            "move",
            {"player": "gbdt-1", "time": 10_001},
            422,
            "time: Input should be less than or equal to 10000",
        ),
        ("analysis", {"player": "gbdt-1", "time": 10_001}, 422, "10000"),
        ("analysis", {"player": "random"}, 400, "no models"),
        ("analysis", {"player": "gbdt-1", "moves": "1212121"}, 400, "nothing to analyse"),
    ],
)
def test_a_bad_request_gets_a_4xx_with_the_reason(ask, route, query, status, reason):
    assert reason in ask(route, status, **query)["detail"]


@pytest.mark.parametrize("announced", [True, False])
def test_an_oversized_request_is_refused(client, announced):
    body = json.dumps({"game": "connect_four", "moves": " " * 70_000}).encode()
    headers = {"Content-Type": "application/json"}
    response = client.post("/internal/position", content=body if announced else iter([body]), headers=headers)
    assert response.status_code == 413
    assert "Too Large" in response.text


def test_no_request_names_an_engine_or_a_python_file(ask, client, tmp_path):
    planted = tmp_path / "planted.py"
    planted.write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    for protocol in ("uci", "qtp", "qtp+zquoridor"):
        for route in ("move", "analysis"):
            player = f"{protocol}:{sys.executable} {planted}"
            assert "Unknown player" in ask(route, 400, game="quoridor", player=player)["detail"]
    assert "Unknown game" in ask("position", 400, game=str(planted))["detail"]
    assert client.get("/internal/game", params={"game": str(planted)}).status_code == 400
    assert not (tmp_path / "ran").exists()


def test_no_request_leaves_the_data_folder(client, runs, tmp_path):
    outside = shutil.copytree(runs / "connect_four_gbdt", tmp_path / "connect_four_gbdt")
    query = {"game": "connect_four", "batch": 1, "number": 1}
    assert client.get("/internal/replay", params=query | {"species": "gbdt"}).status_code == 200
    for species in (str(outside), f"gbdt/../../{tmp_path.name}/{outside.name}", str(tmp_path / "gbdt.toml")):
        for route in ("replay", "replays"):
            response = client.get(f"/internal/{route}", params=query | {"species": species})
            assert (response.status_code, "There is no run" in response.text) == (400, True)
    assert client.get("/%2e%2e/server.py").status_code == 404


def test_a_foreign_host_header_is_refused(client):
    for path in ("/", "/internal/games"):
        assert client.get(path, headers={"Host": "elsewhere.invalid"}).status_code == 400
        assert client.get(path, headers={"Host": "localhost:8000"}).status_code == 200
    assert "*" not in own_names("0.0.0.0")


def test_a_form_of_another_site_starts_no_search(client):
    body = json.dumps({"game": "connect_four", "player": "gbdt-1"})
    assert (
        client.post("/internal/move", content=body, headers={"Content-Type": "text/plain"}).status_code == 422
    )


def test_a_shared_run_brings_in_neither_code_nor_an_engine(runs, tmp_path):
    planted = tmp_path / "planted.py"
    planted.write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    record = json.loads((runs / "connect_four_gbdt" / "run.json").read_text())
    for folder, changes in {
        "planted_gbdt": {"game": str(planted)},
        "mnk_m4_n4_k3_gbdt": {"game": "mnk:m=4,n=4,k=3", "species": f"uci:{sys.executable} {planted} "},
    }.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "run.json").write_text(json.dumps(record | changes))
    catalog = Catalog(data=DataFolder(tmp_path))
    assert "planted" not in catalog.games
    assert "planted_gbdt" in catalog.left_out[0]
    assert not [name for name in catalog.players(catalog.game("mnk:m=4,n=4,k=3")) if "uci" in name]
    assert not (tmp_path / "ran").exists()


def test_a_run_of_a_users_own_hex_is_not_taken_for_the_built_in_games(runs, tmp_path):
    folder = shutil.copytree(runs / "connect_four_gbdt", tmp_path / "hex_gbdt")
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(record | {"game": "hex", "built_in": False}))
    catalog = Catalog(data=DataFolder(tmp_path))
    assert "name its file" in catalog.left_out[0]
    assert "gbdt-best" not in catalog.players(catalog.game("hex"))


def test_a_pasted_game_that_sets_up_a_position_is_not_played_from_the_start(ask):
    assert len(ask("read", text='[Event "a (b)"] 1. 4 {fine} 4 {so (far) good}')["moves"]) == 2
    read = ask("read", text='[FEN "7/7/7/7/7/3x3"] 1. 4 4')
    assert read["moves"] == []
    assert "FEN" in read["fault"]


def test_a_packed_bot_that_follows_its_game_is_the_first_opponent(cli, tmp_path):
    cli("pack", "connect_four", "pretrained@1", "--output", path := str(tmp_path / "friend.gbdtbot"))
    catalog = Catalog(["connect_four", path], DataFolder(tmp_path))
    assert catalog.players(catalog.game("connect_four"))[0] == path
    assert path not in catalog.players(catalog.game("tictactoe"))

    def post(route, **query):
        local = httpx.AsyncClient(
            transport=httpx.ASGITransport(create_app(catalog)), base_url="http://localhost"
        )
        return asyncio.run(local.post(f"/internal/{route}", json={"game": "connect_four", **query}))

    assert post("move", player=f"{path}@3", moves="121212").json()["token"] == "1"
    assert post("review", player=path).json()["simulations"] == COMPILED.review_simulations
    assert post("move", player=str(shutil.copy(path, tmp_path / "unnamed.gbdtbot"))).status_code == 400
    assert "Name the game before its bot" in cli("serve", path, "--port=0", status=2).err
    assert "whose rules are not those of" in cli("serve", "tictactoe", path, "--port=0", status=2).err


def test_every_offered_opponent_moves(ask, client):
    players = client.get("/internal/game", params={"game": "connect_four"}).json()["players"]
    assert [name for name in players if name != "pretrained"][:3] == ["gbdt-best", "gbdt-2", "gbdt-1"]
    assert {"random", "rollout", "alphabeta"} <= set(players)
    for player in players:
        assert ask("move", player=player, moves="444444", time=10)["token"] in "123567"
    assert client.get("/internal/game", params={"game": "bluff"}).json()["players"] == ["gbdt-1", "random"]


def test_a_pretrained_bot_is_the_default_opponent(ask, client, runs, monkeypatch):
    folder = runs / "connect_four_gbdt" / "models" / "generation_000002"
    monkeypatch.setattr("gbdtbots.roster.names.pretrained_folder", lambda game: folder)
    described = client.get("/internal/game", params={"game": "connect_four"}).json()
    assert described["players"][0] == described["analysts"][0] == "pretrained"
    assert ask("analysis", player="pretrained", time=10)["why"]["reasons"]


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(client, monkeypatch):
    monkeypatch.setattr("starlette.responses.guess_type", lambda name: ("text/plain", None))
    assert client.get("/main.js").headers["Content-Type"] == "text/javascript; charset=utf-8"


def test_only_a_bot_with_models_takes_a_level(ask):
    assert ask("move", player="gbdt-best@2", time=10)["token"] in "1234567"
    assert "Unknown player" in ask("move", 400, player="random@2")["detail"]
    assert "no level '9'" in ask("move", 400, player="gbdt-best@9")["detail"]


@pytest.mark.parametrize(
    ("before", "text", "moves", "fault"),
    [
        (
            "",
            "4 4 (3 (2) 1)(5) 6",
            [(-1, "4"), (0, "4"), (0, "3"), (0, "2"), (2, "1"), (0, "5"), (1, "6")],
            "",
        ),
        ("", "1) 4 4 2) 5 0-1", [(-1, "4"), (0, "4"), (1, "5")], ""),
        ("", "4 (3 9 (1) 2) 5", [(-1, "4"), (-1, "3"), (0, "5")], "In a side line: Move 2: '9'"),
        ("", "4 9 (3) 5", [(-1, "4")], "Move 2: '9'"),
        ("", "(3) 4", [], "must follow the move"),
        ("4 4", "5?!", [(-1, "5")], ""),
    ],
)
def test_a_text_is_read_with_its_side_lines_up_to_any_bad_move(ask, before, text, moves, fault):
    read = ask("read", moves=before, text=text)
    assert [(move["parent"], move["text"]) for move in read["moves"]] == moves
    assert fault in read["fault"] and bool(fault) == bool(read["fault"])
    assert not read["is_new_game"]


def test_a_move_that_was_passed_over_is_set_against_the_best(ask):
    found = ask("review", game="quoridor", player="pretrained", moves="e2 e8 e3 e7", played="e2")
    assert found["played"]["move"] == "e2" and found["played"]["rank"] > 1
    assert found["differences"]
    assert all(part["value"] != part["other"] for part in found["differences"])
    described = " ".join(reason["text"] for reason in found["why"]["reasons"])
    assert "Blue" in described and "the mover" not in described.lower()


def test_a_full_queue_is_refused(ask, monkeypatch):
    monkeypatch.setattr("gbdtbots.web.turns.MAX_WAITING", 0)
    assert "Try again" in ask("move", 429, player="random")["detail"]


@pytest.mark.parametrize(
    ("game", "moves", "starred"), [("connect_four", "1122334", 4), ("tictactoe", "a1 b1 b2 c1 c3", 3)]
)
def test_the_winning_line_and_the_last_move_are_marked(ask, game, moves, starred):
    view = ask("position", game=game, moves=moves)
    marked = [shape for shape in view["board"]["shapes"] if shape["text"] == "★"]
    assert [shape["seat"] for shape in marked] == [0] * starred
    assert view["last"] | {"text": "★"} == marked[-1]


def test_an_explanation_adds_up_to_what_the_search_was_told(ask):
    found = ask("analysis", player="gbdt-2", moves="4453", time=300)
    for why in [found["why"], *(move["why"] for move in found["moves"])]:
        parts = sum(part["contribution"] for part in why["reasons"])
        assert why["base"] + parts + why["rest"] == pytest.approx(why["output"])
    best, second = found["moves"][:2]
    odds = math.exp(best["why"]["output"] - second["why"]["output"])
    assert best["prior"] / second["prior"] == pytest.approx(odds, rel=1e-3)


def test_a_seat_is_sent_nothing_that_it_may_not_see(ask):
    tokens = [move["token"] for move in ask("position", game="bluff", moves="roll12 roll56 1x1")["line"]]
    moves = " ".join(tokens)
    for ply in range(4):
        sent = json.dumps(ask("position", game="bluff", moves=moves, ply=ply, seat=0))
        assert "roll" not in sent
        assert "(5, 6)" not in sent
        assert '"kind": "die", "text": "5"' not in sent
        assert ('"kind": "die", "text": "2"' in sent) == (ply > 0)
    ended = ask("position", game="bluff", moves=f"{moves} call", seat=0)
    assert [move["text"] for move in ended["line"]] == ["roll12", "roll56", "1x1", "call"]


def test_a_search_stops_once_its_page_has_gone(client, monkeypatch):
    stopped = threading.Event()

    def study(line, name, data_dir, go, *more):
        if go.stop.wait(PATIENCE):
            stopped.set()

    monkeypatch.setattr(thinking, "study", study)
    with pytest.raises(httpx.ReadTimeout):
        client.post("/internal/analysis", json={"game": "tictactoe", "player": "gbdt-1"}, timeout=2)
    assert stopped.wait(60)


def test_a_bot_keeps_its_tree_from_one_request_to_the_next(tmp_path):
    game, views = load_game("connect_four"), []

    def visits(moves, simulations):
        go = Go(simulations, report=lambda found, seconds: views.extend(found))
        thinking.reply(Line(game, moves), "gbdt-1", DataFolder(tmp_path), go)
        return sum(move.visits for move in views[-1].moves)

    assert visits([], 3000) == 3000
    assert visits(views[-1].principal_variation[:2], 10) > 50
    assert visits([], 10) == 10


def test_threads_reach_the_search_but_not_a_review(cli, runs, monkeypatch):
    asked = []
    monkeypatch.setattr(thinking, "study", lambda line, name, data_dir, go, *more: asked.append(go.threads))
    transport = httpx.ASGITransport(create_app(Catalog(data=DataFolder(runs)), threads=3))
    for route in "analysis", "review":
        local = httpx.AsyncClient(transport=transport, base_url="http://localhost")
        asyncio.run(local.post(f"/internal/{route}", json={"game": "tictactoe", "player": "gbdt-1"}))
    assert asked == [3, None]
    assert "--threads 0" in cli("serve", "--threads=0", status=2).err


def test_a_port_in_use_gets_a_message(cli, site):
    assert "Choose another --port" in cli("serve", "--port", site.rpartition(":")[2], status=1).err


def test_without_the_extra_serve_says_what_to_install(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "gbdtbots.web.server")
    monkeypatch.delattr("gbdtbots.web.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install -e '.[web]'" in cli("serve", status=2).err


def test_the_command_serves_a_users_game_on_loopback_until_ctrl_c(bluff):
    command = [sys.executable, "-m", "gbdtbots", "serve", bluff, "--port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A background job, such as CI may be, hands down an ignored SIGINT.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            assert (
                httpx.get(f"{address}internal/games", timeout=PATIENCE, trust_env=False).json()[0] == "bluff"
            )
            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE) == 130
            assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()
