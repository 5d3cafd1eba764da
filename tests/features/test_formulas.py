import operator

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gbdtbots.features.batch import Batch
from gbdtbots.features.formulas import Formula, Program, Source, constant
from gbdtbots.game import Feature, MoveLists

RNG = np.random.default_rng(0)
COUNTS = RNG.integers(0, 7, 90)
BATCH = Batch(np.zeros(len(COUNTS)), MoveLists.of([[0] * count for count in COUNTS]))
WORDS, OCTETS = RNG.integers(-9, 9, (len(COUNTS), 5)), RNG.integers(0, 9, (BATCH.rows, 4), np.uint8)
FLOATS = RNG.normal(size=(BATCH.rows, 3)).round(1)
SOURCES = [
    (Source(lambda batch: WORDS, np.int64), WORDS.repeat(COUNTS, axis=0)),
    (Source(lambda batch: OCTETS, np.uint8, by_move=True), OCTETS),
    (Source(lambda batch: FLOATS, np.float64, by_move=True), FLOATS),
]
OPERATIONS = [
    (operator.add, np.add),
    (operator.sub, np.subtract),
    (operator.mul, np.multiply),
    (Formula.at_least, np.maximum),
    (Formula.at_most, np.minimum),
    (Formula.equals, np.equal),
    (Formula.is_below, np.less),
]
TABLE = np.array([5, -2, 7.5, 0])


def read(source, column, further=None):
    places = (column + (further[1] if further else np.zeros(BATCH.rows))).clip(0, source[1].shape[1] - 1)
    return source[0].at(column, further and further[0]), source[1][
        np.arange(BATCH.rows), places.astype(int)
    ] * 1.0


def combined(operation, left, right):
    return operation[0](left[0], right[0]), operation[1](left[1], right[1]) * 1.0


def grown(terms):
    return (
        st.builds(combined, st.sampled_from(OPERATIONS), terms, terms)
        | st.builds(read, st.sampled_from(SOURCES), st.integers(0, 2), terms)
        | terms.map(lambda term: (term[0].look_up(TABLE), TABLE[term[1].clip(0, 3).astype(int)]))
    )


LEAVES = st.builds(read, st.sampled_from(SOURCES), st.integers(0, 2)) | st.integers(-3, 3).map(
    lambda number: (constant(number), np.full(BATCH.rows, float(number)))
)


@given(st.lists(st.recursive(LEAVES, grown, max_leaves=8), min_size=1, max_size=6))
def test_a_program_gives_what_numpy_gives_as_numbers_and_as_codes(terms):
    expected = np.array([numbers for _, numbers in terms])
    program = Program([(row, formula, None) for row, (formula, _) in enumerate(terms)])
    assert np.array_equal(program.numbers(BATCH, len(terms)), expected)

    cuts = (-4.0, -0.1, 0.0, 0.3, 2.0, 7.5)
    for scale, codes in (
        (Feature("whole", offset=20), (np.ceil(expected) + 20).clip(0, 254)),
        (Feature("binned", bins=cuts), np.searchsorted(cuts, expected)),
    ):
        out = np.empty(expected.shape, np.uint8)
        Program([(row, formula, scale) for row, (formula, _) in enumerate(terms)]).write_codes(BATCH, out)
        assert np.array_equal(out, codes)
