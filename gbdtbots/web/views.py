"""A position as the page needs it, so that the page holds no rules."""

from typing import Any

from gbdtbots.arena.line import Line, result_text, winners
from gbdtbots.errors import UsageError
from gbdtbots.game import OVER, Game, Shape
from gbdtbots.game.notation import legal_texts

COLOURS = ("Blue", "Orange", "Green", "Purple", "Yellow", "Red")
"""The seats' colours in style.css."""


def seat_names(game: Game) -> list[str]:
    if game.seats > len(COLOURS):
        return [f"Seat {seat + 1}" for seat in range(game.seats)]
    return list(COLOURS[: game.seats])


def position_view(line: Line, ply: int | None, seat: int | None) -> dict[str, Any]:
    """The position after `ply` moves, by default all, as `seat` may see it."""
    game, plies = line.game, len(line.moves)
    ply = plies if ply is None else ply
    if ply > plies:
        raise UsageError(f"The game has {plies} moves, so there is no position after {ply}.")
    if seat is not None and seat >= game.seats:
        raise UsageError(f"{game.name} has no seat {seat}. Choose from 0 to {game.seats - 1}.")
    state, mover, visible = line.states[ply], line.movers[ply], line.may_see(ply, seat)
    board = game.draw(state) if visible else None
    returns = line.returns() if mover == OVER else None
    return {
        "line": [
            {"token": token, "text": line.shown_move(index, seat), "seat": line.movers[index]}
            for index, token in enumerate(line.tokens)
        ],
        "mover": mover,
        "board": board,
        "text": game.text_board(state) if visible and not board else None,
        "legal": list(legal_texts(game, state)) if visible and mover >= 0 else [],
        "last": _last_shape(line, ply) if board and ply and line.may_see(ply - 1, seat) else None,
        "result": returns and result_view(game, returns, game.ending(state)),
    }


def result_view(game: Game, returns: list[float] | None, ending: str) -> dict[str, Any]:
    low, high = game.return_range
    return {
        "text": result_text(game, returns, seat_names(game), ending),
        "winners": winners(game, returns) if returns else [],
        "value": 2 * (returns[0] - low) / (high - low) - 1 if returns else None,
    }


def _last_shape(line: Line, ply: int) -> Shape | None:
    before = line.game.draw(line.states[ply - 1])
    targets = before.targets if before else ()
    return next((target.preview for target in targets if target.move == line.texts[ply - 1]), None)
