"""Do a run's ratings agree with a direct match? Many tiny generations give luck the most room.

python benchmarks/ratings.py connect_four --seeds 0 1 2
"""

import argparse
from tempfile import TemporaryDirectory

import gbdtbots

TINY = {"self_play.games": 20, "search.simulations": 32, "arena.games": 10}


def compare(env: str, early: int, late: int, games: int, seed: int, baselines: bool) -> str:
    settings = TINY if baselines else TINY | {"arena.baseline_games": 0}
    with TemporaryDirectory() as data:
        gbdtbots.train_bot(
            env, "gbdt", late, settings=settings, seed=seed, workers=1, device="cpu", data_dir=data
        )
        history = gbdtbots.history(env, "gbdt", data_dir=data).set_index("generation")
        direct = gbdtbots.match(env, f"gbdt-{late}", f"gbdt-{early}", games=games, workers=1, data_dir=data)
    rated = history.elo[late] - history.elo[early]
    return (
        f"seed {seed}, {'with' if baselines else 'without'} baselines: rated gap {rated:.0f}, direct match "
        f"{direct.elo:.0f} ({direct.elo_low:.0f} to {direct.elo_high:.0f}), verdict {history.verdict[late]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("env")
    parser.add_argument("--early", type=int, default=5)
    parser.add_argument("--late", type=int, default=40)
    parser.add_argument("--games", type=int, default=1000, help="in the direct match")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    given = parser.parse_args()
    for seed in given.seeds:
        for baselines in (False, True):
            print(compare(given.env, given.early, given.late, given.games, seed, baselines), flush=True)


if __name__ == "__main__":
    main()
