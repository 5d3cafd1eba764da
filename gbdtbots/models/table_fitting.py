"""Fitting pattern tables, so that the trees can then be fitted on their sums.

A table's sums look better on the games that it learned from than on any other, and trees would trust them too
far. So two sets of tables each learn from half of the games, and give the sums for the other half. A bot
plays with their mean.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.groups import Family, Patterns
from gbdtbots.game import Codes, Floats
from gbdtbots.models.seats import FOR_SEAT
from gbdtbots.models.table_choosing import worthwhile
from gbdtbots.models.tables.lookups import Lesson, descend
from gbdtbots.models.tables.plan import Plan
from gbdtbots.models.tables.tables import Tables
from gbdtbots.models.training_set import TrainingSet
from gbdtbots.seeds import seeded

PASSES = 4
VALUE_RATE, POLICY_RATE = 0.11, 0.7
"""Divided by the root of the number of placings."""
SHARED_POWER = 0.5
TRIAL_PASSES, TRIAL_ROWS = 2, 150_000
ROWS_AT_ONCE = 1 << 15


class FittedTables(NamedTuple):
    tables: Tables
    families: Sequence[Family]
    inputs: list[str]
    training_sums: Codes  # [sums, rows]
    validation_sums: Codes


def fit_tables(
    patterns: Patterns,
    columns: Sequence[str],
    training: TrainingSet,
    validation: TrainingSet,
    seed: int,
    threads: int,
) -> FittedTables:
    context = [FOR_SEAT.name] if FOR_SEAT.name in columns else []
    if context:
        seats = int(training.read([columns.index(FOR_SEAT.name)]).max()) + 1
        patterns = patterns._replace(digits={**patterns.digits, FOR_SEAT.name: range(seats)})
    in_second_half = training.halves
    assert in_second_half is not None
    if patterns.price:
        patterns = _tried(patterns, context, columns, training, seed)
    plan = Plan(patterns, context)
    places = [columns.index(name) for name in plan.inputs]
    lesson = _lesson(plan, training, places)
    halves = in_second_half[lesson.groups[:-1]]

    def judge(half: bool) -> tuple[Floats, Codes]:
        weights = _learned(plan, lesson, np.flatnonzero(halves == half), PASSES, seeded(seed, "tables", half))
        return weights, _sums(plan.tables(weights), lesson.digits[in_second_half != half] + plan.lows)

    with ThreadPoolExecutor(min(threads, 2)) as pool:
        (first, of_second), (second, of_first) = pool.map(judge, (False, True))
    sums = np.empty((len(of_first), len(in_second_half)), np.uint8)
    sums[:, ~in_second_half], sums[:, in_second_half] = of_first, of_second
    tables = plan.tables((first + second) / 2)
    return FittedTables(tables, patterns.families, plan.inputs, sums, _sums(tables, validation.read(places)))


def _learned(
    plan: Plan, lesson: Lesson, positions: NDArray[np.int64], passes: int, random: np.random.Generator
) -> Floats:
    rate = POLICY_RATE if lesson.by_softmax else VALUE_RATE
    rates = (rate / plan.placings**0.5 / plan.sharers**SHARED_POWER).astype(np.float32)
    order = np.concatenate([random.permutation(positions) for _ in range(passes)])
    weights = np.zeros(plan.weight_count, np.float32)
    descend(plan.learning, plan.ties, plan.tied, rates, lesson, order, weights)
    return weights


def _tried(
    patterns: Patterns, context: Sequence[str], columns: Sequence[str], training: TrainingSet, seed: int
) -> Patterns:
    """Those that help: all learn briefly from half of the newest games, and are judged on the other half."""
    plan, newest, random = Plan(patterns, context), training.last(2 * TRIAL_ROWS), seeded(seed, "trial")
    lesson = _lesson(plan, newest, [columns.index(name) for name in plan.inputs])
    assert newest.halves is not None
    halves = newest.halves[lesson.groups[:-1]]
    if halves.all() or not halves.any():
        return patterns
    weights = _learned(plan, lesson, np.flatnonzero(halves), TRIAL_PASSES, random)
    return worthwhile(patterns, plan, weights, lesson, random.permutation(np.flatnonzero(~halves)))


def _lesson(plan: Plan, training: TrainingSet, places: list[int]) -> Lesson:
    digits = training.read(places)
    np.maximum(digits, plan.lows, out=digits)
    digits -= plan.lows
    np.minimum(digits, (plan.learning.levels - 1).astype(np.uint8), out=digits)
    if training.groups is None or training.log_weights is None:
        groups, log_weights = np.arange(len(digits) + 1), np.zeros(len(digits), np.float32)
        return Lesson(digits, groups, training.labels, log_weights, False, 1)
    largest = int(np.diff(training.groups).max())
    return Lesson(digits, training.groups, training.labels, training.log_weights, True, largest)


def _sums(tables: Tables, rows: Codes) -> Codes:
    """[sums, rows], for rows [rows, inputs]."""
    sums, columns = (
        np.empty((tables.sum_count, len(rows)), np.uint8),
        np.arange(rows.shape[1], dtype=np.int32),
    )
    for start in range(0, len(rows), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        tables.fill(np.ascontiguousarray(rows[part].T), columns, sums[:, part])
    return sums
