"""What to tell a designer about games that `max_plies` had to end."""

from collections.abc import Sequence

from gbdtbots.game import Game
from gbdtbots.notation.lines import follow

LAST_MOVES = 12
NOTABLE_SHARE = 0.01
"""Of a run's games. Among thousands, a few go astray in any game that lets its players wander."""


def about_stopped_games(game: Game, stopped: int, games: int, whose: str) -> str:
    """`whose` completes "games", as in "of self-play"."""
    return (
        f"{stopped:,} of {games:,} games {whose} ({stopped / games:.0%}) did not end by the rules. They were "
        f"stopped at max_plies = {game.max_plies}, and count as draws. If play can stall, add a rule that "
        "ends it. If the games are only long, raise max_plies."
    )


def shown_game(game: Game, moves: Sequence[str]) -> str:
    """A stopped game's last moves, and the position in which it was stopped."""
    board = game.text_board(follow(game, moves)[0])
    return f"One of them ended with these moves: {' '.join(moves[-LAST_MOVES:])}\n{board}"
