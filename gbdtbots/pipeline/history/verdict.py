"""Is the run learning? The answer, its evidence, and what to do next."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from gbdtbots.features.adapted import description_of
from gbdtbots.loading.advice import advice_on
from gbdtbots.pipeline.history import yardstick
from gbdtbots.pipeline.history.exploitability import exploitability_text, read_exploitability
from gbdtbots.pipeline.history.stopped_games import StoppedGames, stopped_games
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
HOPEFUL_SCORE = 0.6
"""However few the games, a run that has just scored this much is not said to be learning nothing."""
Z_90 = 1.28
"""One-sided."""
CLEARLY_LESS, SETTLING_GENERATIONS = 0.9, 24
"""Exploitability wavers at first. Later, it must fall to this share with each doubling of the generations."""
GROWING = ("self_play.games", "search.simulations", "value.trees", "policy.trees", "window.max_games")


class Verdict(NamedTuple):
    name: Name | None
    """None while it is too early."""
    evidence: list[str]
    """Sentences, the most pressing first."""
    advice: str
    words: tuple[str, ...]
    """The arguments of the next command, without `--data-dir`."""
    loses_to_rollout: bool = False
    """On equal time."""
    stopped: StoppedGames | None = None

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

    @property
    def is_ruled_out(self) -> bool:
        """Where luck decides much, a far better bot scores little more, so a low score shows little."""
        return self.score + Z_90 * 0.5 / math.sqrt(self.games) < 0.5 + LEAST_GAIN / 2


def verdict_name(run: Run, rows: Sequence[Row]) -> Name | None:
    """As it stood after the last of these rows, which must be gated."""
    if trend := _exploitability_trend(run, rows[-1]):
        if rows[-1]["exploitability"] < CLEARLY_LESS * trend[1]:
            return "improving"
        return "levelled_off" if rows[-1]["generation"] >= SETTLING_GENERATIONS else None
    gain, searches = _gain(rows), learner_for(run.settings).searches
    if gain.is_clear:
        return "not_learning" if searches and _has_stalled_without_a_value(rows) else "improving"
    # The other model can learn to play where the value stays hidden. Without a search, it alone chooses.
    if _value_is_a_guess(rows) and (searches or (gain.is_absent and gain.games >= POOLED_GAMES)):
        hopeful = max(gain.score, rows[-1].get("gate_score") or 0) >= HOPEFUL_SCORE
        return None if hopeful and not _has_stalled_without_a_value(rows) else "not_learning"
    has_luck = run.game.has_chance or run.game.has_hidden_information
    return "levelled_off" if gain.is_absent and (gain.is_ruled_out or not has_luck) else None


def verdict_of(run: Run, rows: Sequence[Row]) -> Verdict:
    """`rows` are the run's `history_rows`."""
    rows = [row for row in rows if row.get("promoted") is not None]
    train = "train", run.game.source or run.game.name, run.species_source or run.species
    if not rows:
        return Verdict(None, ["No generation has been trained."], "Train one", (*train, "--minutes", "5"))
    name, last = verdict_name(run, rows), rows[-1]
    lost, stopped = yardstick.lost_on_equal_time(rows), stopped_games(run, last)
    evidence = [stopped.sentences] if stopped else []
    if lost:
        evidence += [_about_defeat(lost), *_what_to_add(run)]
    evidence.append(_about_exploitability(run, rows))
    if not _exploitability_trend(run, last):
        evidence += [_about_gain(_gain(rows), name), _about_value(last)]
    minutes = max(5, round(sum(row.get("wall_seconds") or 0 for row in rows) / 60))
    advice = "Train as long again" if minutes > 5 else "Train on"
    words: tuple[str, ...] = (*train, "--minutes", str(minutes))
    if name == "not_learning":
        cause, features_lack = _likely_cause(run, last)
        evidence.append(cause)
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
    if not lost:
        evidence.append(_about_yardstick(rows))
    return Verdict(name, list(filter(None, evidence)), advice, words, bool(lost), stopped)


def why_not_learning(run: Run, row: Row) -> str:
    return f"{_about_value(row)} {_likely_cause(run, row)[0]}"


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


def _exploitability_trend(run: Run, row: Row) -> tuple[int, float] | None:
    """The generation half as far and its exploitability, where both figures are free of chance."""
    if row.get("exploitability") is None or row["exploitability_margin"]:
        return None
    half = max(generation for generation in run.generations() if generation <= row["generation"] // 2)
    earlier = read_exploitability(run, half)
    return (half, earlier.value) if earlier else None


def _about_exploitability(run: Run, rows: Sequence[Row]) -> str:
    if not (row := next((row for row in reversed(rows) if row.get("exploitability") is not None), None)):
        return ""
    said = (
        f"Generation {row['generation']}'s exploitability is {exploitability_text(row)}: an opponent who "
        "knows its strategy gains that much in a game."
    )
    if trend := _exploitability_trend(run, row):
        return f"{said} Generation {trend[0]}'s was {trend[1]:.3g}."
    return f"{said} That is what one trained opponent found, and a better one may find more."


def _lacks_skill(row: Row) -> bool:
    return row.get("value_skill") is not None and row["value_skill"] < LEAST_SKILL


def _value_is_a_guess(rows: Sequence[Row]) -> bool:
    needed = 1 if rows[-1]["window_games"] >= ENOUGH_GAMES else 3
    return sum(map(_lacks_skill, rows[-needed:])) == needed


def _has_stalled_without_a_value(rows: Sequence[Row]) -> bool:
    """The policy alone beats the untrained bot, and that early gain must not hide that no more follows."""
    newest = rows[-1].get("progress_score") or 0, rows[-1].get("gate_score") or 0
    return sum(map(_lacks_skill, rows[-3:])) == 3 and max(newest) <= 0.5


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
    return (
        f"The value model has {row['value_skill']:.0%} of the skill of a perfect one at telling who is ahead."
    )


def _who(generations: Sequence[int]) -> str:
    first, last = generations[0], generations[-1]
    return f"generation {last}" if first == last else f"generations {first} to {last}"


def _about_gain(gain: _Gain, name: Name | None) -> str:
    if not gain.games:
        return "No rating games have been played."
    if name == "not_learning" and gain.score >= HOPEFUL_SCORE:
        return "The first generations gained, but the newest won no more games than it lost."
    meaning = {
        "improving": "The bot is still getting stronger",
        "levelled_off": "The bot has stopped getting stronger",
    }.get(name or "", "The games do not show that the bot is getting stronger")
    return (
        f"{meaning}: {_who(gain.generations)} scored {gain.score:.0%} in {gain.games:,} games against "
        "earlier generations that had half as much training."
    )


def _about_defeat(rows: Sequence[Row]) -> str:
    games, who = sum(row["yardstick_games"] for row in rows), _who([row["generation"] for row in rows])
    return (
        "On equal time the bot loses to rollout, a search that knows only the rules: "
        f"{who} scored {yardstick.pooled_score(rows):.0%} in {games} games, with "
        f"{_milliseconds(rows[-1]['yardstick_move_ms'])} for a move."
    )


def _what_to_add(run: Run) -> list[str]:
    return [
        *advice_on(description_of(run.game)),
        "If more training does not close the gap, add features: what a good player of this game would count.",
    ]


def _about_yardstick(rows: Sequence[Row]) -> str:
    if not (timed := yardstick.measured(rows)):
        return ""
    row = timed[-1]
    own, odds = row["yardstick_move_ms"], row["yardstick_odds"]
    said = (
        f"Generation {row['generation']} scored {row['yardstick_score']:.0%} in {row['yardstick_games']} "
        "games against rollout, a search that knows only the rules. "
        f"It took {_milliseconds(own)} for a move, and rollout {_milliseconds(own * odds)}."
    )
    if row["yardstick_playouts"] < yardstick.FEWEST_PLAYOUTS / 2:
        said += " In so short a time rollout is hardly better than random play."
    return said


def _milliseconds(time: float) -> str:
    return f"{time:.{int(time < 10)}f} ms"
