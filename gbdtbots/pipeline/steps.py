"""The steps of `train`, in the order in which a generation meets them. `plan.py` picks those that are due.

Steps hand their results on through the run's files, so a command may end between or within any of them.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from itertools import takewhile
from typing import NamedTuple, Protocol

from gbdtbots.models.bot import first_that_loads
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.agenda import recorded_head
from gbdtbots.pipeline.budget import OutOfBudgetError, TimeIsSpentError, require_hope
from gbdtbots.pipeline.checks import require_games
from gbdtbots.pipeline.gate import gate
from gbdtbots.pipeline.history.exploitability import measure_exploitability
from gbdtbots.pipeline.history.measure import measure_run
from gbdtbots.pipeline.history.rows import work_rows
from gbdtbots.pipeline.history.verdict import LEAST_SKILL, POOLED_GENERATIONS, verdict_name, why_not_learning
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.samples.window import find_window
from gbdtbots.pipeline.schedule import decide
from gbdtbots.pipeline.self_play import begin_batch, finish_batch
from gbdtbots.pipeline.situation import situation_of
from gbdtbots.pipeline.training import Training
from gbdtbots.play.arena.best_response import game_tree
from gbdtbots.seeds import derive_seed
from gbdtbots.store.disk import folder_bytes
from gbdtbots.store.older import name_opponent_models
from gbdtbots.store.records import GenerationPlan
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.workers import Workers


class Step(Protocol):
    def run(self, training: Training) -> None: ...


# Before the generations


class Review(NamedTuple):
    """Mend a finished generation's shards, and say if a refit would learn from other games."""

    generation: int

    def run(self, training: Training) -> None:
        info = training.run.generation(self.generation).info("value")
        window = find_window(training.run_for(self.generation), info.head_batch)
        training.build_samples(training.run, window, self.generation, training.progress)
        if window.games != info.games:
            training.progress.note(
                f"Generation {self.generation} learned from {info.games:,} games, and its window now holds "
                f"{window.games:,}. Add --force to refit it."
            )


class CheckReplays(NamedTuple):
    """Build the shards of the games at hand, so that a replay that the rules reject shows before new ones."""

    generation: int
    newest_batch: int

    def run(self, training: Training) -> None:
        window = find_window(training.run_for(self.generation - 1), self.newest_batch)
        training.build_samples(training.run, window, self.generation, training.progress)


class PrepareForRefit(NamedTuple):
    """Make sure that this generation's gate record will notice when its opponent's models change."""

    challenger: int

    def run(self, training: Training) -> None:
        name_opponent_models(training.run, self.challenger)


class MakeGenerations(NamedTuple):
    """Take each generation through its steps, until a budget runs out."""

    generations: Iterable[tuple[int, list[Step]]]

    def run(self, training: Training) -> None:
        for generation, steps in self.generations:
            try:
                with training.budget.generation():
                    for step in steps:
                        step.run(training)
            except TimeIsSpentError:
                return
            except OutOfBudgetError as reason:
                training.progress.note(f"Stopped before generation {generation}: {reason}.")
                return
            training.trained.append(generation)


# One generation


class RequireHope(NamedTuple):
    """Stop after `arena.max_failed_gates` failed gates in a row."""

    generation: int

    def run(self, training: Training) -> None:
        require_hope(training.run, self.generation)


class SizeToTheClock(NamedTuple):
    """Let the growth rule size the generation, or end the training if no generation fits any more."""

    generation: int
    stored_plan: GenerationPlan | None

    def run(self, training: Training) -> None:
        left, clocked = training.budget.seconds_left, training.budget.clocked
        if not self.stored_plan:
            sizes, seconds, fits = decide(situation_of(training.run, training.workers.slots, left, clocked))
            if not fits:
                if not clocked and seconds:
                    training.progress.note(
                        f"A generation of this run needs at least --minutes {math.ceil(seconds / 60)}."
                    )
                raise TimeIsSpentError
            training.sizes[self.generation] = sizes
        clock = timedelta(seconds=max(round(left), 0))
        training.progress.note(f"Generation {self.generation}, with {clock} left.")


class BeginBatch(NamedTuple):
    """Write down who plays a generation's batch, and how."""

    generation: int
    batch: int
    champion_before: int

    def run(self, training: Training) -> None:
        run = training.run.sized(training.sizes.get(self.generation, {}))
        begin_batch(run, self.batch, _champion_before(run, self.champion_before))


class SavePlan(NamedTuple):
    """Write down what the generation learns from and whom it meets. A stored plan keeps all but its head."""

    generation: int
    head_batch: int
    stored_plan: GenerationPlan | None

    def run(self, training: Training) -> None:
        run, generation, stored = training.run, self.generation, self.stored_plan
        plan = GenerationPlan(
            head_batch=self.head_batch,
            opponent=stored.opponent if stored else _champion_before(run, generation),
            gate_seed=stored.gate_seed if stored else derive_seed(run.seed, "gate", generation) >> 16,
            settings=stored.settings if stored else training.sizes.get(generation, {}),
        )
        if plan != stored:
            run.save_plan(generation, plan)


class Play(NamedTuple):
    batch: int

    def run(self, training: Training) -> None:
        finish_batch(training.run, self.batch, training.workers, training.budget)


class BuildSamples(NamedTuple):
    generation: int
    head_batch: int
    afresh: bool

    def run(self, training: Training) -> None:
        run = training.run_for(self.generation)
        window = find_window(run, self.head_batch)
        require_games(run, window.games, window.head)
        training.make_room_for(window)
        training.build_samples(run, window, self.generation, training.budget, self.afresh)


class WhilePlaying(NamedTuple):
    """`--overlap`: the workers play the next generation's batches while these steps run."""

    batches: list[int]
    steps: list[Step]

    def run(self, training: Training) -> None:
        def play(workers: Workers) -> None:
            with suppress(OutOfBudgetError):  # the next generation says so
                for batch in self.batches:
                    finish_batch(training.run, batch, workers, training.budget)

        with training.workers.meanwhile(play):
            for step in self.steps:
                step.run(training)


class Fit(NamedTuple):
    generation: int
    head_batch: int

    def run(self, training: Training) -> None:
        from gbdtbots.pipeline.fit import fit_generation  # LightGBM takes a second to import

        run, threads = training.run_for(self.generation), training.workers.local_threads
        window = find_window(run, self.head_batch)
        fit_generation(run, self.generation, window, training.device, threads, training.progress)


class Gate(NamedTuple):
    generation: int
    afresh: bool = False

    def run(self, training: Training) -> None:
        plan = training.run.plan(self.generation)
        assert plan is not None
        run = training.run.under(plan)
        record = gate(run, self.generation, plan, training.workers, training.progress, self.afresh)
        result, verdict = record.result, "promoted" if record.promoted else "not promoted"
        # Where returns are more than wins and losses, they too can promote a candidate.
        by_returns = result.return_score is not None and abs(result.return_score - result.score) > 1e-9
        lead = f", lead in mean return {result.return_lead:+.2f}" if by_returns else ""
        tally = f"+{result.wins} ={result.draws} -{result.losses}"
        if (seats := run.game.seats) > 2:
            tally = f"its mean place among {seats} was {result.mean_placing:.2f} in {result.games} games"
        training.progress.note(
            f"Generation {self.generation} scored {result.score:.0%} against {record.opponent} "
            f"({tally}){lead}: {verdict}."
        )


class Measure(NamedTuple):
    generation: int

    def run(self, training: Training) -> None:
        training.budget.clock(self.generation)
        # The one before may have been interrupted, and its result sets this one's yardstick.
        run, generations = training.run, sorted({UNTRAINED, self.generation - 1, self.generation})
        for generation in generations:
            measure_exploitability(run, generation, training.workers.local_threads, training.progress)
        # A small hidden game makes a generation a second, and its exploitability says more than matches do.
        is_small = learner_for(run.settings).mixes and game_tree(run.game)
        if not is_small or self.generation.bit_count() == 1:
            measure_run(run, generations, training.workers, training.progress)


class KeepWithinDisk:
    """Hold the run to `storage.max_gb`, sparing the newest generation's window."""

    def run(self, training: Training) -> None:
        run = training.run
        if folder_bytes(run.folder) > run.settings.storage.max_gb * 1e9:
            newest = run.generations()[-1]
            training.make_room_for(find_window(training.run_for(newest), recorded_head(run, newest)))


class WarnOfGuessing(NamedTuple):
    """Say that the run is not learning as soon as that shows, and not after a night of it."""

    generation: int

    def run(self, training: Training) -> None:
        run = training.run
        record = run.gate(self.generation)
        if record and record.value_skill is not None and record.value_skill < LEAST_SKILL:
            rows = [row for row in work_rows(run, POOLED_GENERATIONS) if row["generation"] <= self.generation]
            gated = [row for row in rows if "promoted" in row]
            if gated and verdict_name(run, gated) == "not_learning":
                training.progress.note(f"Not learning. {why_not_learning(run, gated[-1])}")


# After the generations


class GateAgain(NamedTuple):
    """Replay a later generation's gate, if the refit changed its opponent."""

    generation: int

    def run(self, training: Training) -> None:
        if not training.run.gate(self.generation) and training.run.plan(self.generation):
            training.progress.note(
                f"Generation {self.generation}'s opponent was refitted, so they play again."
            )
            with suppress(StaleModelError):  # it is gated once it has been refitted itself
                Gate(self.generation).run(training)


class MeasureTheChampion:
    """Where something is hidden, a command ends with a figure for the bot that it leaves."""

    def run(self, training: Training) -> None:
        run, threads = training.run, training.workers.local_threads
        measure_exploitability(run, run.champion(), threads, training.progress, at_any_cost=True)


class MeasureTheRest:
    """Play the measuring games that any generation lacks, while there is time."""

    def run(self, training: Training) -> None:
        in_time = takewhile(lambda _: training.budget.seconds_left > 0, training.run.generations())
        measure_run(training.run, in_time, training.workers, training.progress)


def _champion_before(run: Run, generation: int) -> int:
    return first_that_loads(run, (earlier for earlier in run.champions() if earlier < generation))
