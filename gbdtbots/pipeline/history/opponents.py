"""Whom a generation is measured against, and in how many games.

Costs are counted in the bot's simulations. By a clock, a run's results would vary with the machine.
"""

from typing import NamedTuple

from gbdtbots.errors import UsageError
from gbdtbots.models.bot import Models
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.agenda import recorded_head
from gbdtbots.pipeline.history.measurements import Yardstick, read_measurements
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.seeds import seeded
from gbdtbots.settings.pace import pace_of
from gbdtbots.settings.schema import ArenaSettings
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.run import UNTRAINED, Run

RATING_SHARE, YARDSTICK_SHARE, BASELINES_SHARE = 0.04, 0.025, 0.025
"""Of what a generation's self-play and gate cost."""
CHEAP_RATING_GAMES = 48
"""The most games that are played merely because they are cheap."""
FEWEST_SHARED_GAMES = 32
"""Fewer go to one opponent. A match's games are played side by side, so each game of a short one is dear."""
YARDSTICK_GAMES = 8
ODDS_STEP = 4
OUTGROWN = 0.75
FEWEST_ROLLOUTS = 8


class YardstickTerms(NamedTuple):
    odds: float
    simulations: int
    rollout_simulations: int
    games: int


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


def games_against(run: Run, baseline: str, generation: int = UNTRAINED) -> int:
    """A number that the user chose is played in full. The default shrinks to fit a small or slow run."""
    most = run.settings.arena.baseline_games
    if _is_chosen(run, "baseline_games"):
        return most
    budget = BASELINES_SHARE * _generation_cost(run, generation) / len(baselines_of(run))
    cost = (_move_cost(run) + pace_of(run.game).baseline_costs[baseline]) / 2
    return _whole_rounds(run, min(budget / cost, most))


def rating_games(run: Run, generation: int) -> dict[int, int]:
    """Games by opponent: the generation with half the self-play, the one before, and one drawn by lot.

    No result has a say in the choice, so luck cannot add up from one generation to the next.
    """
    games: float = run.settings.arena.rating_games
    if not _is_chosen(run, "rating_games"):
        affordable = RATING_SHARE * _generation_cost(run, generation) / _move_cost(run)
        if not ((plan := run.plan(generation)) and plan.settings):  # the run has no time to keep
            cheap = pace_of(run.game).cheap_rating_cost / _move_cost(run)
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
    return {g: _whole_rounds(run, games * share / sum(shares.values())) for g, share in shares.items()}


def yardstick_terms(run: Run, generation: int) -> YardstickTerms:
    """`rollout` begins at the bot's own thinking cost, and gets longer odds each time that it is outgrown.

    It thinks longer while the run can afford that. From there on, the bot thinks less.
    """
    pace, full = pace_of(run.game), _move_cost(run)
    rollout_cost = pace.baseline_costs["rollout"] / pace.rollout_simulations
    odds = 1.0
    if last := _last_yardstick(run, generation):
        step = (last.result.score >= OUTGROWN) - (last.result.score <= 1 - OUTGROWN)
        odds = max(last.odds * ODDS_STEP**step, 1)
    budget = YARDSTICK_SHARE * _generation_cost(run, generation)
    cost = min(full * odds, max(full, 2 * budget / YARDSTICK_GAMES - full))
    rollouts = max(round(cost / rollout_cost), FEWEST_ROLLOUTS)
    simulations = min(max(round(rollouts * rollout_cost / odds), 1), full)
    cost = rollouts * rollout_cost
    games = run.settings.arena.baseline_games
    if not _is_chosen(run, "baseline_games"):
        games = _whole_rounds(run, min(max(2 * budget / (cost + simulations), 4), 2 * games))
    return YardstickTerms(round(cost / simulations, 1), simulations, rollouts, games)


def _last_yardstick(run: Run, generation: int) -> Yardstick | None:
    earlier = (read_measurements(run, g).yardstick for g in reversed(run.generations()) if g < generation)
    return next(filter(None, earlier), None)


def _loads(run: Run, generation: int) -> bool:
    try:
        Models.of(run, generation)
    except (StaleModelError, DamagedFileError):
        return False
    return True


def _is_chosen(run: Run, name: str) -> bool:
    return f"arena.{name}" in run.chosen or getattr(run.settings.arena, name) != getattr(
        ArenaSettings(), name
    )


def _move_cost(run: Run) -> int:
    return learner_for(run.settings).move_cost(measuring_limit(run))


def _generation_cost(run: Run, generation: int) -> float:
    """The untrained generation is measured as thoroughly as the first trained one."""
    settings = run.under(run.plan(max(generation, UNTRAINED + 1))).settings
    learner, self_play = learner_for(settings), settings.self_play
    playing: float = learner.move_cost(Limit())
    if learner.searches:
        playing *= (
            self_play.full_search_share + (1 - self_play.full_search_share) * self_play.fast_search_size
        )
    gating = learner.move_cost(Limit(settings.arena.simulations or None))
    return self_play.games * playing + settings.arena.games * gating


def _whole_rounds(run: Run, games: float) -> int:
    """Each seat equally often."""
    seats = max(run.game.seats, 2)
    return max(int(games) // seats, 1) * seats
