import pytest
from support.paths import SAMPLE_GAMES

from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.learners.returns import ReturnLabels
from gbdtbots.pipeline.samples.building import make_samples
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.settings.schema import QSettings, SampleSettings
from gbdtbots.store.replays import Replay

# The seats score 8, 0 and 6 out of 8, which as values are 1, -1 and 0.5.
#   ply    0  1    2  3  4  5  6  7
#   mover  0  die  1  0  0  2  1  0
SEATS = [0, -1, 1, 0, 0, 2, 1, 0]


@pytest.fixture(scope="module")
def relay():
    return load_game(str(SAMPLE_GAMES / "scored_relay.py"))


def replay(game, taught=(0, 1, 2), returns=(8, 0, 6), opening=0):
    return Replay(
        id="by hand",
        game=game.name,
        players=["", "", ""],
        opening=opening,
        returns=returns and list(returns),
        moves=["b"] * 8,
        seats=SEATS,
        values=[None] * 8,
        policies=[{"b": 1} if seat in taught else None for seat in SEATS],
    )


def labels(game, replays, target=None, imported=False, **settings):
    returns = ReturnLabels(SampleSettings(), target, imported, q=QSettings(**settings))
    return make_samples(game, replays, walk(game, replays), returns)


def by_ply(samples):
    return dict(zip(samples.meta["ply"].tolist(), samples.labels.tolist(), strict=True))


def test_monte_carlo_returns_are_discounted_by_the_movers_own_later_moves(relay):
    samples = labels(relay, [replay(relay)], discount=0.5)
    expected = {0: 0.125, 2: -0.5, 3: 0.25, 4: 0.5, 5: 0.5, 6: -1, 7: 1}
    assert by_ply(samples["value"]) == by_ply(samples["policy"]) == expected
    assert len(samples["policy"].labels) == 7


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (1, {0: 0.15, 2: 0.3, 3: 0.2, 4: 0.35, 5: 0.5, 6: -1, 7: 1}),
        (2, {0: 0.1, 2: -0.5, 3: 0.175, 4: 0.5, 5: 0.5, 6: -1, 7: 1}),
        (4, {0: 0.125, 2: -0.5, 3: 0.25, 4: 0.5, 5: 0.5, 6: -1, 7: 1}),
    ],
)
def test_n_step_returns_take_the_targets_value_of_the_movers_later_position(relay, steps, expected):
    target = Models(relay)  # values a position at a tenth of its ply
    samples = labels(relay, [replay(relay)] * 2, target, discount=0.5, steps=steps)
    assert samples["policy"].labels.tolist() == pytest.approx([*expected.values()] * 2)


def test_openings_filtered_players_and_games_without_a_result_teach_nothing(relay):
    replays = [replay(relay, returns=None), replay(relay, taught=[0], opening=1)]
    for samples in labels(relay, replays, discount=0.5).values():
        assert samples.meta["game"].tolist() == [1, 1, 1]
        assert by_ply(samples) == {3: 0.25, 4: 0.5, 7: 1}


@pytest.mark.parametrize("imported", [False, True])
def test_a_file_with_nothing_to_learn_gives_empty_samples(relay, imported):
    samples = labels(relay, [replay(relay, taught=[])], Models(relay), imported)
    assert [len(part.labels) for part in samples.values()] == [0, 0]


def test_an_imports_unplayed_moves_follow_the_played_one_worse_by_the_margin(relay):
    samples = labels(relay, [replay(relay, taught=[2])], imported=True, unplayed_margin=0.75)["policy"]
    state, _ = follow(relay, ["b"] * 5)
    assert relay.move_texts(state.repeat(3), samples.meta["move"]) == ["b", "a", "c"]
    assert samples.labels.tolist() == [0.5, -0.25, -0.25]
