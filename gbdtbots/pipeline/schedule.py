"""The growth rule of `train --minutes`: how large the next generation is. It reads no file and no clock.

A young run gains most from many small generations. Batches then grow with the games played so far, and the
search, the forests and the window grow with them. The last generation is sized to end on time.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from gbdtbots.pipeline.learners.learner import Learner
from gbdtbots.settings.pace import Pace
from gbdtbots.settings.schema import MAX_CHUNK_GAMES, Settings

BATCH_GROWTH = 0.2
"""A batch's games, as a share of all that were played before it."""
PLAY_SHARE = 0.7
"""Where self-play gets less of the time than this, batches and searches grow faster, up to these limits."""
FASTEST_GROWTH = 0.5
DEEPEST_SEARCH = 2
SHORTEST_PLAY_SECONDS = 1.0
MAX_STEP = 4
"""A batch is at most this many times the last, because a speed is known only near where it was measured."""
WINDOW_SHARE = 0.5
FULL_SEARCH_BATCHES = 4
"""The search has the species' size once this many of the species' batches have been played."""
FULL_FOREST_POSITIONS = 400_000
"""The forests have the species' size when the window holds this many positions."""
LARGEST_FINISH = 2
"""A mature run's last models are up to this much larger, and learn from older games too."""
FINISH_SHARE = 0.5
"""The most of the last generation's time that this may add."""
FULL_SEARCH_SHARES = 0.1, 0.25
GATE_SHARE = 0.03
"""Of self-play's cost."""
MEASURING_SHARE = 0.1
MAX_CHUNKS = 5_000
MIXED_POSITIONS = 50_000
"""The least in a batch for a mean of strategies. Its models keep their size, and its batches nearly do."""
MIXED_GROWTH = 0.015
MIXED_PLAY = 0.4
"""Its time, against that of its fit."""


class Timing(NamedTuple):
    """What an earlier generation took on today's workers."""

    games: int
    window_games: int
    settings: Settings
    play_seconds: float
    other_seconds: float
    """Its samples, its fit and its gate."""
    fit_seconds: float = 0.0


@dataclass(frozen=True)
class Situation:
    species: Settings
    """With the user's own values."""
    fixed: Mapping[str, Any]
    """The user's own values alone. The rule works around them."""
    pace: Pace
    learner: Learner
    workers: int
    seconds_left: float
    games_played: int = 0
    has_imports: bool = False
    game_length: float = 40
    largest_window: int = 100_000
    """In games, for the memory and the disk."""
    timing: Timing | None = None
    timing_is_cold: bool = False
    """The timing may include compiling, so it is only an upper bound."""
    measuring_share: float = 0.0
    """What measuring has had of the run's time so far."""


class Decision(NamedTuple):
    settings: dict[str, Any]
    seconds: float | None
    """How long the generation should take, if there is anything to go by."""
    fits: bool


def decide(now: Situation) -> Decision:
    games = _wanted_games(now)
    if now.timing is None or now.timing_is_cold:
        return Decision(_sizes(now, games), None, now.seconds_left > 0)
    finish, ordinary = _finish(now, games), _seconds(now, games)
    # The last few generations share the time evenly, so that none is left over.
    shared = now.seconds_left - (_seconds(now, games, finish) - ordinary)
    generations_left = max(1, round(shared / ordinary))
    last = generations_left == 1
    finish, allowed = (finish, now.seconds_left) if last else (1, shared / generations_left)
    if generations_left <= 3:
        most = games if now.learner.averages else min(2 * games, MAX_STEP * now.timing.games)
        fewest = max(games // (2 if now.learner.averages else 8), _smallest_batch(now) // 2)
        games = max(most, fewest)
        while games > fewest and _seconds(now, games, finish) > allowed:
            games = max(fewest, int(games * 0.98))
    seconds = _seconds(now, games, finish)
    fits = seconds <= 1.1 * now.seconds_left
    return Decision(_sizes(now, games, finish, last), seconds, fits)


def _finish(now: Situation, games: int) -> float:
    """How much larger the models would be if this generation were the last."""
    finish = _within(_forest_size(now, _window_games(now, games)) ** 2, 1, LARGEST_FINISH)
    allowed = _seconds(now, games) + FINISH_SHARE * now.seconds_left
    while finish > 1 and _seconds(now, games, finish) > allowed:
        finish = max(1, 0.95 * finish)
    return finish


def _smallest_batch(now: Situation) -> int:
    return now.workers * now.pace.fewest_games_a_worker


def _balanced_seconds(timing: Timing) -> float:
    """The self-play that would have been `PLAY_SHARE` of that generation."""
    return timing.other_seconds * PLAY_SHARE / (1 - PLAY_SHARE)


def _wanted_games(now: Situation) -> int:
    if now.learner.averages:
        return _mixed_games(now)
    games = BATCH_GROWTH * now.games_played
    if timing := now.timing:
        speed = timing.games / timing.play_seconds
        balanced = speed * _balanced_seconds(timing)
        games = max(games, speed * SHORTEST_PLAY_SECONDS, min(balanced, FASTEST_GROWTH * now.games_played))
        games = min(games, MAX_STEP * timing.games)
    return max(int(min(games, now.largest_window / 3)), _smallest_batch(now))


def _mixed_games(now: Situation) -> int:
    """The mean converges with the number of generations, so a batch grows only as its fit does."""
    games = max(MIXED_POSITIONS / now.game_length, MIXED_GROWTH * now.games_played)
    if timing := now.timing:
        balanced = timing.games / timing.play_seconds * timing.fit_seconds * MIXED_PLAY
        games = max(games, min(balanced, 1.5 * timing.games))
    return max(int(games), _smallest_batch(now))


def _sizes(now: Situation, games: int, finish: float = 1, last: bool = False) -> dict[str, Any]:
    """The settings of a generation with about this many games, without those that the user fixed."""
    sizes = _batch(now, games)
    if not now.learner.averages:
        sizes |= _learning(now, sizes["self_play.games"], finish)
    if now.measuring_share > MEASURING_SHARE and not last:
        sizes["arena.baseline_games"] = 0
    return {key: value for key, value in sizes.items() if key not in now.fixed}


def _learning(now: Situation, games: int, finish: float) -> dict[str, Any]:
    """The window, the models, the search and the gate."""
    sizes: dict[str, Any] = {}
    window_games = _window_games(now, games, finish)
    if not now.has_imports:  # they are the oldest games, and the species' own window keeps them
        sizes |= {"window.max_games": window_games, "window.growth": 1.0}
    sizes["window.positions_per_batch"] = max(1_000_000, int(2 * games * now.game_length))
    sizes |= _forests(now, window_games, finish)
    if now.learner.searches:
        sizes |= _search(now, sizes["policy.max_positions"] / finish / (window_games * now.game_length))
    sizes |= now.learner.timed_settings()
    return sizes if now.learner.mixes else sizes | _gate(now, games, _move_cost(now, sizes))


def _batch(now: Situation, games: int) -> dict[str, Any]:
    """Equal chunks, the same number for each worker."""
    games = now.fixed.get("self_play.games", games)
    largest = max(now.species.self_play.chunk_games, now.pace.timed_chunk_games)
    if now.learner.averages:  # short games are played faster than small files are written
        largest = int(_within(MIXED_POSITIONS / now.game_length, 1, MAX_CHUNK_GAMES))
    chunks = now.workers * math.ceil(games / (now.workers * largest))
    chunk = math.ceil(games / chunks)
    if "self_play.chunk_games" in now.fixed:
        chunk = now.fixed["self_play.chunk_games"]
        chunks = math.ceil(games / chunk)
    games = now.fixed.get("self_play.games", chunk * min(chunks, MAX_CHUNKS))
    return {"self_play.games": games, "self_play.chunk_games": chunk}


def _window_games(now: Situation, games: int, finish: float = 1) -> int:
    wanted = max(WINDOW_SHARE * finish**0.75 * (now.games_played + games), 1.5 * games)
    return int(now.fixed.get("window.max_games", min(wanted, now.largest_window)))


def _search(now: Situation, policy_share: float) -> dict[str, Any]:
    """`policy_share` of the window's positions are as many as an ordinary fit of the policy reads."""
    self_play = now.species.self_play
    maturity = now.games_played / (FULL_SEARCH_BATCHES * self_play.games)
    simulations = now.species.search.simulations * _within(maturity**0.25, 0.5, 8)
    if (timing := now.timing) and not now.timing_is_cold:
        # Where games are cheaper to play than to fit, better games cost little more.
        balanced = timing.settings.search.simulations * _balanced_seconds(timing) / timing.play_seconds
        deepest = DEEPEST_SEARCH * min(simulations, now.species.search.simulations)
        simulations = max(simulations, min(balanced, deepest))
    sizes: dict[str, Any] = {
        "search.simulations": math.ceil(simulations),
        # A strong bot repeats itself, so it needs longer openings to see anything new.
        "self_play.random_opening_plies": max(
            self_play.random_opening_plies,
            int(min(self_play.random_opening_plies * maturity**0.2, now.game_length * 2 / 3)),
        ),
    }
    if self_play.root == "puct" and not self_play.branch_share:
        # Only the policy needs full searches. The value model gains more from further games.
        share = round(_within(LARGEST_FINISH * policy_share, *FULL_SEARCH_SHARES), 2)
        sizes["self_play.full_search_share"] = min(self_play.full_search_share, share)
    return sizes


def _forest_size(now: Situation, window_games: int) -> float:
    return _within((window_games * now.game_length / FULL_FOREST_POSITIONS) ** 0.25, 0.5, 3)


def _forests(now: Situation, window_games: int, finish: float) -> dict[str, Any]:
    species, size = now.species, _forest_size(now, window_games)
    doublings, main = round(math.log2(size)), getattr(species, _main_model(now))
    return {
        "policy.trees": math.ceil(species.policy.trees * size**0.5),
        "policy.max_positions": math.ceil(species.policy.max_positions * size**1.5 * finish),
        f"{_main_model(now)}.trees": math.ceil(main.trees * size * finish),
        f"{_main_model(now)}.leaves": int(_within((main.leaves + 1) * 2**doublings - 1, 2, 255)),
    }


def _main_model(now: Situation) -> str:
    """The one that a bot's strength and a fit's time mostly depend on."""
    return "policy" if now.learner.mixes else "value"


def _gate(now: Situation, games: int, move_cost: float) -> dict[str, Any]:
    """Most candidates are better, so the gate is cheap and stops only those that look clearly worse."""
    simulations = now.fixed.get("arena.simulations", max(8, now.species.search.simulations // 4))
    cost = (simulations or now.species.search.simulations) if now.learner.searches else 1
    games = int(_within(GATE_SHARE * games * move_cost / cost, now.pace.fewest_gate_games, 1024))
    games = now.fixed.get("arena.games", games // 2 * 2)
    sizes = {"arena.games": games, "arena.threshold": round(0.5 - 0.5 / math.sqrt(games), 3)}
    return sizes | ({"arena.simulations": simulations} if now.learner.searches else {})


def _move_cost(now: Situation, sizes: Mapping[str, Any]) -> float:
    """The mean simulations of a move in self-play."""
    if not now.learner.searches:
        return 1
    keys = now.species.keys() | dict(sizes) | dict(now.fixed)
    full = keys["self_play.full_search_share"]
    return float(keys["search.simulations"] * (full + (1 - full) * keys["self_play.fast_search_size"]))


def _seconds(now: Situation, games: int, finish: float = 1) -> float:
    """By proportion, from the timed generation."""
    assert now.timing is not None
    timing, keys = now.timing, now.species.keys() | _sizes(now, games, finish)
    games = keys["self_play.games"]
    dearer = _move_cost(now, keys) / _move_cost(now, timing.settings.keys())
    window_games = min(_window_games(now, games, finish), now.games_played + games)
    # Much of the work besides self-play grows with the window alone.
    more_trees = keys[trees := f"{_main_model(now)}.trees"] / timing.settings.keys()[trees]
    fitting = window_games / timing.window_games * more_trees**0.8
    if now.learner.averages:  # its samples take longer with more games, and its fit hardly does
        fitting = (games / timing.games) ** 0.5
    seconds = timing.play_seconds * dearer * games / timing.games + timing.other_seconds * max(fitting, 1)
    return float(seconds * (1 + min(now.measuring_share, MEASURING_SHARE)))


def _within(number: float, lowest: float, highest: float) -> float:
    return min(max(number, lowest), highest)
