"""From a run's agenda to the steps that work it off."""

from collections.abc import Iterator
from itertools import chain, pairwise

from gbdtbots.pipeline import steps
from gbdtbots.pipeline.agenda import Agenda, Due
from gbdtbots.pipeline.gate import gates_against
from gbdtbots.pipeline.request import TrainRequest
from gbdtbots.pipeline.steps import Step
from gbdtbots.store.run import UNTRAINED, Run


def plan(run: Run, request: TrainRequest, agenda: Agenda, has_pool: bool) -> list[Step]:
    """Games can go on beside a fit only if the command `has_pool` of workers besides its own process."""
    first: list[Step] = []
    if not agenda.due and agenda.target != UNTRAINED:
        first.append(steps.Review(agenda.target))
    elif agenda.due and agenda.due[0].new_batch:
        first.append(steps.CheckReplays(agenda.due[0].generation, agenda.newest_batch))
    challengers = gates_against(run, agenda.target) if request.force else []
    return [
        *first,
        *map(steps.PrepareForRefit, challengers),
        steps.MakeGenerations(_generations(request, agenda, request.overlap and has_pool)),
        *map(steps.GateAgain, challengers),
        steps.MeasureTheChampion(),
        steps.MeasureTheRest(),
        steps.KeepWithinDisk(),
    ]


def _generations(request: TrainRequest, agenda: Agenda, overlap: bool) -> Iterator[tuple[int, list[Step]]]:
    """Each generation that is due, with its steps."""
    batch_is_begun = False
    for due, following in pairwise(chain(agenda.due, agenda.further, [None])):
        assert due is not None
        learning = _learning(due)
        preparing = _preparing(request, due, batch_is_begun)
        if overlap and following:
            preparing += _beginning_batch(request, following)
            learning = [steps.WhilePlaying(following.unfinished_batches, learning)]
            batch_is_begun = True
        closing: list[Step] = [steps.KeepWithinDisk(), steps.WarnOfGuessing(due.generation)]
        yield due.generation, [*preparing, *learning, *closing]


def _preparing(request: TrainRequest, due: Due, batch_is_begun: bool) -> list[Step]:
    """The steps up to the samples."""
    generation, found = due.generation, list[Step]()
    if request.self_play and not due.stored_plan:
        found.append(steps.RequireHope(generation))
    if request.generation is None:
        found.append(steps.SizeToTheClock(generation, due.stored_plan))
    if not batch_is_begun:
        found += _beginning_batch(request, due)
    found.append(steps.SavePlan(generation, due.head_batch, due.stored_plan))
    found += map(steps.Play, due.batches_to_play)
    if due.needs_fit:
        found.append(steps.BuildSamples(generation, due.head_batch, afresh=due.forced))
    return found


def _beginning_batch(request: TrainRequest, due: Due) -> list[Step]:
    # With overlap, the last gate never counts, even where it happens to be known already.
    champion_before = due.generation - 1 if request.overlap else due.generation
    return [steps.BeginBatch(due.generation, due.new_batch, champion_before)] if due.new_batch else []


def _learning(due: Due) -> list[Step]:
    fit: list[Step] = [steps.Fit(due.generation, due.head_batch)] if due.needs_fit else []
    return [*fit, steps.Gate(due.generation, afresh=due.forced), steps.Measure(due.generation)]
