"""A run's games as text or a table that `import` reads again."""

import codecs
import csv
import gzip
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from gbdtbots.errors import UsageError, unknown
from gbdtbots.game import Game
from gbdtbots.game.results import DRAW, winner_of
from gbdtbots.notation.words import SCORES
from gbdtbots.records.sources import DOCUMENT, DOCUMENT_LINES, Source
from gbdtbots.records.tables import as_cell
from gbdtbots.store.destination import Destination
from gbdtbots.store.replays import Replay, read_replays, replay_files
from gbdtbots.store.run import Run

SEPARATORS = {"csv": ",", "tsv": "\t"}
FORMATS = ("text", *SEPARATORS)


def choose_format(asked: str | None, path: Path | None) -> str:
    kind = Source(path, named=True).kind if path else ""
    if kind in (DOCUMENT, DOCUMENT_LINES):
        raise UsageError(f"export writes text or a table, not {kind}. End the name in .txt, .csv or .tsv.")
    if asked is None:
        return kind[1:] if kind[1:] in SEPARATORS else "text"
    if asked.lower() not in FORMATS:
        raise unknown("format", asked, FORMATS)
    return asked.lower()


def choose_batches(run: Run, asked: Sequence[int]) -> list[int]:
    batches = run.batches()
    if not batches:
        raise UsageError(
            f"{run.folder} has no games. Check --data-dir, or play some with `{run.command('train', 2)}`."
        )
    if missing := set(asked) - set(batches):
        raise UsageError(
            f"{run.folder} has no batch {min(missing)}. Choose from {batches[0]} to {batches[-1]}."
        )
    return sorted(set(asked)) or batches


def export_file(run: Run, batches: Sequence[int], form: str, destination: Destination) -> int:
    """Returns how many games the file holds."""
    with destination.open() as file:
        if destination.path.suffix.lower() != ".gz":
            return export_games(run, batches, form, codecs.getwriter("utf-8")(file))
        with gzip.GzipFile(destination.path.name, "wb", fileobj=file) as packed:
            return export_games(run, batches, form, codecs.getwriter("utf-8")(packed))


def export_games(run: Run, batches: Sequence[int], form: str, file: TextIO | codecs.StreamWriter) -> int:
    games = 0
    if form in SEPARATORS:
        table = csv.writer(file, delimiter=SEPARATORS[form], lineterminator="\n")
        players = [f"player_{seat}" for seat in range(run.game.seats)]
        table.writerow(["batch", *players, "winner_seat", "moves"])
    for batch, replay in _replays(run, batches):
        games += 1
        if form in SEPARATORS:
            winner = None if replay.returns is None else winner_of(replay.returns)
            moves = as_cell(" ".join(replay.moves))
            table.writerow(
                [batch, *map(as_cell, replay.players), "draw" if winner == DRAW else winner, moves]
            )
        else:
            file.write(" ".join([*replay.moves, *_score(run.game, replay)]) + "\n")
    return games


def _replays(run: Run, batches: Iterable[int]) -> Iterator[tuple[int, Replay]]:
    for batch in batches:
        for path in replay_files(run.batch_folder(batch)):
            yield from ((batch, replay) for replay in read_replays(path))


def _score(game: Game, replay: Replay) -> list[str]:
    """Only for a game whose ending has a reason of its own, such as a resignation or a forfeit."""
    if replay.returns is None or game.seats != 2 or not replay.ending:
        return []
    winner = winner_of(replay.returns)
    return [f"[{next(score for score, seat in SCORES.items() if seat == winner)}]"]
