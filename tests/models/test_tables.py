"""Pattern tables, and the models that are stacked on them."""

from itertools import product

import numpy as np
import pytest

import gbdtbots
from gbdtbots.features.grids.shapes import PHASES, board_families
from gbdtbots.features.groups import Family, FeatureSet, Group, Patterns
from gbdtbots.game import Feature, Grid
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.models.fitting import FitJob
from gbdtbots.models.stacking import fit_stack
from gbdtbots.models.table_fitting import fit_tables
from gbdtbots.models.tables.plan import Plan
from gbdtbots.models.tables.tables import LEVELS, UNIT, Tables
from gbdtbots.models.training_set import HeldRows, TrainingSet
from gbdtbots.notation.lines import follow
from gbdtbots.settings.schema import FeatureSettings, ModelSettings
from gbdtbots.store.data_folder import DataFolder

GAME, MOVES = "hex:size=7", "d4 c5 e5"
SMALL = {"self_play.games": 96, "search.simulations": 16, "arena.games": 2, "arena.threshold": 0}
SMALL |= {"arena.baseline_games": 0, "arena.rating_games": 0}


def train(folder, generation=3, **options):
    options = {"settings": SMALL, "workers": 1} | options
    return gbdtbots.train_bot(GAME, "gbdt", generation, device="cpu", data_dir=folder, **options)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    return folder, train(folder)


def rows_of(codes, labels, rows_a_game=1):
    halves = np.arange(len(codes)) // rows_a_game % 2 == 1
    return TrainingSet([HeldRows(codes.astype(np.uint8))], labels.astype(np.float32), halves=halves)


def test_the_kernel_adds_up_what_plain_indexing_gives_and_symmetric_boards_get_one_sum():
    game, rng = load_game("othello"), np.random.default_rng(0)
    patterns = game.of_positions.patterns
    plan = Plan(patterns)
    tables = plan.tables(rng.normal(0, 0.1, plan.weight_count).astype(np.float32))
    codes, columns = (
        rng.integers(4, size=(len(plan.inputs), 300), dtype=np.uint8),
        np.arange(len(plan.inputs), dtype=np.int32),
    )
    totals = tables.sums(codes, columns)[0]
    for row in (0, 64, 299):
        assert totals[row] / UNIT == sum(weight for _, _, weight in tables.parts(codes[:, row]))
    assert len(patterns.symmetries) == 7
    for symmetry in patterns.symmetries:
        order = [plan.inputs.index(symmetry.get(name, name)) for name in plan.inputs]
        assert (tables.sums(codes[order], columns)[0] == totals).all()


PAIR = Patterns(dict.fromkeys("abcdefgh", range(3)), [Family("pair", "", [[("a", "b")]])])


def test_tables_learn_a_pattern_that_no_single_column_shows():
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=(9000, 8))
    labels = np.where(codes[:, 0] == codes[:, 1], 0.9, 0.2)
    fitted = fit_tables(
        PAIR,
        list("abcdefgh"),
        rows_of(codes[:8000], labels[:8000]),
        rows_of(codes[8000:], labels[8000:]),
        0,
        2,
    )
    assert 1 / (1 + np.exp(-LEVELS[fitted.validation_sums[0]])) == pytest.approx(labels[8000:], abs=0.02)


def test_only_patterns_that_help_on_other_games_are_kept():
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=(9000, 8))
    chances = 0.3 + 0.3 * (codes[:, 0] == codes[:, 1]) + 0.3 * (codes[:, 4] == codes[:, 5])
    labels = rng.random(9000) < chances
    pairs = Family("pairs", "", [[tuple(pair)] for pair in ("ab", "cd", "ef", "gh")])
    sides = rows_of(codes[:8000], labels[:8000]), rows_of(codes[8000:], labels[8000:])
    fitted = fit_tables(PAIR._replace(families=[pairs], price=0.01), list("abcdefgh"), *sides, 0, 1)
    assert fitted.families[0].shapes == [[("a", "b")], [("e", "f")]]


def test_the_trees_never_see_sums_of_games_that_the_tables_learned_by_heart():
    rng = np.random.default_rng(0)
    codes, labels = rng.integers(3, size=(200, 8)).repeat(50, axis=0), rng.integers(2, size=200).repeat(50)
    whole = PAIR._replace(families=[Family("all", "", [[tuple("abcdefgh")]])])
    rows = rows_of(codes, labels, rows_a_game=50)
    fitted = fit_tables(whole, list("abcdefgh"), rows, rows, 0, 1)
    assert np.corrcoef(fitted.validation_sums[0], labels)[0, 1] > 0.9
    assert abs(np.corrcoef(fitted.training_sums[0], labels)[0, 1]) < 0.25


def test_a_group_that_tells_nothing_new_is_dropped_and_the_cheaper_of_two_alike_stays():
    rng = np.random.default_rng(0)
    signal = rng.integers(20, size=6000)
    codes, labels = np.column_stack([rng.integers(20, size=6000), signal, signal]), signal / 19
    features = [Feature(name) for name in ("noise", "dear", "cheap")]
    groups = [
        Group((feature,), None, "geometry", price)
        for feature, price in zip(features, (0.003, 0.1, 0.003), strict=True)
    ]
    sides = rows_of(codes[:5000], labels[:5000]), rows_of(codes[5000:], labels[5000:])
    job = FitJob("cross_entropy", [feature.name for feature in features], *sides, ModelSettings(trees=5), 0)
    for drop, kept in ((True, features[2:]), (False, features)):
        settings = FeatureSettings(drop_unused=drop)
        assert (
            fit_stack(job, features, FeatureSet(groups), settings, {}, 1, lambda trees: None).features == kept
        )


def test_the_booster_and_the_features_give_what_the_search_uses(trained):
    folder, bot = trained
    game = load_game(GAME)
    models, state = Models.of(DataFolder(folder).open_run(game, "gbdt"), 3), follow(game, MOVES.split())[0]
    assert "patterns" in bot.features(MOVES)
    assert 2 * bot.booster("value").predict(bot.features(MOVES)) - 1 == pytest.approx(models.values(state))
    logits = bot.booster("policy").predict(bot.features(MOVES, model="policy"), raw_score=True)
    assert logits == pytest.approx(models.move_scores(state, game.legal_moves(state)))


@pytest.mark.parametrize("move", [None, "c3"])
def test_an_explanations_parts_and_its_cells_add_up(trained, move):
    found = trained[1].explain(MOVES, move=move)
    assert found.base + sum(part.contribution for part in found.parts) == pytest.approx(found.output)
    on_cells = "patterns", "spot", "lands_in_", "rows_from_edge", "columns_from_edge"
    of_patterns = sum(part.contribution for part in found.parts if part.feature.startswith(on_cells))
    assert sum(place.contribution for place in found.places) == pytest.approx(of_patterns)
    assert {cell for pattern in found.patterns for cell in pattern.cells} <= {
        place.name for place in found.places
    }


def test_a_moves_patterns_lie_around_it_on_the_real_board_for_the_second_seat(trained):
    names = {place.name for place in trained[1].explain("d4", move="a7").places}
    assert {"a7", "a6", "b6", "b7"} <= names
    assert not {"g1", "a1", "g7"} & names


def test_the_terminal_shows_patterns_on_the_board(trained, cli):
    data = "--data-dir", trained[0]
    assert "strongest pattern of each family" in cli("inspect", GAME, "gbdt-3", *data).out
    assert "What each cell adds" in cli("analyze", GAME, "gbdt-3", "--moves", MOVES, "--explain", *data).out


def test_force_rebuilds_the_same_tables_and_trees_on_any_number_of_workers(trained):
    files = sorted(path for path in trained[0].rglob("*_000003.*") if path.suffix in (".npz", ".txt"))
    before = [path.read_bytes() for path in files]
    files[1].write_bytes(before[1][:-9])
    with pytest.raises(gbdtbots.GbdtbotsError, match=r"tables.*--force"):
        gbdtbots.load_bot(GAME, "gbdt-3", data_dir=trained[0])
    train(trained[0], force=True, workers=2)
    assert [path.read_bytes() for path in files] == before
    assert len(files) == 4


def test_tables_that_point_outside_their_weights_are_refused():
    tables = (plan := Plan(PAIR)).tables(np.zeros(plan.weight_count, np.float32))
    assert Tables.decode(tables.encode(), 2).weights.shape == (9,)
    with pytest.raises(ValueError, match="do not fit"):
        Tables.decode(Tables(tables.lookups, tables.lows, tables.families, tables.weights[:8]).encode(), 2)


@pytest.mark.parametrize(
    ("use", "present", "absent"),
    [
        ("cells", "cell_a1", "patterns"),
        ("tables", "patterns", "own_pieces"),
        ("geometry", "own_pieces", "cell_a1"),
    ],
)
def test_each_source_of_features_can_stand_alone(tmp_path, use, present, absent):
    columns = train(tmp_path, 2, settings=SMALL | {"features.use": use}).features().columns
    assert (present in columns, absent in columns) == (True, False)


def test_a_species_without_search_learns_a_grid_game(tmp_path):
    sizes = {"self_play.games": 400, "arena.games": 60, "arena.baseline_games": 0, "arena.rating_games": 0}
    bot = gbdtbots.train_bot(GAME, "gbdt_q", 2, settings=sizes, workers=1, device="cpu", data_dir=tmp_path)
    assert gbdtbots.match(GAME, bot, "random", games=60, workers=1).score > 0.75


def test_no_grid_has_value_tables_of_more_than_the_stated_size():
    for side, shape, levels in product((3, 9, 15, 26), ("square", "hex"), (2, 3, 5, 11, 41)):
        families = board_families(Grid(side, side, shape), levels, str)
        sizes = {"phase": PHASES, "seat_to_move": 4}
        placings = (placing for family in families for placings in family.shapes for placing in placings)
        assert 2 * sum(np.prod([sizes.get(name, levels) for name in placing]) for placing in placings) < 24e6
