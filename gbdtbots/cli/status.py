"""`status`: a run's history."""

from collections.abc import Callable
from typing import Any

from gbdtbots.cli import options
from gbdtbots.cli.output import command_line, duration, print_json, print_table


def status(
    env: options.Env, species: options.Species, data_dir: options.DataDir = None, json: options.Json = False
) -> None:
    """Show one row per generation: games, samples, losses, gate, Elo and time per stage."""
    from gbdtbots.game import load_game
    from gbdtbots.pipeline.history import history_rows
    from gbdtbots.store.run import Run

    run = Run.open(load_game(env), species, data_dir)
    rows = history_rows(run)
    if json:
        print_json(rows)
        return
    print_history(rows)
    if len(rows) == 1:
        start = command_line("train", env, species, "6", data_dir=data_dir)
        print(f"\nNothing has been trained in {run.folder}. Start with: {start}")


def _count(number: float) -> str:
    return (
        f"{number / 1e6:.1f}M"
        if number >= 1e6
        else f"{number / 1e3:.0f}k"
        if number >= 1e4
        else f"{number:.0f}"
    )


_COLUMNS: list[tuple[str, str, Callable[[Any], str]]] = [
    ("games", "games", _count),
    ("value\nrows", "value_samples", _count),
    ("policy\nrows", "policy_samples", _count),
    ("value\nloss", "value_loss", "{:.3f}".format),
    ("policy\nloss", "policy_loss", "{:.3f}".format),
    ("gate", "gate", str),
    ("Elo", "elo", "{:.0f}".format),
    ("play", "self_play_seconds", duration),
    ("shards", "samples_seconds", duration),
    ("fit", "fit_seconds", duration),
    ("gate", "gate_seconds", duration),
]


def print_history(rows: list[dict[str, Any]]) -> None:
    lines = []
    for row in rows:
        verdict = "pass" if row["promoted"] else "fail"
        figures = row | {"gate": None if row["promoted"] is None else f"{row['gate_score']:.0%} {verdict}"}
        cells = ("" if figures[key] is None else show(figures[key]) for _, key, show in _COLUMNS)
        lines.append([f"{row['generation']}{'*' * row['champion']}", *cells])
    print_table(["gen", *(heading for heading, _, _ in _COLUMNS)], lines)
    print("* champion")
