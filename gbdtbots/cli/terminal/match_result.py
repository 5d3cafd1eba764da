"""A match's result in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gbdtbots.game import Game
    from gbdtbots.store.records import MatchResult, SeatResult

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def seat_title(seat: int) -> str:
    return f"{ORDINALS[seat]} seat" if seat < len(ORDINALS) else f"seat {seat + 1}"


def print_result(game: "Game", first: str, second: str, result: "MatchResult") -> None:
    print(f"{first} against {second}: {_tally(game, result)}")
    print(f"Score {result.score:.1%} in {result.games} games, {result.distinct_games} of them distinct")
    print(f"Elo {result.elo:+.0f} (95%: {result.elo_low:+.0f} to {result.elo_high:+.0f})")
    for seat, tally in enumerate(result.by_seat if game.seats > 1 else ()):
        print(f"In the {seat_title(seat)}: {_tally(game, tally)}")
    if result.move_ms:
        print(
            f"Time a move: {result.move_ms[0]:,.1f} ms for {first}, {result.move_ms[1]:,.1f} ms for {second}"
        )
    if result.clock_faults:
        print(f"The clocks were not equal: {'; '.join(result.clock_faults)}")
    if result.mean_return is None or _score_says_all(game):
        return
    own = _with_interval(result.mean_return, result.mean_return_low, result.mean_return_high)
    lead = _with_interval(result.return_lead, result.return_lead_low, result.return_lead_high, "+")
    placing = _with_interval(result.mean_placing, result.mean_placing_low, result.mean_placing_high)
    print(f"Mean return {own}, against {_number(result.others_mean_return)} for {second}")
    print(f"Lead in mean return {lead}")
    print(f"Mean placing among {max(game.seats, 2)}: {placing}")


def _tally(game: "Game", games: "MatchResult | SeatResult") -> str:
    if game.seats > 2:
        return (
            f"{games.wins} places in the upper half, {games.draws} in the middle, {games.losses} in the lower"
        )
    return f"{games.wins} wins, {games.draws} draws, {games.losses} losses"


def _score_says_all(game: "Game") -> bool:
    between_two = game.is_duel and tuple(game.return_range) == (-1, 1)
    return between_two and not (game.has_chance or game.has_hidden_information)


def _number(number: float | None, sign: str = "") -> str:
    return f"{number:{sign}.3f}"


def _with_interval(mean: float | None, low: float | None, high: float | None, sign: str = "") -> str:
    if low is None:
        return f"{_number(mean, sign)} (no interval: the games show no spread)"
    return f"{_number(mean, sign)} (95%: {_number(low, sign)} to {_number(high, sign)})"
