"""Is the run learning? The answer, its evidence, and what to do next."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from gbdtbots.pipeline.learners import learner_for
from gbdtbots.store.run import Run
from gbdtbots.suggestions import command_line

Row = dict[str, Any]
Name = Literal["improving", "levelled_off", "not_learning"]

LEAST_SKILL = 0.08
"""A model gets about this far by knowing only who is to move, and how late it is."""
ENOUGH_GAMES = 400
"""In the window, for one generation's validation loss to be believed. With fewer, it takes three."""
POOLED_GAMES, POOLED_GENERATIONS = 120, 5
LEAST_GAIN = 0.03
Z_90 = 1.28
"""One-sided."""
GROWING = ("self_play.games", "search.simulations", "value.trees", "policy.trees", "window.max_games")


class Verdict(NamedTuple):
    name: Name | None
    """None while it is too early."""
    evidence: list[str]
    """Sentences."""
    advice: str
    words: tuple[str, ...]
    """The arguments of the next command, without `--data-dir`."""

    def command(self, run: Run) -> str:
        return command_line(*self.words, *run.data_option)


class _Gain(NamedTuple):
    """The newest generations' games against those with half as much self-play behind them."""

    generations: list[int]
    games: int
    score: float

    @property
    def is_clear(self) -> bool:
        return bool(self.games) and self.score >= 0.5 + max(LEAST_GAIN, Z_90 * 0.5 / math.sqrt(self.games))

    @property
    def is_absent(self) -> bool:
        """Few games tell as much, if they come from more generations."""
        enough = len(self.generations) >= 3 and self.games * len(self.generations) >= 150
        return enough and self.score < 0.55 and not self.is_clear


def verdict_name(run: Run, rows: Sequence[Row]) -> Name | None:
    """As it stood after the last of these rows, which must be gated."""
    gain, searches = _gain(rows), learner_for(run.settings).searches
    # Without a search, moves are chosen by the other model, which may learn where luck hides the value.
    if _value_is_a_guess(rows) and (searches or (gain.is_absent and gain.games >= POOLED_GAMES)):
        return "not_learning"
    if gain.is_clear:
        return None if _lacks_skill(rows[-1]) and searches else "improving"
    return "levelled_off" if gain.is_absent else None


def verdict_of(run: Run, rows: Sequence[Row]) -> Verdict:
    """`rows` are the run's `history_rows`."""
    rows = [row for row in rows if row.get("promoted") is not None]
    train = "train", run.game.source or run.game.name, run.species_source or run.species
    if not rows:
        return Verdict(None, ["No generation has been trained."], "Train one", (*train, "--minutes", "5"))
    name, last = verdict_name(run, rows), rows[-1]
    evidence = [_about_value(last), _about_gain(_gain(rows)), _about_yardstick(rows)]
    minutes = max(5, round(sum(row.get("wall_seconds") or 0 for row in rows) / 60))
    advice = "Train as long again" if minutes > 5 else "Train on"
    words: tuple[str, ...] = (*train, "--minutes", str(minutes))
    if name == "not_learning":
        cause, features_lack = _likely_cause(run, last)
        evidence.insert(1, cause)
        if features_lack:
            advice = "Give the game features that tell who is ahead, then refit from the same games"
            words = (*train, str(last["generation"]), "--force")
    elif name == "levelled_off":
        plan = run.plan(last["generation"])
        if fixed := [key for key in GROWING if key in run.overrides]:
            advice = "Let the sizes that you fixed grow"
            words += tuple(f"--set={key}=default" for key in fixed)
        elif plan and plan.settings:
            advice = "More time will add little, and better features may. See what the bot relies on"
            words = "inspect", train[1], f"{run.species}-best"
        else:
            advice = "Let the batches, the search and the forests grow"
    if run.settings.arena.max_failed_gates and not last["promoted"] and words[0] == "train":
        words += ("--set", "arena.max_failed_gates=0")
    return Verdict(name, list(filter(None, evidence)), advice, words)


def _gain(rows: Sequence[Row]) -> _Gain:
    generations: list[int] = []
    games, points = 0, 0.0
    for row in reversed(rows[-POOLED_GENERATIONS:]):
        if row.get("progress_games") and (games < POOLED_GAMES or len(generations) < 3):
            generations.insert(0, row["generation"])
            games, points = (
                games + row["progress_games"],
                points + row["progress_games"] * row["progress_score"],
            )
    return _Gain(generations, games, points / max(games, 1))


def _lacks_skill(row: Row) -> bool:
    return row.get("value_skill") is not None and row["value_skill"] < LEAST_SKILL


def _value_is_a_guess(rows: Sequence[Row]) -> bool:
    needed = 1 if rows[-1]["window_games"] >= ENOUGH_GAMES else 3
    return sum(map(_lacks_skill, rows[-needed:])) == needed


def _likely_cause(run: Run, row: Row) -> tuple[str, bool]:
    """And whether it lies in the features."""
    if (row.get("draw_rate") or 0) > 0.95:
        return "Nearly every game is drawn, so there is no result to learn from.", False
    gains = run.generation(row["generation"]).info("value").importance_gain
    if row["window_games"] < 30 and any(gains.values()):
        return f"It learned from only {row['window_games']} games, which may be too few.", False
    luck = ", or luck decides most games" if run.game.has_chance else ""
    return f"Most likely the game's features do not show who is ahead{luck}.", True


def _about_value(row: Row) -> str:
    if row.get("value_skill") is None:
        return ""
    if _lacks_skill(row):
        return "The newest value model does little or no better than always guessing the mean."
    return f"The value model explains {row['value_skill']:.0%} of what guessing the mean leaves open."


def _about_gain(gain: _Gain) -> str:
    if not gain.games:
        return "No rating games have been played."
    first, last = gain.generations[0], gain.generations[-1]
    who = f"Generation {last}" if first == last else f"Generations {first} to {last}"
    return (
        f"{who} scored {gain.score:.0%} in {gain.games:,} games against generations with half the self-play."
    )


def _about_yardstick(rows: Sequence[Row]) -> str:
    row = next((row for row in reversed(rows) if row.get("yardstick_games")), None)
    if row is None:
        return ""
    odds = row["yardstick_odds"]
    cost = "the same thinking cost" if odds < 1.5 else f"{odds:.0f} times its thinking cost"
    return (
        f"Generation {row['generation']} scored {row['yardstick_score']:.0%} in {row['yardstick_games']} "
        f"games against rollout, which had about {cost}."
    )
