"""The figures of `balance`, with variants side by side."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gbdtbots.cli.terminal.match_result import seat_title
from gbdtbots.cli.terminal.output import counted, print_table

if TYPE_CHECKING:
    from gbdtbots.game import Game
    from gbdtbots.play.arena.balance import Balance, FirstMove, SeatScore

MOVES_AT_EACH_END = 6


def print_stopped_games(game: "Game", balance: "Balance") -> None:
    from gbdtbots.notation.ply_limit import about_stopped_games, shown_game

    if balance.ply_limit_game:
        stopped = round(balance.ply_limit_rate * balance.games)
        print(textwrap.fill(about_stopped_games(game, stopped, balance.games, f"of {game.name}"), 80))
        print(shown_game(game, balance.ply_limit_game), end="\n\n")


def print_balances(balances: Sequence["Balance"], untrained: Sequence[bool]) -> None:
    columns = list(map(_figures, balances, untrained))
    labels = dict.fromkeys(label for column in sorted(columns, key=len, reverse=True) for label in column)
    rows = ([label, *(column.get(label, "") for column in columns)] for label in labels)
    print_table(["", *(balance.game for balance in balances)], rows)
    print("\nA draw counts half in a score. The ranges are 95% intervals, and hold for this player.")
    for balance in balances:
        print(f"{balance.game}: {_verdict(balance)}")
    for balance in balances:
        if balance.first_moves:
            _print_first_moves(balance)


def _figures(balance: "Balance", untrained: bool) -> dict[str, str]:
    figures = {}
    for number, seat in enumerate(balance.seats):
        figures[f"{seat_title(number).capitalize()} scores"] = _score(seat)
    for number, seat in enumerate(balance.seats):
        figures[f"{seat_title(number).capitalize()} wins"] = f"{seat.win_rate:.0%}"
    if len(balance.seats) == 1:
        figures["Mean return"] = f"{balance.seats[0].mean_return:.3g}"
    figures |= {
        "Draws": f"{balance.draw_rate:.0%}",
        "Stopped at max_plies": f"{balance.ply_limit_rate:.0%}",
        "Moves in a game": f"{balance.mean_game_length:.1f}",
        "Games (distinct)": f"{balance.games:,} ({balance.distinct_games:,})",
        "Skill, in Elo above random": f"{balance.skill_elo:z,.0f}",
        "Player": f"{balance.player} (untrained)" if untrained else balance.player,
    }
    return figures | {f"  its score against {met.opponent}": f"{met.score:.0%}" for met in balance.strength}


def _score(figure: "SeatScore | FirstMove") -> str:
    return f"{figure.score:.0%} ({figure.low:.0%} to {figure.high:.0%})"


def _verdict(balance: "Balance") -> str:
    if len(balance.seats) == 1:
        return "there is one seat, which wins by scoring above zero."
    if balance.draw_rate - balance.ply_limit_rate > 0.9:
        return "nearly every game is drawn." if balance.draw_rate < 1 else "every game is drawn."
    if balance.doubt:
        return f"no conclusion, because {balance.doubt}."
    favoured = [seat_title(number) for number, seat in enumerate(balance.seats) if seat.low > 0.5]
    if favoured:
        return f"the game favours the {' and the '.join(favoured)}."
    return "these games show no seat to be favoured."


def _print_first_moves(balance: "Balance") -> None:
    moves = balance.first_moves
    rows = [[move.move, _score(move)] for move in moves]
    if (hidden := len(rows) - 2 * MOVES_AT_EACH_END) > 1:
        rows[MOVES_AT_EACH_END:-MOVES_AT_EACH_END] = [[f"({hidden} more)", "--json lists all"]]
    print_table(
        ["move", "score"], rows, f"First moves of {balance.game}, over {counted(moves[0].games, 'game')} each"
    )
