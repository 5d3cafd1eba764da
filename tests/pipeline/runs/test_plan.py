"""The steps that a request needs are known before any of them runs."""

from itertools import islice

import pytest
from pipeline.runs.run_support import ALONE, TRAIN

from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline import steps
from gbdtbots.pipeline.agenda import agenda_of
from gbdtbots.pipeline.plan import plan
from gbdtbots.pipeline.request import TrainRequest
from gbdtbots.store.data_folder import USUAL_DATA

LEARNING = ["Fit", "Gate", "Measure"]
CLOSING = ["KeepWithinDisk", "WarnOfGuessing"]


def generations(request, most=9):
    run = USUAL_DATA.open_run(load_game("tictactoe"))
    planned = plan(run, request, agenda_of(run, request), has_pool=True)
    (making,) = (step for step in planned if isinstance(step, steps.MakeGenerations))
    return dict(islice(making.generations, most))


def names(found):
    return [type(step).__name__ for step in found]


def batches_played(planned):
    return {g: [step.batch for step in found if isinstance(step, steps.Play)] for g, found in planned.items()}


def test_each_new_generation_plays_a_batch_of_its_own_and_planning_writes_nothing(data_dir):
    planned = generations(TrainRequest(4))
    assert batches_played(planned) == {2: [1], 3: [2], 4: [3]}
    preparing = ["RequireHope", "BeginBatch", "SavePlan", "Play", "BuildSamples"]
    assert names(planned[3]) == [*preparing, *LEARNING, *CLOSING]
    assert not data_dir.exists()


def test_a_waiting_batch_goes_to_the_first_generation_alone(cli):
    cli("selfplay", "tictactoe", "gbdt", *(option for option in ALONE if "device" not in option))
    assert batches_played(generations(TrainRequest(3))) == {2: [], 3: [2]}


def test_a_generation_that_was_fitted_is_only_gated(cli, folder):
    cli(*TRAIN, 2, *ALONE)
    assert generations(TrainRequest(2)) == {}
    (folder / "history" / "gate_000002.json").unlink()
    assert names(generations(TrainRequest(2))[2]) == ["SavePlan", "Gate", "Measure", *CLOSING]


def test_with_overlap_a_batch_is_begun_once_and_before_the_fit_that_it_overlaps():
    planned = generations(TrainRequest(3, overlap=True))
    assert [names(found).count("BeginBatch") for found in planned.values()] == [2, 0]
    (overlapping,) = (step for step in planned[2] if isinstance(step, steps.WhilePlaying))
    assert (overlapping.batches, names(overlapping.steps)) == ([2], LEARNING)


@pytest.mark.parametrize("generation", [None, 999_999])
def test_under_a_clock_there_is_always_another_generation(generation):
    assert list(generations(TrainRequest(generation, minutes=1), most=50)) == list(range(2, 52))
