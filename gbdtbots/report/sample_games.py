"""A few recorded games, laid out so that a page can step through them without knowing the rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from gbdtbots.game import Game, Shape
from gbdtbots.game.results import DRAW, winner_of
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.report.batches import Games, length
from gbdtbots.report.board_svg import board_svg, seat_colour, shape_svg
from gbdtbots.report.canvas import GREY, canvas
from gbdtbots.store.replays import Replay

MOST_MOVES = 400
CANDIDATES_SHOWN = 3


@dataclass(frozen=True)
class SampleGame:
    title: str
    replay: Replay
    result: str
    moves: int
    moves_shown: int
    board: Markup | None
    """The last position. None for a game that has only a text board."""
    shapes: list[Markup]
    """Each distinct shape once, since most stay from one position to the next."""
    frames: list[dict[str, Any]]
    """For each position: its `shapes` by number, or its `text`, and a `note` on the move that led to it."""
    graph: Markup | None


def sample_games(game: Game, games: Games) -> list[SampleGame]:
    """Raises UnplayableError if the rules have changed."""
    unforced = [replay for replay in games.newest if not replay.opening] or games.newest
    usual = np.median(games.samples[-1].lengths)
    picks = {"Typical length": min(games.newest, key=lambda each: (abs(length(each) - usual), each.opening))}
    if game.is_duel and _comeback(turned := max(unforced, key=_comeback)) > 0:
        picks["Biggest comeback"] = turned
    picks |= dict(zip(("Shortest", "Longest"), games.extremes, strict=True))
    titles: dict[tuple[str, ...], list[str]] = {}
    for title, replay in picks.items():
        titles.setdefault(tuple(replay.moves), []).append(title)
    return [_lay_out(game, ", ".join(names).capitalize(), picks[names[0]]) for names in titles.values()]


def _first_seat_values(replay: Replay) -> dict[int, float]:
    pairs = enumerate(zip(replay.values, replay.seats, strict=True))
    return {ply: -value if seat else value for ply, (value, seat) in pairs if value is not None}


def _comeback(replay: Replay) -> float:
    """How far behind the winner was once thought to be."""
    seat = winner_of(replay.returns) if replay.returns else DRAW
    if seat == DRAW:
        return 0.0
    return max((value if seat else -value for value in _first_seat_values(replay).values()), default=0.0)


def _lay_out(game: Game, title: str, replay: Replay) -> SampleGame:
    positions = walk(game, [replay])
    states = np.concatenate([positions.states, game.apply(positions.states[-1:], positions.played[-1:])])
    numbers: dict[Shape, int] = {}
    frames: list[dict[str, Any]] = []
    board = None
    for ply in range(min(len(replay.moves), MOST_MOVES) + 1):
        state = states[ply : ply + 1]
        frame: dict[str, Any] = {"note": _note(replay, ply - 1) if ply else "The start."}
        if board := game.draw(state):
            frame["shapes"] = [numbers.setdefault(shape, len(numbers)) for shape in board.shapes]
            frame["captions"] = board.captions
        else:
            frame["text"] = game.text_board(state)
        frames.append(frame)
    return SampleGame(
        title,
        replay,
        _result(replay),
        length(replay),
        sum(seat >= 0 for seat in replay.seats[:MOST_MOVES]),
        board_svg(board, f"Board: {title}") if board else None,
        list(map(shape_svg, numbers)),
        frames,
        _graph(replay, title, len(frames) - 1) if game.is_duel else None,
    )


def _note(replay: Replay, ply: int) -> str:
    move, seat, value, policy = replay.moves[ply], replay.seats[ply], replay.values[ply], replay.policies[ply]
    if seat < 0:
        return f"Chance gave {move}."
    number = sum(each >= 0 for each in replay.seats[: ply + 1])
    if ply < replay.opening:
        return f"{number}. {move} was chosen for player {seat + 1}, to vary the opening."
    note = f"{number}. Player {seat + 1} played {move}" + (
        "." if value is None else f", at a value of {value:+z.2f}."
    )
    if policy and set(policy) != {move} and (total := sum(policy.values())) > 0:
        leading = sorted(policy.items(), key=lambda entry: -entry[1])[:CANDIDATES_SHOWN]
        note += f" Candidates: {', '.join(f'{name} ({weight / total:.0%})' for name, weight in leading)}."
    return note


def _result(replay: Replay) -> str:
    ending = f" ({replay.ending})" if replay.ending else ""
    if not replay.returns:
        return f"No result{ending}"
    if len(replay.returns) != 2:
        return f"Returns {', '.join(f'{result:+g}' for result in replay.returns)}{ending}"
    seat = winner_of(replay.returns)
    return ("Draw" if seat == DRAW else f"Player {seat + 1} won") + ending


def _graph(replay: Replay, title: str, last: int) -> Markup | None:
    # A value stands at the position after its move, where the note quotes it.
    values = {ply + 1: value for ply, value in _first_seat_values(replay).items() if ply < last}
    if len(values) < 2:
        return None
    plies, heights = np.array(list(values)), np.array(list(values.values()))
    with canvas(f"Value after each move: {title}", height=0.85, bare=True) as drawing:
        axes = drawing.axes
        for seat, ahead in enumerate((heights >= 0, heights <= 0)):
            axes.fill_between(
                plies, heights, where=ahead, interpolate=True, color=seat_colour(seat), alpha=0.6, linewidth=0
            )
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.set(xlim=(0, last), ylim=(-1.05, 1.05))
    return drawing.svg
