"""One recorded position: what its best move does, and the models' reasons, drawn on its board."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from gbdtbots.game import Board
from gbdtbots.models.explain import Explainer
from gbdtbots.models.reasons import Reason, Reasons
from gbdtbots.notation.lines import read_move
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.analysis import analyze
from gbdtbots.play.players.consequences import Consequence, consequences
from gbdtbots.report.board_svg import board_svg, mark_svg, seat_colour, tint_svg
from gbdtbots.settings.pace import pace_of
from gbdtbots.store.replays import Replay
from gbdtbots.store.run import Run

REASONS_SHOWN, TINTS_SHOWN = 4, 12
HOW_FAR = 0.6
"""Into the game. By then a position has something to say, and is seldom decided."""
FOR, AGAINST = "#2e8b6a", "#c2415d"

Side = tuple[str, str]
"""What a contribution does, and its colour."""


class Breakdown(NamedTuple):
    title: str
    board: Markup | None
    key: list[Side]
    reasons: list[tuple[Reason, Side]]


class Explained(NamedTuple):
    moves: int
    """That the players have made."""
    mover: int
    best_move: str
    text_board: str
    """Empty where there is a drawing."""
    consequences: list[Consequence]
    breakdowns: list[Breakdown]


def explained_position(run: Run, generation: int, replay: Replay) -> Explained | None:
    """None for a game in which no seat has moved."""
    game, plies = run.game, [ply for ply, seat in enumerate(replay.seats) if seat >= 0]
    if not plies:
        return None
    states, moves = walk(game, [replay]).states, int(HOW_FAR * len(plies))
    choices = (at for at in range(moves, len(plies)) if len(game.legal_moves(states[[plies[at]]]).moves) > 1)
    moves = next(choices, moves)
    state, mover = states[[plies[moves]]], replay.seats[plies[moves]]
    names, board = [f"player {seat + 1}" for seat in range(game.seats)], game.draw(state)
    player = generation_of(run, generation).player(game, Limit(pace_of(game).review_simulations))
    found = next(analyze(game, player, [state]))
    best, explainer = found.moves[0].move, Explainer(game, run.generation(generation))

    def of_move(contribution: float) -> Side:
        return (f"Speaks for {best}", FOR) if contribution > 0 else (f"Speaks against {best}", AGAINST)

    def of_position(contribution: float) -> Side:
        if contribution < 0 and not game.is_duel:
            return f"Hurts {names[mover]}", AGAINST
        seat = mover if contribution > 0 else 1 - mover
        return f"Helps {names[seat]}", seat_colour(seat)

    for_move = explainer.reasons(state, names, read_move(game, state, best))
    return Explained(
        moves,
        mover,
        best,
        "" if board else game.text_board(state),
        consequences(game, player, state, found, names),
        [
            _breakdown("What counts for the move", for_move, board, of_move),
            _breakdown("Who stands better, and why", explainer.reasons(state, names), board, of_position),
        ],
    )


def _breakdown(title: str, found: Reasons, board: Board | None, side: Callable[[float], Side]) -> Breakdown:
    rows = [(reason, side(reason.contribution)) for reason in found.reasons[:REASONS_SHOWN]]
    if board is None:
        return Breakdown(title, None, [], rows)
    tints = [tint for tint in found.tints[:TINTS_SHOWN] if tint.contribution]
    under = [
        tint_svg(replace(cell, text=""), side(amount)[1], abs(amount / tints[0].contribution))
        for cell, amount in tints
    ]
    key, over = list(dict.fromkeys(side(tint.contribution) for tint in tints)), []
    if drawn := next((reason for reason in found.reasons if reason.shapes), None):
        over = list(map(mark_svg, drawn.shapes))
        key.append((f"Drawn: {drawn.text}", ""))
    return Breakdown(title, board_svg(board, title, under, over), key, rows)
