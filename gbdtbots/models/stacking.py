"""One model from its parts: pattern tables, then trees on the features that are worth their time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gbdtbots.features.groups import FeatureSet, Group, unused_name
from gbdtbots.game import Codes, Feature
from gbdtbots.models.fitting import Fit, FitJob, fit, loss_of
from gbdtbots.models.forest import Forest
from gbdtbots.models.table_choosing import LEAST_LEARNED
from gbdtbots.models.table_fitting import fit_tables
from gbdtbots.models.tables.tables import LEVELS, TOTAL, Tables, sum_feature
from gbdtbots.models.training_set import HeldRows, TrainingSet
from gbdtbots.progress import Advance
from gbdtbots.settings.schema import FeatureSettings

TREE_ROWS, ROWS_PER_TREE = 600_000, 12_000
"""Beside tables, which learn from all rows, trees are fitted on the newest: the more trees, the more rows."""
TRIAL_ROWS = 100_000
HANDICAP = 50
TRIAL_SETTINGS = {
    "trees": 12,
    "leaves": 31,
    "learning_rate": 0.4,
    "feature_fraction": 1.0,
    "row_fraction": 1.0,
}


class Stack(NamedTuple):
    fit: Fit
    features: list[Feature]
    """The booster's."""
    tables: Tables | None = None
    table_features: Sequence[Feature] = ()


def fit_stack(
    job: FitJob,
    features: Sequence[Feature],
    offered: FeatureSet | None,
    settings: FeatureSettings,
    device: dict[str, Any],
    threads: int,
    advance: Advance,
) -> Stack:
    """`features` are the columns of the job's rows."""
    groups = list(offered.groups) if offered else []
    has_tables = "tables" in settings.use and job.objective in ("cross_entropy", "softmax")
    patterns = offered.patterns if offered and has_tables else None
    if not patterns and not any(group.price or group.source != "own" for group in groups):
        return Stack(fit(job, device, threads, advance), list(features))

    sources = {"own", *settings.use, *([] if patterns else ["cells"] * ("tables" in settings.use))}
    unwanted = [group for group in groups if group.source not in sources]
    by_name = {feature.name: feature for feature in features}
    tables, table_features, sums = (
        None,
        [],
        [np.empty((0, len(rows.labels)), np.uint8) for rows in (job.training, job.validation)],
    )
    sum_features = []
    if patterns:
        tables, families, inputs, *sums = fit_tables(
            patterns if settings.drop_unused else patterns._replace(price=0),
            job.columns,
            job.training,
            job.validation,
            job.seed,
            threads,
        )
        table_features = [by_name[name] for name in inputs]
        sum_features = [sum_feature(TOTAL, "What all learned patterns add up to.")]
        sum_features += [sum_feature(f"{TOTAL}_{family.name}", family.description) for family in families]
        del sum_features[tables.sum_count :]

    kept = _without(job.columns, unwanted)
    places = [job.columns.index(name) for name in kept]
    training, validation = (
        _held(rows, np.hstack([of_rows.T, rows.read(places)]), bool(patterns))
        for rows, of_rows in zip((job.training, job.validation), sums, strict=True)
    )
    if patterns:
        training = training.last(max(TREE_ROWS, ROWS_PER_TREE * job.settings.trees))
    names = [unused_name(feature.name, by_name) for feature in sum_features]
    by_name |= {name: replace(feature, name=name) for name, feature in zip(names, sum_features, strict=True)}
    job = replace(
        job,
        columns=names + kept,
        training=training,
        validation=validation,
        starts_from=LEVELS if patterns else None,
    )
    if settings.drop_unused and (
        priced := [group for group in groups if group.price and group.source in sources]
    ):
        job = _narrowed(job, _without(job.columns, _not_worth_it(job, priced, threads)))
    return Stack(
        fit(job, device, threads, advance), [by_name[name] for name in job.columns], tables, table_features
    )


def _without(columns: Sequence[str], groups: Sequence[Group]) -> list[str]:
    names = {column.name for group in groups for column in group.columns}
    return [name for name in columns if name not in names]


def _held(rows: TrainingSet, codes: Codes, offset: bool) -> TrainingSet:
    return replace(rows, parts=[HeldRows(codes)], offsets=LEVELS[codes[:, 0]] if offset else None)


def _narrowed(job: FitJob, columns: list[str]) -> FitJob:
    places = [job.columns.index(name) for name in columns]
    training, validation = (
        replace(rows, parts=[HeldRows(rows.read(places))]) for rows in (job.training, job.validation)
    )
    return replace(job, columns=columns, training=training, validation=validation)


def _not_worth_it(job: FitJob, groups: list[Group], threads: int) -> list[Group]:
    """A group goes if a few trial trees do nearly as well with its columns held still.

    That is judged on the validation rows, one group after another, so that of two alike one stays.
    """
    trial = replace(
        job, training=job.training.last(TRIAL_ROWS), settings=job.settings.model_copy(update=TRIAL_SETTINGS)
    )
    prices = {column.name: group.price for group in groups for column in group.columns}
    # Where a cheap feature tells nearly the same as a dear one, the trial takes the cheap one.
    handicaps = {"feature_contri": [1 / (1 + HANDICAP * prices.get(name, 0)) for name in job.columns]}
    forest = Forest.parse(fit(trial, handicaps, threads, lambda trees: None).text)
    codes = np.ascontiguousarray(job.validation.read(range(len(job.columns))).T)
    usual = np.median(codes, axis=1).astype(np.uint8)

    def loss(still: list[Group]) -> float:
        places = [job.columns.index(column.name) for group in still for column in group.columns]
        changed = codes.copy()
        changed[places] = usual[places, None]
        return loss_of(job.objective, job.validation, forest.predict(changed))

    current = loss([])
    learned = max(
        loss_of(job.objective, job.validation, np.zeros(codes.shape[1])) - current,
        LEAST_LEARNED[job.objective],
    )
    dropped: list[Group] = []
    for group in sorted(groups, key=lambda group: (loss([group]) - current) / group.price):
        if (without := loss([*dropped, group])) - current <= group.price * learned and len(
            _without(job.columns, [*dropped, group])
        ):
            dropped, current = [*dropped, group], without
    return dropped
