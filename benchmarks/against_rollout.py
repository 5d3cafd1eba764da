"""Train each game for some minutes, and play its champion against `rollout` on equal clocks.

    python benchmarks/against_rollout.py --minutes 5 --workers 2
    python benchmarks/against_rollout.py hex benchmarks/games/sowing.py --minutes 1 --set value.trees=60

With no game named, it takes those of benchmarks/games, the grid games and the examples that hide nothing.
A move's time is processor time, on one core. Each game gives a line of JSON, and the last line is the mean.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from gbdtbots.cli.runs import configured_run
from gbdtbots.pipeline import loop
from gbdtbots.pipeline.generation import generation_of
from gbdtbots.play.arena.match import Match
from gbdtbots.play.arena.timing import TimedMatch
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.progress import SILENT
from gbdtbots.workers import Workers

ROOT = Path(__file__).parents[1]
GAMES = [
    *map(str, sorted((ROOT / "benchmarks" / "games").glob("*.py"))),
    *("hex", "othello", "breakthrough"),
    *(str(ROOT / "examples" / f"{name}.py") for name in ("ultimate_tictactoe", "gems", "pig")),
]


def measure(environment: str, given: argparse.Namespace, data: Path) -> dict:
    run = configured_run(environment, given.species, data, given.seed, given.set)
    if given.minutes:
        with closing(Workers(given.workers)) as workers:
            loop.train(run, loop.TrainRequest(None, device="cpu", minutes=given.minutes), workers, SILENT)
    # A limit by the clock has the games follow each other, as in `gbdtbots match --move-time`.
    limit = Limit() if given.side_by_side else Limit(move_time_ms=1)
    bot = generation_of(run, run.champion()).player(run.game, limit)
    match = Match(run.game, bot, BASELINES["rollout"](run.game, limit), given.games, given.seed)
    result = TimedMatch(match, (given.move_time / 1000,) * 2).play()
    figures = {
        "game": run.game.name,
        "champion": run.champion(),
        "self_play_games": sum(run.batch(batch).games for batch in run.batches()),
        "score": round(result.score, 3),
        **{name: getattr(result, name) for name in ("wins", "draws", "losses")},
    }
    for side, thinking in zip(("bot", "rollout"), result.thinking, strict=True):
        figures[f"{side}_ms_a_move"] = round(1000 * thinking.move_seconds, 2)
        figures[f"{side}_simulations_a_move"] = round(thinking.move_simulations)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("environments", nargs="*", default=GAMES, metavar="ENV")
    parser.add_argument("--minutes", type=float, default=5, help="0 plays the runs in --data-dir as they are")
    parser.add_argument("--move-time", type=float, default=20, help="milliseconds for each side")
    parser.add_argument("--side-by-side", action="store_true", help="hides the fixed cost of short searches")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--species", default="gbdt")
    parser.add_argument("--set", action="append", metavar="KEY=VALUE")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, help="for training")
    parser.add_argument("--data-dir", type=Path, help="keeps the runs, and goes on with those that are there")
    given = parser.parse_args()
    scores = []
    with TemporaryDirectory() as scratch:
        for environment in given.environments:
            figures = measure(environment, given, given.data_dir or Path(scratch))
            scores.append(figures["score"])
            print(json.dumps(figures), flush=True)
    print(json.dumps({"mean_score": round(fmean(scores), 3)}))


if __name__ == "__main__":
    main()
