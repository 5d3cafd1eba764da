"""Stage four: the candidate must beat the champion."""

import time

from gbdtbots.models.bot import first_that_loads
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.pipeline.history.skill import value_skill
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.ratings import as_rated
from gbdtbots.play.players.agent import Limit
from gbdtbots.progress import Progress
from gbdtbots.store.records import GateRecord, GenerationPlan, MatchResult
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers

ROUNDING = 1e-9


def passes(result: MatchResult, threshold: float) -> bool:
    """By its returns, or by its placings if its mean return is no worse.

    Where games are only won, drawn or lost between two seats, both are the plain score.
    """
    assert result.return_score is not None
    by_placing = result.score >= threshold and result.return_score >= min(threshold, 0.5) - ROUNDING
    return by_placing or result.return_score >= threshold


def gates_against(run: Run, generation: int) -> list[int]:
    """The later generations whose gate it kept."""
    return [other for other in run.generations() if (met := run.gate(other)) and met.opponent == generation]


def gate(
    run: Run,
    generation: int,
    plan: GenerationPlan,
    workers: Workers,
    progress: Progress,
    afresh: bool = False,
) -> GateRecord:
    """`afresh` plays every game again, instead of reading back those that are stored."""
    started = time.perf_counter()
    arena = run.settings.arena
    opponent = first_that_loads(
        run, [plan.opponent, *(g for g in reversed(run.generations()) if g < generation)]
    )
    if opponent != plan.opponent:
        progress.note(
            f"Generation {plan.opponent} no longer fits the features, so {opponent} keeps the gate."
        )
    limit = Limit(arena.simulations or None)
    candidate, champion = (
        generation_of(run, number).player(run.game, limit) for number in (generation, opponent)
    )
    match = Match(run.game, candidate, champion, arena.games, plan.gate_seed, arena.opening_plies)
    result = match.play(workers, progress, store=None if afresh else run.folder / "matches")
    record = GateRecord(
        models=run.model_checksums(generation),
        opponent=opponent,
        threshold=arena.threshold,
        promoted=passes(as_rated(result, run.game), arena.threshold),
        result=result,
        seconds=time.perf_counter() - started,
        opponent_models=run.model_checksums(opponent),
        value_skill=value_skill(run, generation),
    )
    run.save_gate(generation, record)
    return record
