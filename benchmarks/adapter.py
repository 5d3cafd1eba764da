"""The share of a plain-Python game's self-play time that goes to the adapter, rather than to the game.

The adapter's time is that of all calls into it, less the time of the game's own methods. Timing those where
they run would cost more than they do. So the same seeded games are played again while every call of the
game's methods is noted, and the noted calls are timed in a bare loop. All times are CPU times.
"""

import argparse
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import starmap
from operator import call
from pathlib import Path
from statistics import median
from typing import Any

from gbdtbots.loading.adapters.position.game import PlainGame
from gbdtbots.loading.discovery import load_game
from gbdtbots.pipeline import loop
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.self_play import play_chunk
from gbdtbots.progress import SILENT
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.records import BatchRecord
from gbdtbots.workers import Workers

EXAMPLES = Path(__file__).parents[1] / "examples"
ADAPTER_METHODS = "start movers legal_moves apply returns solve position_features move_features move_texts"
GAME_METHODS = "mover legal_moves apply outcome features move_features notation"
CALLS_AT_ONCE = 2000
FIRST_GENERATION = {
    "self_play.games": 64,
    "search.simulations": 24,
    "arena.games": 2,
    "arena.baseline_games": 0,
    "arena.rating_games": 0,
}

Method = Callable[..., Any]


@contextmanager
def wrapped(owner: Any, names: str, wrap: Callable[[Method, list[int]], Method]) -> Iterator[None]:
    """`wrap` also gets a shared depth, by which a wrapper can tell the outermost call."""
    originals, depth = {name: getattr(owner, name) for name in names.split()}, [0]
    for name, method in originals.items():
        setattr(owner, name, wrap(method, depth))
    try:
        yield
    finally:
        for name, method in originals.items():
            setattr(owner, name, method)


def time_adapter(game: PlainGame, play: Callable[[], object]) -> tuple[float, float]:
    """The time of all of `play`, and of its calls into the adapter."""
    inside = 0.0

    def timed(method: Method, depth: list[int]) -> Method:
        def run(*arguments: Any) -> Any:
            nonlocal inside
            if depth[0]:
                return method(*arguments)
            depth[0], began = 1, time.process_time()
            answer = method(*arguments)
            depth[0], inside = 0, inside + time.process_time() - began
            return answer

        return run

    with wrapped(game, ADAPTER_METHODS, timed):
        began = time.process_time()
        play()
        return time.process_time() - began, inside


def time_rules(game: PlainGame, play: Callable[[], object]) -> float:
    """The time of the calls that `play` makes into the game's own code."""
    rules = type(game.start(1)[0].position)
    calls: list[tuple[Any, ...]] = []
    spent = 0.0

    def repeat_calls() -> None:
        nonlocal spent
        began = time.process_time()
        deque(starmap(call, calls), maxlen=0)
        spent += time.process_time() - began
        calls.clear()

    def noted(method: Method, depth: list[int]) -> Method:
        def run(*arguments: Any) -> Any:
            if depth[0]:
                return method(*arguments)
            depth[0] = 1
            calls.append((method, *arguments))
            if len(calls) == CALLS_AT_ONCE:
                repeat_calls()
            answer = method(*arguments)
            depth[0] = 0
            return answer

        return run

    with wrapped(rules, GAME_METHODS, noted):
        play()
    repeat_calls()
    return spent


def measure(source: str, rounds: int, folder: str) -> None:
    game = load_game(source)
    if not isinstance(game, PlainGame):
        raise SystemExit(f"{source} is not a plain-Python game.")
    run = DataFolder(folder).configure_run(game, "gbdt")
    if not run.generation(2).path.exists():
        with closing(Workers(1)) as workers:
            quick = DataFolder(folder).configure_run(game, "gbdt", overrides=FIRST_GENERATION)
            loop.train(quick, loop.TrainRequest(2, device="cpu"), workers, SILENT)

    # One chunk of self-play by generation 2, with the default settings.
    record = BatchRecord(generation=2, seed=run.seed, settings=run.settings.keys(), finished=False)
    chunk_of = partial(play_chunk, learner_for(run.settings).self_play(run, 2, record), record, 2)
    chunk_of(1, 1)
    shares = []
    for chunk in range(1, rounds + 1):
        play = partial(chunk_of, chunk, run.settings.self_play.chunk_games)
        total, inside = time_adapter(game, play)
        own = time_rules(game, play)
        shares.append((own / total, (inside - own) / total, 1 - inside / total))
    own, adapter, rest = zip(*shares, strict=True)
    print(
        f"{game.name}: the game's own code {median(own):.0%}, search and models {median(rest):.0%}, "
        f"adapter {median(adapter):.0%} ({min(adapter):.0%} to {max(adapter):.0%} in {rounds} rounds)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    examples = [str(EXAMPLES / name) for name in ("kalah.py", "kalah_with_captures.py")]
    parser.add_argument("games", nargs="*", default=examples, help="game files")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--data-dir", help="use generation 2 of these runs, instead of training a quick one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for source in arguments.games:
            measure(source, arguments.rounds, arguments.data_dir or folder)


if __name__ == "__main__":
    main()
