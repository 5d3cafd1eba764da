"""One LightGBM fit, with early stopping."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import GbdtbotsError
from gbdtbots.models.devices import require_room
from gbdtbots.models.first_tree import with_first_tree
from gbdtbots.models.objectives import LOSSES, ByPosition
from gbdtbots.models.training_set import Objective, Rows, TrainingSet
from gbdtbots.progress import Advance
from gbdtbots.settings.schema import ModelSettings

# Registered, not inherited, so that a process that only plays never imports LightGBM.
lightgbm.Sequence.register(Rows)  # type: ignore[type-abstract]

# Bins come from a stand-in (see `binning`), so nothing else may be inferred from it.
DATASET_PARAMETERS = {
    "max_bin": 255,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "enable_bundle": False,
    "is_enable_sparse": False,
    "use_missing": False,
    "verbosity": -1,
}

MIN_BAGGED_ROWS = 50_000
TREES_PER_BAG = 3
"""A new bag costs about as much as a tree."""
VALUES_PER_THREAD = 500_000
"""With less to do than this, a thread costs more in waiting than it saves."""


@dataclass(frozen=True)
class FitJob:
    objective: Objective
    columns: list[str]
    training: TrainingSet
    validation: TrainingSet
    settings: ModelSettings
    seed: int
    starts_from: NDArray[np.float64] | None = None
    """The score for each code of the first column. The first tree gives that, and the others add to it."""
    stops_early: bool = True
    """Otherwise the validation loss is only recorded."""


class Fit(NamedTuple):
    text: str
    """LightGBM's text format, up to the tree with the best validation loss."""
    training_loss: list[float]
    validation_loss: list[float]


def fit(job: FitJob, device_parameters: dict[str, Any], threads: int, advance: Advance) -> Fit:
    require_room(device_parameters, len(job.columns))
    threads = min(threads, 1 + len(job.training.labels) * len(job.columns) // VALUES_PER_THREAD)
    try:
        return _boost(job, DATASET_PARAMETERS | device_parameters | _parameters(job, threads), advance)
    except (lightgbm.basic.LightGBMError, MemoryError) as error:
        fix = (
            "Try --device cpu"
            if device_parameters
            else "If memory ran out, lower window.max_games with --set"
        )
        raise GbdtbotsError(
            f"LightGBM could not fit {len(job.training.labels):,} rows "
            f"({str(error).strip() or 'no memory'}). {fix}; the games are kept."
        ) from None


def _boost(job: FitJob, parameters: dict[str, Any], advance: Advance) -> Fit:
    reference = binning(job.training, job.columns, parameters)
    booster = lightgbm.Booster(parameters, _dataset(job.training, reference, parameters))
    booster.add_valid(_dataset(job.validation, reference, parameters), "validation")

    objective, held_out = (
        ByPosition(job.objective, rows) if job.objective in LOSSES else None
        for rows in (job.training, job.validation)
    )
    training_loss: list[float] = []
    validation_loss: list[float] = []
    best = 0
    while len(validation_loss) < min(job.settings.trees, best + 1 + job.settings.patience):
        exhausted = booster.update(fobj=objective.derivatives if objective else None)
        if exhausted and validation_loss:
            break
        training_loss.append(booster.eval_train(objective.metric if objective else None)[0][2])
        validation_loss.append(booster.eval_valid(held_out.metric if held_out else None)[0][2])
        best = int(np.argmin(validation_loss)) if job.stops_early else len(validation_loss) - 1
        advance(1)
    # The thread count would be the only trace of --workers in the file.
    text = re.sub(r"\[num_threads: \d+\]", "[num_threads: 0]", booster.model_to_string(best + 1))
    if job.starts_from is None:
        return Fit(text, training_loss, validation_loss)
    training_loss.insert(0, loss_of(job.objective, job.training, job.training.offsets))
    validation_loss.insert(0, loss_of(job.objective, job.validation, job.validation.offsets))
    text = with_first_tree(
        text, job.training.read([0])[:, 0], job.starts_from, int(np.argmin(validation_loss))
    )
    return Fit(text, training_loss, validation_loss)


def loss_of(objective: Objective, rows: TrainingSet, scores: Any) -> float:
    """As the fit reports it, for raw scores [rows]."""
    if objective in LOSSES:
        return ByPosition(objective, rows).metric(scores)[1]
    if objective == "regression":
        return float(np.average((scores - rows.labels) ** 2, weights=rows.weights))
    return float(np.mean(np.logaddexp(0, scores) - rows.labels * scores))


def _parameters(job: FitJob, threads: int) -> dict[str, Any]:
    return {
        "objective": "none" if job.objective in LOSSES else job.objective,
        "num_leaves": job.settings.leaves,
        "learning_rate": job.settings.learning_rate,
        "min_data_in_leaf": job.settings.min_leaf_rows,
        "feature_fraction": job.settings.feature_fraction,
        "bagging_fraction": job.settings.row_fraction if len(job.training.labels) >= MIN_BAGGED_ROWS else 1,
        "bagging_freq": TREES_PER_BAG,
        "lambda_l2": job.settings.l2,
        "seed": job.seed % 2**31,
        "num_threads": threads,
        # Together these give the same trees on any number of threads.
        "deterministic": True,
        "force_col_wise": True,
    }


def _dataset(rows: TrainingSet, reference: lightgbm.Dataset, parameters: dict[str, Any]) -> lightgbm.Dataset:
    parts: list[Any] = [part for part in rows.parts if len(part)]
    names = reference.get_feature_name()
    return lightgbm.Dataset(
        parts,
        rows.labels,
        reference,
        rows.weights,
        init_score=rows.offsets,
        feature_name=names,
        params=parameters,
    )


def binning(training: TrainingSet, names: list[str], parameters: dict[str, Any]) -> lightgbm.Dataset:
    """A stand-in that holds every code within each column's range.

    Binning by it gives each code its own bin, where LightGBM's own sample would miss rare ones and
    would read the shards one row at a time.
    """
    lowest, highest = np.full(len(names), 255, np.uint8), np.zeros(len(names), np.uint8)
    for part in training.parts:
        for codes in part.batches():
            lowest, highest = np.minimum(lowest, codes.min(axis=0)), np.maximum(highest, codes.max(axis=0))
    if parameters.get("device_type") == "gpu":
        # LightGBM would store a constant other than 0 sparsely, and its OpenCL learner aborts on that.
        lowest -= (lowest == highest) & (lowest > 0)
    stand_in = lowest + np.arange(256)[:, None] % (highest.astype(int) - lowest + 1)
    return lightgbm.Dataset(stand_in.astype(np.float32), feature_name=names, params=parameters).construct()
