import json
import re
import shlex
import shutil
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs
from support.paths import EXAMPLES

from gbdtbots.game import Board, Shape
from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline.history.rows import COLUMNS
from gbdtbots.report import batches, history_figures
from gbdtbots.report.board_svg import board_svg
from gbdtbots.report.canvas import canvas
from gbdtbots.report.meanings import push_of
from gbdtbots.report.probes import Probe, calibration, effects, probe_of
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.replays import Replay, encode_replays, read_replays, replay_files

COMMAND = re.compile(r"<code>(gbdtbots .*?)</code>")
OF_GAMES = {"variety", "length", "openings"}
OF_POSITIONS = {"calibration", "value-effects", "policy-effects"}
OF_MODELS = {f"{kind}-{name}" for kind in ("value", "policy") for name in ("importance", "curve", "tree")}


@pytest.fixture
def report(cli):
    return lambda env, species="gbdt": cli("report", env, species, "--output", "-").out


def figures(html):
    return set(re.findall(r'<figure id="([\w-]+)"', html))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_report_needs_no_shard_and_changes_nothing_in_the_run(cli, run, sticks, tmp_path, monkeypatch):
    for shard in run.folder.rglob("*samples_*"):
        shard.unlink()
    before = contents(run.folder)
    monkeypatch.chdir(tmp_path)
    written = json.loads(cli("report", Path(shutil.copy(sticks, tmp_path)).name, "gbdt", "--json").out)
    assert written == {"output": f"{run.folder.name}.html", "notes": []}
    html = Path(written["output"]).read_text(encoding="utf-8")
    assert figures(html) >= OF_GAMES | OF_POSITIONS | OF_MODELS | {"elo", "baselines", "time", "value-losses"}
    assert (
        "gbdt-3, which learned from these games" in html
        and "gbdt-2, which has never seen these games" in html
    )
    assert str(tmp_path) not in html and str(Path(sticks).parent) not in html
    assert contents(run.folder) == before


def test_with_nothing_trained_it_says_how_to_start(report, data_dir):
    html = report("tictactoe")
    assert "gbdtbots train tictactoe gbdt --minutes 10" in html and not figures(html)
    assert not data_dir.exists()


def test_one_generation_that_learned_nothing_is_still_read(cli, report, sticks, tiny):
    learn_nothing = [f"--set={kind}.min_leaf_rows=9999" for kind in ("value", "policy")]
    cli("train", sticks, "gbdt", 2, *tiny, "--set=arena.threshold=1", *learn_nothing)
    html = report(sticks)
    assert "No generation has passed the gate" in html and "No tree has a split" in html
    assert figures(html) >= OF_GAMES | {"elo", "time", "value-curve", "value-tree", "calibration"}
    assert not re.search(r"\b(nan|None|inf)\b", html)


def test_imports_alone_show_their_games(cli, report, tmp_path):
    (tmp_path / "games.txt").write_text("a1 b1 a2 b2 a3\nb2 a1 c3\n")
    cli("import", "tictactoe", "gbdt", tmp_path / "games.txt")
    html = report("tictactoe")
    assert figures(html) == OF_GAMES
    assert "--no-self-play" in html and "Player 1 won" in html and "No result" in html


def test_stale_features_and_damaged_files_cost_only_their_own_figures(cli, run, changed_sticks):
    replay_files(run.batch_folder(2))[0].write_bytes(b"cut")
    run.generation(3).dump_path("policy").write_text("{")
    finished = cli("report", changed_sticks("self.heap % 4", "self.heap % 5"), "gbdt", "--output", "-")
    assert figures(finished.out) & (OF_GAMES | OF_POSITIONS | OF_MODELS) == OF_GAMES | OF_MODELS - {
        "policy-tree"
    }
    for told in finished.out, finished.err:
        assert "--force" in told and "replays_0001of0002.jsonl.gz" in told and "dump cannot be read" in told


def test_games_under_other_rules_are_not_drawn(report, run, changed_sticks):
    html = report(changed_sticks("heap: int = 21", "heap: int = 5"))
    assert "do not fit the present rules" in html and 'class="game"' not in html


def test_a_species_without_search_is_read_like_any_other(cli, report, tiny):
    bluff = EXAMPLES / "bluff.py"
    cli("train", bluff, "gbdt_q", 2, *tiny, "--set=self_play.games=256", "--set=self_play.chunk_games=256")
    html = report(bluff, "gbdt_q")
    assert figures(html) >= OF_GAMES | OF_MODELS | OF_POSITIONS
    assert "mean squared error" in html and "Chance gave roll" in html
    assert "mean squared error" in cli("inspect", bluff, "gbdt_q-2").out
    out = cli("analyze", bluff, "gbdt_q-2", "--moves", "roll12 roll66", "--explain").out
    assert "an advantage of" in out and "softmax" not in out


@pytest.mark.parametrize("seats", [1, 3])
def test_any_number_of_seats_gets_a_report(cli, report, tiny, changed_sticks, seats):
    rules = f"""
    seats, zero_sum = {seats}, False

    def apply(self, move):
        return Sticks(self.heap - move, (self.turn + 1) % {seats})

    def outcome(self):
        return None if self.heap else [(seat == self.turn) - 0.5 for seat in range({seats})]

    def features("""
    env = changed_sticks("\n    def features(", rules)
    cli("train", env, "gbdt_q", 2, *tiny)
    html = report(env, "gbdt_q")
    assert "Returns " in html and ("Player 3: " in html) == ("gbdtbots balance" in html) == (seats == 3)


def test_no_output_path_takes_the_place_of_a_runs_file(cli, run, sticks, tmp_path):
    replay = replay_files(run.batch_folder(1))[0]
    (tmp_path / "link.html").symlink_to(replay)
    before = contents(run.folder)
    new_replay = replay.with_name("more.jsonl.gz")
    for path in replay, tmp_path / "link.html", new_replay, run.folder / "run.json", run.folder:
        assert str(path) in cli("report", sticks, "gbdt", "--output", path, status=2).err
    assert contents(run.folder) == before


def test_a_report_replaces_an_earlier_one_and_names_a_place_it_cannot_write(cli, tmp_path):
    for _ in range(2):
        cli("report", "tictactoe", "gbdt", "--output", tmp_path / "new" / "page")
    inside_a_file = tmp_path / "new" / "page" / "report.html"
    assert str(inside_a_file) in cli("report", "tictactoe", "gbdt", "--output", inside_a_file, status=1).err


def test_a_page_that_is_not_as_this_run_wrote_it_is_replaced_only_by_force(cli, tmp_path):
    words = ("report", "tictactoe", "gbdt", "--output", page := tmp_path / "index.html")
    cli(*words)
    assert "--force" in cli("report", "tictactoe", "gbdt_q", "--output", page, status=2).err
    for text in "<html>My own</html>", page.read_text().replace("<body", "<body id=mine", 1):
        page.write_text(text)
        assert "--force" in cli(*words, status=2).err
        assert page.read_text() == text
    cli(*words, "--force")


def test_a_long_run_is_sampled_from_first_batch_to_last(run, monkeypatch):
    for batch in range(3, 101):
        shutil.copytree(
            run.batch_folder(2), run.batch_folder(batch), ignore=shutil.ignore_patterns("*samples*")
        )
    opened = []
    monkeypatch.setattr(batches, "read_replays", lambda path: opened.append(path) or read_replays(path))
    monkeypatch.setattr(batches, "GAMES_PER_BATCH", 20)
    numbers = [sample.batch for sample in batches.read_games(run, []).samples]
    assert (numbers[0], numbers[-1], len(numbers), len(opened)) == (
        1,
        100,
        24,
        24 + 2,
    )  # the newest is read whole


def test_figures_of_a_thousand_generations_stay_small():
    rng = np.random.default_rng(0)
    rows = [
        {column: rng.random() for column in COLUMNS}
        | {"generation": number, "champion": number == 1000, "promoted": bool(number % 3)}
        for number in range(1, 1001)
    ]
    drawn = [
        history_figures.elo_figure(rows),
        history_figures.baseline_figure(rows),
        history_figures.time_figure(rows),
    ]
    assert sum(map(len, drawn)) < 600_000


def test_calibration_recovers_a_known_overconfidence():
    rng = np.random.default_rng(0)
    predicted = rng.uniform(-1, 1, 20_000)
    results = np.where(rng.random(20_000) < 0.5 + predicted / 4, 1.0, -1.0)
    curve = calibration(predicted, Probe(None, None, np.arange(20_000), results))
    assert curve.observed == pytest.approx(curve.predicted / 2, abs=0.07)
    assert curve.margin == pytest.approx(1.96 * np.sqrt((1 - curve.observed**2) / 2000), rel=0.06)
    # The same games ten times over are no more evidence.
    repeated = calibration(
        predicted.repeat(10), Probe(None, None, np.arange(200_000) // 10, results.repeat(10))
    )
    assert repeated.margin == pytest.approx(curve.margin)


def game_of(moves, returns, opening=0):
    blank = [None] * len(moves)
    seats = [ply % 2 for ply in range(len(moves))]
    return Replay(
        id="",
        game="",
        players=[],
        returns=returns,
        opening=opening,
        moves=moves,
        seats=seats,
        values=blank,
        policies=blank,
    )


def test_results_are_the_movers_own(run):
    probe = probe_of(run.game, [game_of(["one"] * 21, [1, -1]), game_of(["one"], None)])
    np.testing.assert_array_equal(probe.results, [1, -1] * 10 + [1, np.nan])


def test_the_leading_effect_is_the_games_known_law(run):
    probe = probe_of(run.game, batches.read_games(run, []).newest)
    effect = effects(run.game, run.generation(3), "value", probe)[0]
    assert (effect.feature.name, effect.values.tolist()) == ("rest", [0, 1, 2, 3])
    assert effect.mean[0] < 0 < effect.mean[1:].min()


def test_random_openings_do_not_count_as_choices():
    games = [game_of(list("abcde"), [1, -1])] * 6 + [game_of(list("abcdf"), [0, 0])] * 3
    games += [game_of(list("ba"), None)] * 3 + [game_of(list("zzzz"), [1, -1], opening=1)] * 50
    assert batches.common_openings(games) == [(tuple("abcd"), 9, 0.75), (tuple("ba"), 3, 0.25)]


def store_batch(run, *files):
    folder = run.batch_folder(3)
    folder.mkdir()
    for number, replays in enumerate(files):
        named = [structs.replace(replay, game=run.game.name) for replay in replays]
        (folder / f"{number}.jsonl.gz").write_bytes(encode_replays(named))


def test_a_games_length_leaves_out_chance_and_the_typical_game_has_the_median(cli, report, tiny):
    bluff = EXAMPLES / "bluff.py"
    cli("train", bluff, "gbdt_q", 2, *tiny)
    stored = replay_files(DataFolder().open_run(load_game(str(bluff)), "gbdt_q").batch_folder(1))
    lengths = [len(replay.moves) - 2 for path in stored for replay in read_replays(path)]
    page = report(bluff, "gbdt_q")
    shown = {
        title: int(re.search(rf"<h3>[^<]*{title}[^<]*<small>[^<]* (\d+) moves", page, re.IGNORECASE)[1])
        for title in ("shortest", "typical", "longest")
    }
    assert (shown["shortest"], shown["longest"]) == (min(lengths), max(lengths))
    assert shown["typical"] == pytest.approx(np.median(lengths), abs=0.5)


def test_after_a_feature_has_changed_the_next_command_runs(cli, run, report, changed_sticks):
    env = changed_sticks("self.heap % 4", "self.heap % 5")
    cli(*shlex.split(unescape(COMMAND.search(report(env))[1]))[1:], "--workers=1")
    assert "has since changed" not in report(env)


def test_the_longest_game_is_the_longest_of_its_whole_batch(run, report, sticks, monkeypatch):
    monkeypatch.setattr(batches, "GAMES_PER_BATCH", 2)
    short = [game_of(["=two"] * length, None) for length in (3, 4)]
    store_batch(run, short, [game_of(["one"] * 21, [1, -1], opening=2)])
    assert re.search(r"Longest <small>[^<]* (\d+) moves", report(sticks))[1] == "21"


def test_every_command_on_the_page_works_when_pasted(cli, sticks_data, tmp_path):
    elsewhere = shutil.copytree(sticks_data, tmp_path / "my runs")
    page = cli("report", "tictactoe", "gbdt", "--data-dir", elsewhere, "--output", "-").out
    commands = {words[1]: words for words in map(shlex.split, map(unescape, COMMAND.findall(page)))}
    assert set(commands) >= {"train", "inspect", "analyze", "status", "balance"}
    assert all(words[-2:] == ["--data-dir", str(elsewhere)] for words in commands.values())
    for name in "inspect", "analyze", "status":
        assert cli(*commands[name][1:]).out
    assert cli(*commands["balance"][1:], "--games=4").out


def test_rows_and_time_are_those_of_status(cli, run, report, sticks):
    rows, page = json.loads(cli("status", sticks, "gbdt", "--json").out), report(sticks)
    for kind in "value", "policy":
        assert f"<td>{kind}</td><td>{rows[-1][f'{kind}_samples']:,}</td>" in page
    for row in rows[1:]:
        row["samples_seconds"] *= 16  # as if that many workers had shared it
    stages = history_figures.stage_seconds(rows)
    assert sum(stages.values()).tolist() == pytest.approx([row["wall_seconds"] or 0 for row in rows])


def test_the_page_opens_with_the_verdict_and_the_next_step_of_status(cli, runs, report):
    said, page = " ".join(cli("status", "tictactoe", "gbdt").out.split()), report("tictactoe")
    first = re.search(r'</h1>\s*<div id="verdict"[^>]*>\s*<h2>.*?</h2>\s*<p>(.*?)</p>', page, re.DOTALL)
    assert unescape(first[1]) in said
    assert said.endswith(f"Next: {COMMAND.search(page)[1]}")


def test_the_page_says_what_the_leading_feature_means_and_which_way_it_pushes(report, run, sticks):
    leading = re.search(r'<div id="leading">.*?</li>', report(sticks), re.DOTALL)[0]
    assert re.search(r"<code>rest</code>", leading) and re.search(r"from \d+% at 0 to", leading)
    values = np.array([-2.0, 0.0, 3.0])
    assert push_of(values, np.log([3, 1, 1 / 9])).startswith("Higher is worse for the mover")
    assert push_of(values, np.log([1 / 3, 9, 1 / 2])) == (
        "It pushes both ways. In an otherwise even position, "
        "the mover's chances run from 25% at -2 to 90% at 0."
    )


def test_an_effect_that_rises_unevenly_still_rises():
    assert push_of(np.arange(8.0), np.array([-1, -0.6, -0.8, 0, -0.3, 0.5, 0.2, 1])).startswith(
        "Higher is better"
    )


def test_text_in_a_drawing_stays_text():
    with canvas('"><script>') as drawing:
        drawing.axes.set_title(r"<script>$\frac$ 棋")
    board = board_svg(Board(1, 1, (Shape("piece", 0, 0, seat=9, text="<script>"),)), '"><script>')
    for svg in drawing.svg, board:
        assert "<script" not in svg and svg.count("&lt;script&gt;") == 2
