"""Peak memory and CPU time of `gbdtbots import`, for more and more random games."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from gbdtbots.game import OVER, Game
from gbdtbots.loading.discovery import load_game
from gbdtbots.play.players.random_moves import random_moves

GAMES_AT_ONCE = 1000
RSS_BYTES = 1 if sys.platform == "darwin" else 1024


def write_table(game: Game, games: int, path: Path) -> None:
    rng = np.random.default_rng(games)
    with path.open("w", encoding="utf-8") as file:
        file.write("player1,player2,winner,moves\n")
        for first in range(0, games, GAMES_AT_ONCE):
            live = np.arange(min(GAMES_AT_ONCE, games - first))
            states, lines = game.start(len(live)), [list[str]() for _ in live]
            while len(live):
                moves = random_moves(game, states, rng)
                for index, text in zip(live.tolist(), game.move_texts(states, moves), strict=True):
                    lines[index].append(text)
                states = game.apply(states, moves)
                over = game.movers(states) == OVER
                for index, (one, other) in zip(live[over], game.returns(states[over]).tolist(), strict=True):
                    winner = "Ada" if one > other else "Bo" if other > one else "draw"
                    file.write(f"Ada,Bo,{winner},{' '.join(lines[index])}\n")
                live, states = live[~over], states[~over]


def run_import(env: str, path: Path, data_dir: Path) -> tuple[dict[str, int], float, float]:
    """The report, peak megabytes and CPU seconds of a process of its own."""
    words = ["import", env, "gbdt", str(path), "--data-dir", str(data_dir), "--json"]
    with subprocess.Popen([sys.executable, "-m", "gbdtbots", *words], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The import failed.")
    return json.loads(output), usage.ru_maxrss * RSS_BYTES / 1e6, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="connect_four")
    parser.add_argument("--games", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write:
        write_table(load_game(arguments.game), arguments.games[0], arguments.write)
        return

    print(f"{'games':>9} {'imported':>9} {'positions':>10} {'peak MB':>8} {'to first':>8} {'CPU s':>6}")
    first_peak = None
    with tempfile.TemporaryDirectory() as folder:
        for step, games in enumerate([10, *arguments.games]):
            # A child's peak starts from its parent's, so the parent stays small and writes no games itself.
            path = Path(folder, f"{step}.csv")
            words = ["--game", arguments.game, "--games", str(games), "--write", str(path)]
            subprocess.run([sys.executable, __file__, *words], check=True)
            report, peak, seconds = run_import(arguments.game, path, Path(folder, str(step)))
            assert report["games"] + report["duplicates"] == games
            if step:  # the first only fills the compiler's cache
                first_peak = first_peak or peak
                print(
                    f"{games:9,} {report['games']:9,} {report['positions']:10,} {peak:8.0f} "
                    f"{peak / first_peak:8.2f} {seconds:6.1f}"
                )


if __name__ == "__main__":
    main()
