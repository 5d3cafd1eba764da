"""The yardstick: a generation against `rollout`, with each side's thinking measured by the clock."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from gbdtbots.pipeline.history.measurements import read_measurements
from gbdtbots.pipeline.history.opponents import allowance, is_chosen, whole_rounds
from gbdtbots.play.arena.ratings import as_rated
from gbdtbots.play.arena.timing import TimedResult
from gbdtbots.store.run import Run

Row = dict[str, Any]

TIME_SHARE = 0.04
FEWEST_GAMES, USUAL_GAMES, MOST_GAMES = 4, 8, 32
SHORTEST_MOVE, LONGEST_MOVE = 0.0005, 0.02
"""The bot's seconds. Short moves flatter a bot, so spare time goes to longer ones before more games."""
FEWEST_PLAYOUTS = 8
"""For a move. With fewer, `rollout` is little more than `random`."""
ODDS_STEP = 4
OUTGROWN = 0.75
EQUAL_ODDS = 1.5
"""Up to here, measured odds count as equal time."""
LOSING = 0.4
POOLED_MATCHES = 3


class Terms(NamedTuple):
    games: int
    bot_seconds: float
    rollout_seconds: float
    """Both for a move."""


def terms_for(run: Run, generation: int) -> Terms | None:
    """Equal time at first, and longer odds each time that `rollout` is outgrown, as far as time allows.

    None where the run has not yet earned the time for a match that would show anything.
    """
    since, last = _last_match(run, generation)
    odds, shortest = 1.0, SHORTEST_MOVE
    if last:
        bot, rollout = last.thinking
        score = as_rated(last, run.game).score
        steps = round(math.log(odds_of(last), ODDS_STEP)) + (score >= OUTGROWN) - (score <= 1 - OUTGROWN)
        odds = ODDS_STEP ** max(steps, 0)
        shortest = max(shortest, FEWEST_PLAYOUTS * rollout.seconds / max(rollout.simulations, 1))
        moves = (bot.moves + rollout.moves) / last.games
    else:
        batch = run.batch(run.generation(generation).info("value").head_batch)
        moves = batch.positions / max(batch.games, 1)
    seats = max(run.game.seats, 2)
    processor_seconds = allowance(run, since, generation, TIME_SHARE) / (last.slowness if last else 1)
    # What `rollout` could have for a move, were there only one game.
    room = processor_seconds / (max(moves, 1) * (1 / odds + seats - 1) / seats)
    if is_chosen(run, "baseline_games"):
        games = run.settings.arena.baseline_games
    elif last and room < FEWEST_GAMES * shortest and shortest > SHORTEST_MOVE:
        return None
    else:
        games = USUAL_GAMES if room >= USUAL_GAMES * shortest else FEWEST_GAMES
        games = whole_rounds(run, min(max(games, room / (LONGEST_MOVE * odds)), MOST_GAMES))
    seconds = max(min(room / games, LONGEST_MOVE * odds), shortest)
    return Terms(games, max(seconds / odds, SHORTEST_MOVE), seconds)


def odds_of(result: TimedResult) -> float:
    """The time that `rollout` took for a move, divided by the bot's."""
    bot, rollout = result.thinking
    return rollout.move_seconds / bot.move_seconds if bot.seconds and rollout.seconds else 1.0


def _last_match(run: Run, generation: int) -> tuple[int, TimedResult | None]:
    for earlier in reversed(run.generations()):
        found = read_measurements(run, earlier).yardstick if earlier < generation else None
        if found and found.result.thinking:
            return earlier, found.result
    return 0, None


def measured(rows: Sequence[Row]) -> list[Row]:
    """The rows whose match with `rollout` was timed."""
    return [row for row in rows if row.get("yardstick_move_ms")]


def lost_on_equal_time(rows: Sequence[Row]) -> list[Row]:
    """The newest generations, if together they show the bot to be the weaker. Otherwise none."""
    pooled: list[Row] = []
    for row in reversed(measured(rows)[-POOLED_MATCHES:]):
        if row["yardstick_odds"] > EQUAL_ODDS or row["yardstick_score"] >= 0.5:
            break
        pooled.insert(0, row)
    return pooled if pooled and pooled_score(pooled) <= LOSING else []


def pooled_score(rows: Sequence[Row]) -> float:
    points: float = sum(row["yardstick_score"] * row["yardstick_games"] for row in rows)
    games: int = sum(row["yardstick_games"] for row in rows)
    return points / games
