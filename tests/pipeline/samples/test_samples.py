import gzip
import json

import numpy as np
import pytest
from support.paths import SAMPLE_GAMES

from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.samples.selection import thin_moves
from gbdtbots.store.replays import Replay, encode_replays

RELAY = str(SAMPLE_GAMES / "relay.py")


def shard(data_dir, kind):
    return [
        np.load(next(data_dir.rglob(f"{kind}_{part}_samples_0001*.npy")))
        for part in ("meta", "features", "labels")
    ]


def replays(data_dir, pattern="replays_0001*"):
    return [json.loads(line) for path in sorted(data_dir.rglob(pattern)) for line in gzip.open(path)]


def mirrored(move):
    letters = "abcdefgh" if move[-1] in "hv" else "abcdefghi"
    return letters[::-1][letters.index(move[0])] + move[1:]


def test_a_mirrored_sample_carries_the_mirrored_policy_target(cli, data_dir):
    cli(
        "selfplay",
        "quoridor",
        "gbdt",
        "--workers=1",
        "--set=self_play.games=2",
        "--set=self_play.full_search_share=1",
    )
    cli("samples", "quoridor", "gbdt", "--workers=1")
    game, games = load_game("quoridor"), replays(data_dir)
    meta, features, labels = shard(data_dir, "policy")
    positions = np.unique(meta[meta["symmetry"] == 1][["game", "ply"]]).tolist()
    assert len(positions) > 20
    for number, ply in positions:
        rows = (meta["game"] == number) & (meta["ply"] == ply) & (meta["symmetry"] == 1)
        visits = games[number]["policies"][ply]
        expected = {mirrored(move): count / sum(visits.values()) for move, count in visits.items()}
        found = {
            game.move_names[move]: label
            for move, label in zip(meta["move"][rows], labels[rows], strict=True)
            if label
        }
        assert found == pytest.approx(expected)

        state = follow(game, [mirrored(move) for move in games[number]["moves"][:ply]])[0]
        legal = game.legal_moves(state)
        assert sorted(meta["move"][rows]) == sorted(legal.moves)
        by_move = game.move_features(state, legal).T[np.argsort(legal.moves)]
        np.testing.assert_array_equal(features[rows][np.argsort(meta["move"][rows])], by_move)


def test_labels_keep_their_sign_when_a_player_moves_twice_running(cli, data_dir):
    # Seat 0 plays 3 and 1, seat 1 plays 2, 2 and 3, and wins.
    replay = Replay(
        id="by hand",
        game=load_game(RELAY).name,
        players=["a", "b"],
        returns=[-1, 1],
        moves=["3", "1", "2", "2", "3"],
        seats=[0, 0, 1, 1, 1],
        values=[0.5, 0.0, 0.2, 0.6, 1.0],
        policies=[None] * 5,
    )
    batch = data_dir / "relay_gbdt/self_play/batch_000001"
    batch.mkdir(parents=True)
    (batch / "replays_0001of0001.jsonl.gz").write_bytes(encode_replays([replay]))
    cli(
        "samples",
        RELAY,
        "gbdt",
        "--workers=1",
        "--set=samples.td_lambda=0.5",
        "--set=samples.outcome_weight=0.5",
    )
    # For seat 1, from the end, the TD means are 1, 0.8, 0.5, 0.25 and -0.125; each is averaged with the win.
    np.testing.assert_allclose(shard(data_dir, "value")[2], [-0.4375, -0.625, 0.75, 0.9, 1.0], atol=1e-6)


def test_chunks_and_batches_play_different_games(cli, data_dir):
    for _ in range(2):
        cli(
            "selfplay",
            "quoridor",
            "gbdt",
            "--workers=1",
            "--set=self_play.games=8",
            "--set=self_play.chunk_games=4",
        )
    assert len({tuple(game["moves"]) for game in replays(data_dir, "replays_*")}) == 16


@pytest.mark.parametrize("draw", [0.0, 0.3, 0.6, 0.99])
def test_thinning_keeps_visited_moves_however_thinly_the_visits_were_spread(draw):
    labels = np.zeros(120, np.float32)
    labels[::2] = 1 / 60
    rows, _, log_weights = thin_moves(np.array([0, 120]), np.array([True]), labels, np.array([draw]), 8)
    assert (labels[rows] * np.exp(log_weights)).sum() == pytest.approx(1)
