"""`status`: a run's history."""

import csv
import sys
import textwrap
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import duration, print_json, print_table
from gbdtbots.errors import UsageError
from gbdtbots.suggestions import command_line

if TYPE_CHECKING:
    from gbdtbots.store.run import Run

Row = dict[str, Any]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def status(
    env: options.Env,
    species: options.Species,
    data_dir: options.DataDir = None,
    json: options.Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print every column as CSV.")] = False,
) -> None:
    """Show one row per generation: games, samples, losses, gate, Elo, baselines and time per stage."""
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.pipeline.history.rows import history_rows
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.store.notices import notices

    if json and as_csv:
        raise UsageError("Give --json or --csv, not both.")
    run = DataFolder(data_dir).open_run(load_game(env), species)
    rows = history_rows(run)
    if json:
        print_json(rows)
    elif as_csv:
        print_csv(rows)
    else:
        print_stopped_games(run, rows)
        print_history(rows, by_return=run.game.seats == 1)
        for batch in run.unfinished_batches():
            print(f"Batch {batch} is being played, or was interrupted.")
        if len(rows) > 1:
            print_verdict(run, rows)
    for notice in notices(run):
        print(notice, file=sys.stderr)
    if len(rows) == 1:
        start = run.command("train", 6)
        advice = f"No generation has been trained in {run.folder}. To train: {start}"
        print(advice, file=sys.stderr if json or as_csv else sys.stdout)


def print_stopped_games(run: "Run", rows: list[Row]) -> None:
    from gbdtbots.pipeline.history.stopped_games import stopped_games

    if len(rows) > 1 and (stopped := stopped_games(run, rows[-1])):
        print(textwrap.fill(stopped.sentences, 80))
        if shown := stopped.shown(run):
            print(shown)
            print(f"To step through it: {command_line(*stopped.words(run), *run.data_option)}")
        print()


def print_verdict(run: "Run", rows: list[Row]) -> None:
    from gbdtbots.pipeline.history.verdict import verdict_of

    verdict = verdict_of(run, rows)
    name = verdict.name or "too early to tell"
    print(f"\nVerdict: weaker than rollout; {name}" if verdict.loses_to_rollout else f"\nVerdict: {name}")
    for sentence in (*verdict.evidence, f"{verdict.advice}."):
        print(textwrap.fill(sentence, 80, initial_indent="  ", subsequent_indent="    "))
    print(f"Next: {verdict.command(run)}")


def print_csv(rows: list[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_inert, row.values()) for row in rows)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def _count(number: float) -> str:
    if number >= 999_500:
        return f"{number / 1e6:.{int(number < 99_950_000)}f}M"
    return f"{number / 1e3:.0f}k" if number >= 10_000 else f"{number:.0f}"


_TRAINING: list[tuple[str, str, Callable[[Any], str]]] = [
    ("games", "games", _count),
    ("value\nrows", "value_samples", _count),
    ("policy\nrows", "policy_samples", _count),
    ("value\nloss", "value_loss", "{:.3f}".format),
    ("policy\nloss", "policy_loss", "{:.3f}".format),
    ("play\ntime", "self_play_seconds", duration),
    ("shard\ntime", "samples_seconds", duration),
    ("fit\ntime", "fit_seconds", duration),
    ("gate\ntime", "gate_seconds", duration),
]


def print_history(rows: list[Row], by_return: bool = False) -> None:
    """The work, then the strength: one table of both would not fit 80 columns."""
    from gbdtbots.pipeline.history.exploitability import exploitability_text
    from gbdtbots.play.players.baselines import BASELINES

    if trained := rows[1:]:
        work = (
            [_label(row), *("" if row[key] is None else show(row[key]) for _, key, show in _TRAINING)]
            for row in trained
        )
        print_table(["gen", *(heading for heading, _, _ in _TRAINING)], work)
        print()
    if any(row["exploitability"] is not None for row in rows):
        figures = ([_label(row), exploitability_text(row), _gain(row), _score(row, "random")] for row in rows)
        print_table(["gen", "exploitability", "Elo gain (95%)", "random"], figures)
        print('* marks the champion, and "v 3" means against generation 3.')
        print("Exploitability is what an opponent who knows the bot's strategy gains in a game.")
        return
    baselines = [name for name in BASELINES if any(_score(row, name) for row in rows)]
    strength = (
        [
            _label(row),
            _gate(row, by_return),
            _elo(row),
            _gain(row),
            *(_score(row, name) for name in baselines),
        ]
        for row in rows
    )
    print_table(["gen", "gate", "Elo", "Elo gain (95%)", *baselines], strength)
    print('* marks the champion, and "v 3" means against generation 3.')
    if baselines:
        print("Under each fixed opponent is the score against it. A draw counts half.")


def _label(row: Row) -> str:
    return f"{row['generation']}*" if row["champion"] else str(row["generation"])


def _gate(row: Row, by_return: bool) -> str:
    if row["promoted"] is None:
        return "" if row["head_batch"] is None else "pending"
    result = f"return {row['gate_return']:.3g}" if by_return else f"{row['gate_score']:.0%}"
    return f"{result} v {row['gate_opponent']} {'pass' if row['promoted'] else 'fail'}"


def _elo(row: Row) -> str:
    return "" if row["elo"] is None else f"{row['elo']:z.0f}"


def _gain(row: Row) -> str:
    if row["gain_elo"] is None:
        return ""
    return f"{row['gain_elo']:+z.0f} ± {row['gain_elo_high'] - row['gain_elo']:3.0f} v {row['gain_opponent']}"


def _score(row: Row, baseline: str) -> str:
    """Empty where the games are too few to tell anything."""
    from gbdtbots.pipeline.history.opponents import FEWEST_TELLING_GAMES

    games = sum(row[f"{baseline}_{figure}"] or 0 for figure in ("wins", "draws", "losses"))
    return f"{row[f'{baseline}_score']:.0%}" if games >= FEWEST_TELLING_GAMES else ""
