"""A position as the page needs it, so that the page holds no rules."""

import re
from dataclasses import replace
from typing import Any

from gbdtbots.errors import UsageError
from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.game import CHANCE, OVER, Board, Game, States, Target
from gbdtbots.game.fields import Values
from gbdtbots.game.results import winners
from gbdtbots.notation.lines import legal_texts
from gbdtbots.play.arena.line import UNSEEN, Line, result_text
from gbdtbots.web.table import TableView, moves_of_cards

COLOURS = ("Blue", "Orange", "Green", "Purple", "Yellow", "Red")
"""The seats' colours in style.css."""
RECENT_MOVES = 12
FACES = set("123456")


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
    state, mover, seen = line.states[ply], line.movers[ply], line.view(ply, seat)
    may_move = line.may_see(ply, seat) and mover >= 0
    board = None if seen is None else _board(game, seen, may_move)
    returns = line.returns() if mover == OVER else None
    shows_last = board and ply and line.may_see(ply - 1, seat)
    last = target_of(game.draw(line.states[ply - 1]), line.texts[ply - 1]) if shows_last else None
    return {
        "line": [
            {"token": token, "text": line.shown_move(index, seat), "seat": line.movers[index]}
            for index, token in enumerate(line.tokens)
        ],
        "mover": mover,
        "board": board and {key: part for key, part in vars(board).items() if key != "reasons"},
        "text": None if seen is None or board else game.text_board(seen),
        "table": _table(line, ply, seat, board),
        "recent": [_recent(line, index, seat) for index in range(_last_own_move(line, ply, seat), ply)][
            -RECENT_MOVES:
        ],
        "legal": list(legal_texts(game, state)) if may_move else [],
        "last": last and last.preview,
        "last_source": last and last.source,
        "result": returns and result_view(game, returns, game.ending(state)),
    }


def _board(game: Game, seen: States, may_move: bool) -> Board | None:
    """Another seat's targets would tell what it holds."""
    board = game.draw(seen)
    return replace(board, targets=()) if board and game.secrets and not may_move else board


def _last_own_move(line: Line, ply: int, seat: int | None) -> int:
    """The ply from which on things are news to `seat`. None holds every seat."""
    own = (at for at in reversed(range(ply)) if line.movers[at] >= 0 and seat in (None, line.movers[at]))
    return next(own, 0)


def _values(line: Line, ply: int, seat: int | None) -> Values:
    game, seen = line.game, line.view(ply, seat)
    return game.field_values(seen) if isinstance(game, AdaptedGame) and seen is not None else {}


def _table(line: Line, ply: int, seat: int | None, board: Board | None) -> dict[str, Any] | None:
    """None for a game without fields, and for one whose own drawing stands for them."""
    game, now = line.game, _values(line, ply, seat)
    if not now or not isinstance(game, AdaptedGame) or (board and not game.board):
        return None
    may_move = line.movers[ply] >= 0 and line.may_see(ply, seat)
    card_moves = moves_of_cards(game, line.states[ply], now) if may_move else {}
    before = _values(line, _last_own_move(line, ply, seat), seat)
    is_declared = any(field.declared for field in game.description.fields)
    return TableView(game, now, before, card_moves).panels() | {"is_declared": is_declared}


def _recent(line: Line, ply: int, seat: int | None) -> dict[str, Any]:
    """A move of chance is a roll if the digits in its outcomes' names are those of a die."""
    text, dice = line.shown_move(ply, seat), []
    if line.movers[ply] == CHANCE and text != UNSEEN:
        digits = [re.findall(r"[0-9]", outcome) for outcome in legal_texts(line.game, line.states[ply])]
        if set().union(*digits) == FACES and len(set(map(len, digits))) == 1:
            dice = list(map(int, re.findall(r"[0-9]", text)))
    return {"text": text, "seat": line.movers[ply], "dice": dice}


def result_view(game: Game, returns: list[float] | None, ending: str) -> dict[str, Any]:
    low, high = game.return_range
    values = [2 * (result - low) / (high - low) - 1 for result in returns or ()]
    return {
        "text": result_text(game, returns, seat_names(game), ending),
        "winners": winners(returns[: game.seats]) if returns else [],
        "value": values[0] if values else None,
        "seat_values": values,
    }


def target_of(board: Board | None, move: str) -> Target | None:
    return next((target for target in board.targets if target.move == move), None) if board else None
