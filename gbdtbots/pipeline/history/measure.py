"""How each generation does against the baselines."""

import time
from contextlib import suppress

from gbdtbots.arena.match import Match
from gbdtbots.arena.schedule import play_matches
from gbdtbots.errors import UsageError
from gbdtbots.models.bot import StaleModelError
from gbdtbots.pace import pace_of
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.pipeline.history.measurements import Measurement, add_measurement, read_measurements
from gbdtbots.pipeline.history.tensorboard import write_events
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.players.agent import Limit, Player
from gbdtbots.players.baselines import BASELINES
from gbdtbots.progress import Progress
from gbdtbots.seeds import derive_seed
from gbdtbots.settings import ArenaSettings
from gbdtbots.store.manifests import DamagedFileError
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.workers import Workers

SHARE = 0.08
"""What measuring may add to a generation's games, split evenly among the baselines."""


def measure_run(run: Run, workers: Workers, progress: Progress) -> None:
    """Measure every gated generation, and the untrained one, that has not been measured yet."""
    baselines = _baselines(run)
    for generation in run.generations() if baselines else []:
        planned = run.under(run.plan(generation))
        if planned.settings.arena.baseline_games and (generation == UNTRAINED or run.gate(generation)):
            known = read_measurements(run, generation)
            if missing := [baseline for baseline in baselines if baseline.name not in known]:
                _measure(run, generation, missing, workers, progress)
    with suppress(DamagedFileError):  # whoever needs that file reports it
        write_events(run)


def games_against(run: Run, baseline: str) -> int:
    """A number that the user chose is played in full. The default shrinks to fit a small or slow run."""
    settings, seats = run.settings, max(run.game.seats, 2)
    arena = settings.arena
    if "arena.baseline_games" in run.overrides or arena.baseline_games != ArenaSettings().baseline_games:
        return arena.baseline_games
    learner = learner_for(settings)
    playing, gating = learner.move_cost(Limit()), learner.move_cost(Limit(arena.simulations or None))
    budget = SHARE * (settings.self_play.games * playing + arena.games * gating) / len(_baselines(run))
    cost = (gating + pace_of(run.game).baseline_costs[baseline]) / 2
    return max(int(min(budget / cost, arena.baseline_games)) // seats, 1) * seats  # each seat equally often


def _can_play(run: Run, baseline: str) -> bool:
    try:
        BASELINES[baseline](run.game, Limit())
    except UsageError:
        return False
    return True


def _baselines(run: Run) -> list[Player]:
    """Each at its own fixed strength, whatever the run's settings."""
    arena = run.settings.arena
    names = dict.fromkeys(arena.baselines if arena.baseline_games else ())
    return [BASELINES[name](run.game, Limit()) for name in names if _can_play(run, name)]


def _measure(
    run: Run, generation: int, baselines: list[Player], workers: Workers, progress: Progress
) -> None:
    started, arena = time.perf_counter(), run.settings.arena
    try:
        # As it plays in the gate, since one rating covers both.
        bot = generation_of(run, generation).player(run.game, Limit(arena.simulations or None))
    except (StaleModelError, DamagedFileError):
        progress.note(
            f"Generation {generation} no longer loads, so it is not measured against the baselines."
        )
        return
    seed = derive_seed(run.seed, "baselines", generation) >> 16
    planned = run.under(run.plan(max(generation, UNTRAINED + 1)))
    if not planned.settings.arena.baseline_games:
        return
    matches = {
        baseline.name: Match(
            run.game, bot, baseline, games_against(planned, baseline.name), seed, arena.opening_plies
        )
        for baseline in baselines
    }
    results = {}
    for name, result in play_matches(matches, f"Generation {generation}: baselines", workers, progress):
        now, results[name] = time.perf_counter(), result
        opponent = matches[name].second.identity or name
        add_measurement(
            run, generation, name, Measurement(opponent=opponent, result=result, seconds=now - started)
        )
        started = now
    tallies = (
        f"{name} +{results[name].wins} ={results[name].draws} -{results[name].losses}" for name in matches
    )
    progress.note(f"Generation {generation} against {', '.join(tallies)}.")
