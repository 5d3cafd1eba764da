"""Whom a generation is measured against, and in how many games.

Rating games are sized by simulations, so they repeat. What a baseline costs only the clock can tell.
"""

import math

from gbdtbots.errors import UsageError
from gbdtbots.models.bot import Models
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.agenda import recorded_head
from gbdtbots.pipeline.history.measurements import read_measurements
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.seeds import seeded
from gbdtbots.settings.pace import pace_of
from gbdtbots.settings.schema import ArenaSettings, Settings
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import MODEL_KINDS

RATING_SHARE = 0.04
"""Of the simulations of a generation's self-play and gate."""
BASELINE_TIME_SHARE = 0.01
"""For each baseline."""
FREE_SECONDS = 0.15
"""What one opponent may take in each generation beyond its share, since saving it would gain nothing."""
CHEAP_RATING_GAMES = 48
"""The most games that are played merely because they are cheap."""
FEWEST_SHARED_GAMES = 32
"""Fewer go to one opponent. A match's games are played side by side, so each game of a short one is dear."""
FEWEST_TELLING_GAMES = 8
"""The score of a shorter match is mostly luck."""


def measuring_limit(run: Run) -> Limit:
    """The same for every generation, whatever `--minutes` decided for its self-play and its gate."""
    return Limit(run.settings.arena.simulations or None)


def baselines_of(run: Run) -> list[Player]:
    """Those that can play the game, each at its own fixed strength, whatever the run's settings."""
    arena, players = run.settings.arena, []
    for name in dict.fromkeys(arena.baselines if arena.baseline_games else ()):
        try:
            players.append(BASELINES[name](run.game, Limit()))
        except UsageError:
            continue
    return players


def games_against(run: Run, baseline: str, generation: int) -> int:
    """A number that the user chose is played in full. By default, a baseline plays as time allows.

    Its first match shows what it costs. From then on, a generation skips it rather than play too few games.
    """
    most = run.settings.arena.baseline_games
    if is_chosen(run, "baseline_games"):
        return most
    for earlier in reversed(run.generations()):
        last = read_measurements(run, earlier).baselines.get(baseline) if earlier < generation else None
        if last and (seconds := sum(side.seconds for side in last.result.thinking)):
            seconds *= last.result.slowness
            games = last.result.games * allowance(run, earlier, generation, BASELINE_TIME_SHARE) / seconds
            return whole_rounds(run, min(games, most)) if games >= FEWEST_TELLING_GAMES else 0
    return whole_rounds(run, pace_of(run.game).first_baseline_games)


def allowance(run: Run, since: int, generation: int, share: float) -> float:
    """The seconds for a match with an opponent that was last met in generation `since`."""
    waited = [each for each in run.generations() if max(since, UNTRAINED) < each <= generation]
    return sum(FREE_SECONDS + share * _seconds_of(run, each) for each in waited)


def _seconds_of(run: Run, generation: int) -> float:
    """Of its self-play, its fit and its gate."""
    gate, infos = run.gate(generation), [run.generation(generation).info(kind) for kind in MODEL_KINDS]
    batch = run.batch(infos[0].head_batch)
    playing = batch.seconds if batch.generation else 0
    return playing + sum(info.seconds for info in infos) + (gate.seconds if gate else 0)


def rating_games(run: Run, generation: int) -> dict[int, int]:
    """Games by opponent: the generation with half the self-play, the one before, and one drawn by lot.

    No result has a say in the choice, so luck cannot add up from one generation to the next.
    """
    games: float = run.settings.arena.rating_games
    if not is_chosen(run, "rating_games"):
        simulations = _simulations(run.settings, run.settings.arena.simulations)
        affordable = RATING_SHARE * _generation_simulations(run, generation) / simulations
        if not ((plan := run.plan(generation)) and plan.settings):  # the run has no time to keep
            cheap = pace_of(run.game).cheap_rating_cost / simulations
            affordable = max(affordable, min(cheap, CHEAP_RATING_GAMES))
        # Games are played side by side, so fewer than these would take hardly less time.
        games = min(games, max(affordable, pace_of(run.game).match_chunk_games // 2))
    earlier = [other for other in reversed(run.generations()) if other < generation]
    played = {batch: record.games for batch in run.batches() if (record := run.batch(batch)).generation}

    def experience(other: int) -> int:
        head = recorded_head(run, other)
        return sum(count for batch, count in played.items() if batch <= head)

    half = experience(generation) / 2
    lots = seeded(run.seed, "ratings", generation).permutation(earlier).tolist()
    choices = (
        (next(g for g in earlier if experience(g) <= half and _loads(run, g)), 0.5),
        (next(g for g in earlier if _loads(run, g)), 0.25),
        (next(g for g in lots if _loads(run, g)), 0.25),
    )
    shares: dict[int, float] = {}
    for opponent, share in choices if games >= FEWEST_SHARED_GAMES else choices[:1]:
        shares[opponent] = shares.get(opponent, 0) + share
    return {g: whole_rounds(run, games * share / sum(shares.values())) for g, share in shares.items()}


def _loads(run: Run, generation: int) -> bool:
    try:
        Models.of(run, generation)
    except (StaleModelError, DamagedFileError):
        return False
    return True


def is_chosen(run: Run, name: str) -> bool:
    return f"arena.{name}" in run.chosen or getattr(run.settings.arena, name) != getattr(
        ArenaSettings(), name
    )


def _simulations(settings: Settings, limit: int = 0) -> int:
    """For a move. A bot without a search makes one pass through its model."""
    return (limit or settings.search.simulations) if learner_for(settings).searches else 1


def _generation_simulations(run: Run, generation: int) -> float:
    """For one move of each game of its self-play and its gate."""
    settings = run.under(run.plan(generation)).settings
    playing: float = _simulations(settings)
    self_play = settings.self_play
    if learner_for(settings).searches:
        playing *= (
            self_play.full_search_share + (1 - self_play.full_search_share) * self_play.fast_search_size
        )
    gating = _simulations(settings, settings.arena.simulations)
    return self_play.games * playing + settings.arena.games * gating


def whole_rounds(run: Run, games: float) -> int:
    """At least so many, with each seat equally often."""
    seats = max(run.game.seats, 2)
    return max(math.ceil(int(games) / seats), 1) * seats
